/* standard.h: what the JSON Schema drafts publish under their own URIs. Private to the schema checker.
 *
 * The metaschemas are neither stored nor fetched: they are derived from the table of keywords. */
#pragma once

#include "chart/schema/model.h"

const char *schema_metaschema_uri(enum schema_draft draft);

/* The draft whose main metaschema is at `uri`. False if there is none. */
bool schema_find_draft(enum schema_draft *out, struct text uri);

/* The groups of keywords that the vocabulary called `uri` turns on. False if it is not a standard one. */
bool schema_find_vocabulary(unsigned *out, struct text uri);

/* Whether `url` names the metaschema of a draft or of one of its vocabularies. */
bool schema_is_standard(const char *url);

/* That metaschema, in `arena`. Nil if `url` names none. */
struct value schema_standard_document(struct arena *arena, const char *url);

/* Adds to `metaschema` what the arguments must be of the keywords that `draft` has in `vocabularies`, or, given none,
 * of those that it has retired. shape.c */
void schema_describe_keywords(struct map *metaschema, enum schema_draft draft, unsigned vocabularies);
