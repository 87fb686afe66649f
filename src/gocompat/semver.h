/* semver.h: semantic versions and ranges of them, as Helm reads both. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* The texts point into what was parsed. */
struct semver {
    uint64_t major, minor, patch;
    struct text prerelease, metadata, original;
};

/* Lenient: a leading "v" and a missing minor or patch are accepted. */
int semver_parse(struct semver *out, struct text text, struct error **error);
/* With all three numbers, and no "v". */
void semver_format(struct buffer *out, const struct semver *version);
/* -1, 0 or 1. Metadata does not count. */
int semver_compare(const struct semver *a, const struct semver *b);

/* For the parts on their own, without the - or +. Either may be empty. */
int semver_check_prerelease(struct text prerelease, struct error **error);
int semver_check_metadata(struct text metadata, struct error **error);

/* Whether `version` is within `range`, such as ">=1.2 <2 || ~3.1". Fails only if the range is malformed. */
int semver_matches(bool *out, struct text range, const struct semver *version, struct error **error);
