/* parser_state.h: what the two halves of the parser share. parser.c reads statements, parse_pipeline.c what is inside
 * them. A function that fails has set *parser->error, without the position. */
#pragma once

#include "template/lexer.h"
#include "template/parser.h"

#define NO_ACTION UINT32_MAX

/* The template being read: each has variables and loops of its own. */
struct parser_template {
    struct table variables;        /* those in scope, by name */
    const struct variable *latest; /* and in order */
    uint32_t slot_count;
    size_t open_ranges;
};

struct parser {
    struct arena *arena;
    const struct table *functions;
    const char *name;
    struct parsed_file *file;
    struct error **error;

    struct lexer lexer;
    struct token token; /* the one last read */
    bool token_is_unused;
    uint32_t furthest_offset; /* of any token seen: where Go reports an error */
    uint32_t action_offset;   /* of the "{{" being read, or NO_ACTION */
    size_t depth;

    struct parser_template template;
};

/* The token is good until the next call of either. */
static inline const struct token *parser_peek(struct parser *parser)
{
    if (!parser->token_is_unused) {
        lexer_next(&parser->token, &parser->lexer);
        parser->furthest_offset = MAX(parser->furthest_offset, parser->token.offset);
        parser->token_is_unused = true;
    }
    return &parser->token;
}

static inline const struct token *parser_take(struct parser *parser)
{
    parser_peek(parser);
    parser->token_is_unused = false;
    return &parser->token;
}

/* Fails, blaming the token last read. */
int parser_unexpected(struct parser *parser, const char *context);

/* Counts one more level of nesting, which the caller takes off `depth` again. */
int parser_descend(struct parser *parser);

const struct variable *parser_declare(struct parser *parser, struct text name);

/* Ends the scope of the variables declared after `latest`. */
void parser_forget(struct parser *parser, const struct variable *latest);

/* Reads up to and including the token `end`. `context` names the place, for messages. */
int parse_pipeline(const struct pipeline **out, struct parser *parser, const char *context, enum token_kind end);
