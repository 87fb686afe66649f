/* syntax.h: the tree that the parser builds and the evaluator walks. */
#pragma once

#include "base/vector.h"
#include "ready/cel/cel.h"

enum cel_node_type {
    CEL_LITERAL,        /* `value` */
    CEL_VARIABLE,       /* named by `value` */
    CEL_LIST,           /* the operands */
    CEL_MAP,            /* keys and values in turn */
    CEL_INDEX,          /* a.b and a[b] */
    CEL_OPTIONAL_INDEX, /* a.?b and a[?b] */
    CEL_HAS,            /* has(a.b) */
    CEL_CALL,           /* `function` of the operands, a method's receiver first. Most operators are functions. */
    CEL_AND,
    CEL_OR,
    CEL_CHOICE, /* a ? b : c */

    /* a.all(x, b) and its like: `value` names x, and the operands are a and b. */
    CEL_ALL,
    CEL_EXISTS,
    CEL_EXISTS_ONE,
    CEL_FILTER,
    CEL_TRANSFORM, /* a.map(x, b) */
};

struct cel_node {
    enum cel_node_type type;
    size_t offset; /* in the source */
    size_t height; /* of the tree below it */
    struct value value;
    const struct cel_function *function;
    VECTOR(struct cel_node *) operands;
};
