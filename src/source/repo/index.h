/* index.h: reads a repository's index.yaml, which may also be JSON, without holding it in memory. */
#pragma once

#include "base/vector.h"
#include "source/choice.h"
#include "value/yaml.h"

#include <stdio.h>

struct index_visitor {
    const char *chart;                   /* the one that is wanted; NULL for all */
    const struct yaml_selection *fields; /* those of an entry that are needed */
    /* Gets each version of a chart. The entry lives in `scratch`, which is soon freed. */
    void (*entry)(struct text chart, struct value entry, struct arena *scratch, void *context);
    /* Must forget the entries so far, which will come again: the index has to be read in another way. */
    void (*restart)(void *context);
    void *context;
};

int index_visit(FILE *index, const struct index_visitor *visitor, struct error **error);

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
