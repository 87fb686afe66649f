/* functions.h: the functions and operators of expressions, and what they share with the evaluator. */
#pragma once

#include "value/value.h"

/* One evaluation. */
struct cel_run {
    struct arena *arena;
    size_t budget;                      /* of steps left */
    const struct cel_node *last_lookup; /* of a field of the object */
};

/* Fails once the run has done too much, and from then on. */
int cel_spend(struct cel_run *run, size_t steps, struct error **error);

#define CEL_MAX_ARGUMENTS 2

/* A set of types. */
enum cel_types {
    CEL_BOOL = 1 << VALUE_BOOL,
    CEL_NUMBER = 1 << VALUE_INT | 1 << VALUE_FLOAT,
    CEL_STRING = 1 << VALUE_STRING,
    CEL_COLLECTION = 1 << VALUE_LIST | 1 << VALUE_MAP,
    CEL_OPTIONAL = 1 << VALUE_STRUCT,
    CEL_ANY = 1 << VALUE_NIL | CEL_BOOL | CEL_NUMBER | CEL_STRING | CEL_COLLECTION | CEL_OPTIONAL,
};

struct cel_call {
    struct cel_run *run;
    const struct cel_function *function;
    struct value arguments[CEL_MAX_ARGUMENTS];
};

struct cel_function {
    const char *name;
    int (*body)(struct value *out, const struct cel_call *call, struct error **error);
    unsigned result;                        /* enum cel_types */
    unsigned parameters[CEL_MAX_ARGUMENTS]; /* the same; 0 for those that it does not have */
};

/* NULL if no function has this name, or none of them takes `count` arguments. CEL_ANY_COUNT matches all. */
#define CEL_ANY_COUNT SIZE_MAX
const struct cel_function *cel_function_find(struct text name, size_t count);
/* Checks the arguments' types, and calls the function. */
int cel_function_call(struct value *out, const struct cel_call *call, struct error **error);

/* `value` is NULL for an empty optional. */
struct value cel_optional(struct arena *arena, const struct value *value);
/* What an optional holds; NULL if it is empty. */
const struct value *cel_optional_value(struct value optional);

/* "a string", "null" and so on, for errors. */
const char *cel_type_name(struct value value);
