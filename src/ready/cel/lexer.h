/* lexer.h: cuts an expression into tokens, one at a time. */
#pragma once

#include "value/value.h"

enum cel_token_type {
    CEL_TOKEN_END,
    CEL_TOKEN_LITERAL,
    CEL_TOKEN_NAME,
    CEL_TOKEN_SYMBOL, /* punctuation and operators, `in` among them */
};

struct cel_token {
    enum cel_token_type type;
    size_t offset;
    struct text text;   /* as written */
    struct value value; /* of a literal; for a name, a copy of it without any backquotes */
};

/* Set `arena` and `source`, and zero the rest. */
struct cel_lexer {
    struct arena *arena;
    struct text source;
    size_t position;
    struct cel_token token; /* the current one */
};

int cel_lexer_next(struct cel_lexer *lexer, struct error **error);

/* Sets an error about this offset of the source, and gives -1. */
#define cel_error_at(lexer, offset, error, ...) \
    (error_record(error, ERROR_FAILED, __VA_ARGS__), cel_locate_error(lexer, offset, error), error_result())
void cel_locate_error(const struct cel_lexer *lexer, size_t offset, struct error **error);
