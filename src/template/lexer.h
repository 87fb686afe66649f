/* lexer.h: cuts a template into text and the tokens of its actions. Comments and trimmed white space are dropped.
 * A lexer is a plain value, so a copy of one looks ahead. Start with { .source = ..., .arena = ... }. */
#pragma once

#include "base/arena.h"

enum token_kind {
    TOKEN_EOF,
    TOKEN_ERROR, /* `text` is the message */
    TOKEN_TEXT,
    TOKEN_OPEN,  /* {{ */
    TOKEN_CLOSE, /* }} */
    TOKEN_RIGHT_PARENTHESIS,
    TOKEN_PIPE,
    TOKEN_COMMA,
    TOKEN_DECLARE, /* := */
    TOKEN_ASSIGN,
    TOKEN_OTHER, /* punctuation that means nothing */

    /* These start an operand, */
    TOKEN_LEFT_PARENTHESIS,
    TOKEN_FIELD,
    TOKEN_VARIABLE,
    TOKEN_IDENTIFIER,
    TOKEN_STRING,
    TOKEN_CHARACTER,
    TOKEN_NUMBER,
    TOKEN_BOOL,
    /* these do so and are keywords, */
    TOKEN_DOT,
    TOKEN_NIL,
    /* and these are only keywords. */
    TOKEN_BLOCK,
    TOKEN_BREAK,
    TOKEN_CONTINUE,
    TOKEN_DEFINE,
    TOKEN_ELSE,
    TOKEN_END,
    TOKEN_IF,
    TOKEN_RANGE,
    TOKEN_TEMPLATE,
    TOKEN_WITH,
};

struct token {
    enum token_kind kind;
    uint32_t offset;
    struct text text;
    bool follows_space;
};

struct lexer {
    struct text source;
    struct arena *arena; /* for messages */
    size_t position;
    size_t open_parentheses;
    bool in_action;
};

void lexer_next(struct token *out, struct lexer *lexer);

/* Whether the next token touches the last one and starts with a dot, as a further field does. */
bool lexer_at_dot(const struct lexer *lexer);

static inline bool token_starts_operand(enum token_kind kind)
{
    return kind >= TOKEN_LEFT_PARENTHESIS && kind <= TOKEN_NIL;
}

static inline bool token_is_keyword(enum token_kind kind)
{
    return kind >= TOKEN_DOT;
}
