/* load.h: the documents that make up a chart's schema. Private to the schema checker. */
#pragma once

#include "chart/schema/model.h"
#include "chart/values.h"

/* Set the first four, and zero the rest. */
struct schema_library {
    struct arena *arena;
    const struct chart *chart;
    const struct chart_fetcher *fetcher;
    const struct warnings *warnings;

    struct table keywords[DRAFT_2020 + 1]; /* for each draft, by name */
    struct table documents;                /* of struct value, by URL */
    struct table resources;                /* by URI */
    struct table schemas;                  /* by schema_address() of their source */
    struct table foreign;                  /* the same, for those of another draft than the schema around them */
    VECTOR(struct schema *) unchecked;     /* built, but not yet held against their metaschemas */
    VECTOR(struct schema *) unlinked;
    struct schema_library *standard; /* holds the metaschemas */
};

/* The schema that `uri` names, with all that it refers to loaded, checked and linked. */
int schema_load(const struct schema **out, struct schema_library *library, const char *uri, struct error **error);

/* The JSON at `url`: a standard metaschema, a file of the chart or a download. Each is read once. source.c */
int schema_read_document(struct value *out, struct schema_library *library, const char *url, struct error **error);
/* Changes *dialect to what the "$schema" of `source` asks for, if it has one. */
int schema_read_dialect(struct schema_dialect *dialect, struct schema_library *library, struct value source,
                        struct error **error);
struct schema_dialect schema_standard_dialect(enum schema_draft draft);

/* Make schemas of a whole document, and of a value at `step` below `parent`. Their identifiers become known, and
 * their references stay unlinked. The source need not be a valid schema. build.c */
int schema_build_document(struct schema **out, struct schema_library *library, struct value source, const char *url,
                          struct error **error);
int schema_build(struct schema **out, struct schema_library *library, struct value source, const struct schema *parent,
                 const char *step, struct error **error);
