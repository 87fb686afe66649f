/* model.h: a JSON Schema made ready for use. Private to the schema checker.
 *
 * build.c turns a JSON document into these, load.c fetches documents and links their references,
 * and apply.c and assert.c hold values against the result. All of it lives in one arena. */
#pragma once

#include "base/table.h"
#include "base/vector.h"
#include "gocompat/regex.h"
#include "value/value.h"

enum schema_draft { DRAFT_4, DRAFT_6, DRAFT_7, DRAFT_2019, DRAFT_2020 };

/* A run of drafts. Zeroed, it is all of them. */
struct schema_drafts {
    enum schema_draft since;   /* the first */
    enum schema_draft dropped; /* the one after the last, if any */
};

static inline bool schema_draft_has(enum schema_draft draft, struct schema_drafts drafts)
{
    return draft >= drafts.since && (!drafts.dropped || draft < drafts.dropped);
}

/* The groups of keywords that a custom metaschema may turn on and off. */
enum schema_vocabulary {
    VOCABULARY_CORE = 1 << 0,
    VOCABULARY_APPLICATOR = 1 << 1,
    VOCABULARY_UNEVALUATED = 1 << 2,
    VOCABULARY_VALIDATION = 1 << 3,
    VOCABULARY_FORMAT = 1 << 4, /* in a dialect: as an assertion */
    VOCABULARY_META_DATA = 1 << 5,
    VOCABULARY_CONTENT = 1 << 6,
};

struct schema_dialect {
    enum schema_draft draft;
    unsigned vocabularies;
};

/* A schema with a URI of its own, and the base for all references below it. */
struct schema_resource {
    const char *uri;
    const char *document; /* the URL that it was loaded from */
    struct schema_dialect dialect;
    struct schema *root;
    struct table anchors, dynamic_anchors; /* of struct schema */
    VECTOR(struct schema *) dynamic_targets;
};

/* One keyword of one schema. */
struct schema_rule {
    const struct schema_keyword *keyword;
    struct value argument;
    struct schema **schemas; /* one for each item or entry of the argument, or for all of it; NULL for no schema */
    struct regex **patterns; /* likewise */
    size_t count;
};

struct schema {
    struct value source;
    struct schema_resource *resource;
    const struct schema *parent;
    const char *step;                 /* the JSON pointer that leads here from the parent */
    VECTOR(struct schema_rule) rules; /* those in force, in the order of the keyword table */
    bool tracks_evaluated;
    bool linked;
};

/* What a keyword's argument holds. shape.c has the rules of each, and how they differ between drafts. */
enum schema_shape {
    SHAPE_ANY,
    SHAPE_BOOLEAN,
    SHAPE_NUMBER,
    SHAPE_POSITIVE,
    SHAPE_COUNT,
    SHAPE_LEAST_COUNT,
    SHAPE_STRING,
    SHAPE_URI,
    SHAPE_URI_REFERENCE,
    SHAPE_BASE_URI,
    SHAPE_BASE_URI_2019,
    SHAPE_ANCHOR,
    SHAPE_ANCHOR_2019,
    SHAPE_LIST,
    SHAPE_CHOICES,
    SHAPE_NAMES,
    SHAPE_SOME_NAMES,
    SHAPE_NAMES_MAP,
    SHAPE_TYPE,
    SHAPE_TYPE_LIST,
    SHAPE_TYPES,
    SHAPE_VOCABULARIES,
    SHAPE_PATTERN,
    SHAPE_REFERENCE,

    /* From here on they hold schemas, */
    SHAPE_SCHEMA,
    SHAPE_SCHEMA_LIST,
    SHAPE_SCHEMA_OR_LIST,
    SHAPE_SCHEMA_OR_BOOLEAN,
    SHAPE_SCHEMA_OR_NAMES,

    /* and from here on in a map. */
    SHAPE_SCHEMA_MAP,
    SHAPE_DEPENDENCIES,
    SHAPE_PATTERN_MAP,
};

struct schema_visit;
typedef void schema_check_function(struct schema_visit *visit, const struct schema_rule *rule);

struct schema_keyword {
    const char *name;
    enum schema_vocabulary vocabulary;
    enum schema_shape shape;
    enum value_kind subject;      /* what it applies to: VALUE_FLOAT for all numbers, VALUE_NIL for everything */
    schema_check_function *check; /* NULL if it only modifies another keyword, or says nothing of values */
    struct schema_drafts drafts;
    enum schema_draft retired; /* the first draft, if any, that has it in no vocabulary but still checks its shape */
    const char *needs;         /* the keyword without which it means nothing */
    bool decisive;             /* if it fails, the rest of the schema is not tried */
};

/* In the order in which Helm reports their failures. A name has one row in any one draft. Ends with a zeroed row. */
extern const struct schema_keyword schema_keywords[];

/* NULL if the schema has no such keyword in force. */
const struct schema_rule *schema_find_rule(const struct schema *schema, const char *keyword);

/* The JSON pointer from the root of the schema's document. */
const char *schema_pointer(struct arena *arena, const struct schema *schema);
