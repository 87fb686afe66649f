/* function.h: how a template function or method is declared and called.
 *
 * A function is a row in its family's table. The interpreter checks the number and types of the arguments from the
 * row, so a body holds only its own logic. A body that fails sets just the message that Go's function would return
 * or panic with; the interpreter adds the position and "error calling NAME". */
#pragma once

#include "value/value.h"

struct template_set;
struct term;

/* The Go type of a parameter, and so what the body may rely on. */
enum template_argument {
    ARG_ANY = 1, /* interface{} */
    ARG_STRING,  /* a VALUE_STRING */
    ARG_BOOL,    /* a VALUE_BOOL */
    ARG_INT,     /* int: a VALUE_INT */
    ARG_UINT32,  /* uint32: a VALUE_INT */
    ARG_FLOAT,   /* float64: a VALUE_FLOAT */
    ARG_MAP,     /* map[string]interface {}: a VALUE_MAP, with is_nil set if the template passed nil */
    ARG_LIST,    /* []interface {}: a VALUE_LIST, likewise */
    ARG_STRUCT,  /* a VALUE_STRUCT of the row's `struct_type` */

    ARG_REST = 0x80, /* or-ed onto the last parameter: any number of these */
};

struct template_call {
    const struct template_function *function;
    struct value self; /* a method's receiver */
    const struct value *arguments;
    size_t count;
    struct arena *arena; /* for the result */
    struct template_set *set;
    void *context; /* from template_options */

    /* For Go's builtins, whose messages tell more than the values do. */
    const struct term *terms; /* the arguments as they were written */
    bool last_is_boxed;       /* see struct operand */
};

struct template_function {
    const char *name;
    int (*run)(struct value *result, const struct template_call *call, struct error **error);
    uint8_t arguments[7]; /* enum template_argument, up to the first 0 */
    int variant;          /* lets several rows share a body */
    const struct value_type *struct_type;
};

static inline struct text call_text(const struct template_call *call, size_t index)
{
    return value_text(call->arguments[index]);
}

/* As `if` sees it: anything but nil, false, zero and what has no length. */
bool value_is_true(struct value value);

/* Fails if `count` more items of `size` bytes would pass TEMPLATE_MEMORY_LIMIT. A body calls this before it builds
 * anything whose size an argument chooses. */
int call_reserve(const struct template_call *call, uint64_t count, size_t size, struct error **error);

/* If `text` is a long argument with more after it, makes *result a copy that shares memory with that argument where
 * it can, so that a string built up in a loop takes linear space. False, with nothing done, otherwise. */
bool call_extend_argument(struct value *result, const struct template_call *call, struct text text);

/* A slot, NULL at first, that lasts as long as the set: for what a family keeps between calls, such as compiled
 * regular expressions. `key` is any address that is the family's own. */
void **call_cache(const struct template_call *call, const void *key);
