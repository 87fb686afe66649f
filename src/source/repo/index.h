/* index.h: reads a repository's index.yaml, which may also be JSON, without holding it in memory. */
#pragma once

#include "base/vector.h"
#include "source/choice.h"

#include <stdio.h>

struct index_entry {
    const char *version, *url;
    const char *digest; /* "" if the index gives none */
};

/* Offers each version of `chart` to `choice`, and leaves the best one in *out, in the choice's arena. Whether there
 * was one is for version_choice_finish() to say. */
int index_find(struct index_entry *out, FILE *index, const char *chart, struct version_choice *choice,
               struct error **error);

/* Checks all of the index, and adds the names of its charts. */
int index_check(struct strings *names, struct arena *arena, FILE *index, struct error **error);
