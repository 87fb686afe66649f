/* syntax.h: a parsed template. The tree lives in an arena, borrows its source, and never changes once it is built.
 * Functions, variables and the hashes of keys are resolved already, so running it looks up nothing but data. */
#pragma once

#include "template/function.h"

enum node_kind {
    /* struct term */
    NODE_DOT, /* "." alone, or the start of ".a.b" */
    NODE_NIL,
    NODE_LITERAL,
    NODE_FUNCTION,
    NODE_VARIABLE,
    NODE_GROUP, /* a pipeline in parentheses */

    NODE_COMMAND,
    NODE_PIPELINE,

    /* struct statement */
    NODE_TEXT,
    NODE_ACTION,
    NODE_IF,
    NODE_WITH,
    NODE_RANGE,
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_TEMPLATE,
};

/* The first member of everything that an error can point at. */
struct node {
    enum node_kind kind;
    uint32_t offset; /* in the source */
};

/* One declaration, with a slot of its own in the template's frame. Go scopes variables as it runs, so a declaration
 * that was parsed may not have been reached: while the slot is empty, the name means the variable that it shadows. */
struct variable {
    struct text name;
    uint32_t slot;
    const struct variable *shadowed;
    const struct variable *previous; /* the declaration before it that was still in scope */
};

struct literal {
    struct value value; /* of the type that it has where nothing asks for another */
    struct text spelling;
};

struct field {
    const struct field *next;
    const char *name;
    uint32_t length, hash;
};

static inline struct text field_name(const struct field *field)
{
    return (struct text){ field->name, field->length };
}

/* An operand and the fields that follow it. */
struct term {
    struct node node;
    const struct term *next;
    const struct field *fields;
    union {
        const struct literal *literal;
        const struct template_function *function;
        const struct variable *variable;
        const struct pipeline *group;
    };
};

struct command {
    struct node node;
    const struct command *next;
    struct term head; /* the arguments follow it */
};

struct pipeline {
    struct node node;
    const struct command *commands;
    const struct variable *targets[2]; /* what stands before ":=" or "=" */
    bool assigns;                      /* "=" */
    bool is_implied;                   /* a group around the function in `now.Year`, which has no parentheses */
};

struct statement {
    struct node node;
    const struct statement *next;
    const struct pipeline *pipeline;
    union {
        struct text text; /* NODE_TEXT, and the name in a NODE_TEMPLATE */
        struct {
            const struct statement *body, *otherwise;
            uint32_t first_slot, end_slot; /* of the variables that `body` declares */
        };
    };
};

/* A file, or one of the templates that it defines. */
struct definition {
    struct text name;
    const char *file;
    struct text source; /* of the whole file */
    const struct statement *body;
    uint32_t slot_count; /* "$" is slot 0 */
    bool is_blank;       /* white space at most: it never replaces another of its name */
    const struct definition *next;
};

/* Adds the node in Go's normal spelling. Of the statements, only NODE_TEMPLATE has one. */
void syntax_describe(struct buffer *out, const struct node *node);

/* Lines count from 1, and columns in bytes from 0. */
size_t syntax_line(struct text source, size_t offset);
size_t syntax_column(struct text source, size_t offset);
