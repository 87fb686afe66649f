/* choice.h: picks one version of a chart from those on offer, as they come by. */
#pragma once

#include "gocompat/semver.h"

struct version_choice {
    struct arena *arena;
    const char *wanted;   /* a version or a range; "" is any that is no pre-release */
    struct semver best;   /* `best.original.data` is a C string, or NULL while none fits */
    struct semver newest; /* likewise, of all that were offered */
};

/* Fails if `wanted`, which may be NULL, is malformed. */
int version_choice_start(struct version_choice *out, struct arena *arena, const char *wanted, struct error **error);

/* Whether `version` is the best so far: the very text that is wanted, or else the highest in range. */
bool version_choice_offer(struct version_choice *choice, struct text version);

/* Fails with ERROR_NOT_FOUND unless one of the offers fitted. `chart` is for the message. */
int version_choice_finish(const struct version_choice *choice, const char *chart, struct error **error);

/* Whether `version` is within `wanted`. False if either is malformed. */
bool version_fits(const char *version, const char *wanted);

/* Whether it has all three numbers, and so is no range. */
bool version_is_exact(const char *version);
