/* semver.h: semantic versions and ranges of them, as Helm reads both. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* The texts point into what was parsed. */
struct semver {
    uint64_t major, minor, patch;
    struct text prerelease, metadata, original;
};

/* Lenient: a leading "v" and a missing minor or patch are accepted. */
int semver_parse(struct semver *out, struct text text, struct error **error);
int semver_compare(const struct semver *a, const struct semver *b);

/* Whether `version` is within `range`, such as ">=1.2 <2 || ~3.1". Fails only if the range is malformed. */
int semver_matches(bool *out, struct text range, const struct semver *version, struct error **error);
