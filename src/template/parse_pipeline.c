#include "gocompat/quote.h"
#include "template/literal.h"
#include "template/parser_state.h"

static const struct variable *find_variable(const struct parser *parser, struct text name)
{
    return table_get(&parser->template.variables, name);
}

const struct variable *parser_declare(struct parser *parser, struct text name)
{
    struct parser_template *template = &parser->template;
    struct variable *variable = arena_alloc(parser->arena, sizeof(*variable));
    *variable = (struct variable){ name, template->slot_count++, find_variable(parser, name), template->latest };
    table_set(parser->arena, &template->variables, name, variable);
    template->latest = variable;
    return variable;
}

void parser_forget(struct parser *parser, const struct variable *latest)
{
    struct parser_template *template = &parser->template;
    for (; template->latest != latest; template->latest = template->latest->previous)
        table_set(parser->arena, &template->variables, template->latest->name, (void *)template->latest->shadowed);
}

static int parse_literal(struct term *term, struct parser *parser, const struct token *token)
{
    struct literal *literal = arena_alloc(parser->arena, sizeof(*literal));
    literal->spelling = token->text;
    term->node.kind = NODE_LITERAL;
    term->literal = literal;
    return literal_read(&literal->value, parser->arena, token, parser->error);
}

static int parse_group(struct term *term, struct parser *parser)
{
    term->node.kind = NODE_GROUP;
    if (parser_descend(parser) < 0 ||
        parse_pipeline(&term->group, parser, "parenthesized pipeline", TOKEN_RIGHT_PARENTHESIS) < 0)
        return -1;
    parser->depth--;
    return 0;
}

static struct field *field_new(struct parser *parser, const struct token *token)
{
    struct text name = text_from(token->text, 1);
    struct field *field = arena_alloc(parser->arena, sizeof(*field));
    *field = (struct field){ .name = name.data, .length = (uint32_t)name.length, .hash = text_hash(name) };
    return field;
}

static bool at_further_field(struct parser *parser)
{
    return lexer_at_dot(&parser->lexer) && parser_peek(parser)->kind == TOKEN_FIELD;
}

static void wrap_in_group(struct term *term, struct parser *parser)
{
    struct command *command = arena_alloc(parser->arena, sizeof(*command));
    struct pipeline *group = arena_alloc(parser->arena, sizeof(*group));
    *command = (struct command){ .node = { NODE_COMMAND, term->node.offset }, .head = *term };
    *group = (struct pipeline){ .node = { NODE_PIPELINE, term->node.offset }, .commands = command, .is_implied = true };
    term->node.kind = NODE_GROUP;
    term->group = group;
}

/* Reads the fields that follow an operand. `last` is the operand's own field, if it is one. */
static int parse_fields(struct term *term, struct parser *parser, struct field *last)
{
    if (!at_further_field(parser))
        return 0;
    if (term->node.kind == NODE_LITERAL || term->node.kind == NODE_NIL || (term->node.kind == NODE_DOT && !last)) {
        cleanup_buffer struct buffer spelling = { 0 };
        syntax_describe(&spelling, &term->node);
        return error_set(parser->error, "unexpected . after term %s",
                         quote_text(parser->arena, buffer_text(&spelling)));
    }

    if (term->node.kind == NODE_FUNCTION)
        wrap_in_group(term, parser);

    /* Go places a chain at its second link. */
    term->node.offset = parser->token.offset;
    do {
        struct field *field = field_new(parser, parser_take(parser));
        *(last ? &last->next : &term->fields) = field;
        last = field;
    } while (at_further_field(parser));
    return 0;
}

static int parse_term(struct term *term, struct parser *parser)
{
    const struct token *token = parser_take(parser);
    struct field *field = NULL;
    *term = (struct term){ .node = { NODE_DOT, token->offset } };
    switch (token->kind) {
    case TOKEN_DOT:
        break;
    case TOKEN_FIELD:
        term->fields = field = field_new(parser, token);
        break;
    case TOKEN_NIL:
        term->node.kind = NODE_NIL;
        break;
    case TOKEN_IDENTIFIER:
        term->node.kind = NODE_FUNCTION;
        term->function = table_get(parser->functions, token->text);
        if (!term->function)
            return error_set(parser->error, "function %s not defined", quote_text(parser->arena, token->text));
        break;
    case TOKEN_VARIABLE:
        term->node.kind = NODE_VARIABLE;
        term->variable = find_variable(parser, token->text);
        if (!term->variable)
            return error_set(parser->error, "undefined variable %s", quote_text(parser->arena, token->text));
        break;
    case TOKEN_LEFT_PARENTHESIS:
        if (parse_group(term, parser) < 0)
            return -1;
        break;
    default:
        if (parse_literal(term, parser, token) < 0)
            return -1;
    }
    return parse_fields(term, parser, field);
}

/* Reads operands, and the "|" after them if there is one. */
static int parse_command(struct command *command, struct parser *parser)
{
    *command = (struct command){ .node = { NODE_COMMAND, parser_peek(parser)->offset } };
    for (struct term *term = &command->head;;) {
        if (parse_term(term, parser) < 0)
            return -1;
        const struct token *token = parser_peek(parser);
        if (token->kind == TOKEN_PIPE)
            parser_take(parser);
        if (token->kind == TOKEN_PIPE || token->kind == TOKEN_CLOSE || token->kind == TOKEN_RIGHT_PARENTHESIS)
            return 0;
        if (!token->follows_space || !token_starts_operand(token->kind))
            return parser_unexpected(parser, "operand");

        struct term *next = arena_alloc(parser->arena, sizeof(*next));
        term->next = next;
        term = next;
    }
}

/* Takes a variable and the ":=", "=" or "," after it, and gives the kind of that. If those are not what comes next,
 * takes nothing and gives TOKEN_EOF. */
static enum token_kind take_target(struct text *name, struct parser *parser)
{
    if (parser_peek(parser)->kind != TOKEN_VARIABLE)
        return TOKEN_EOF;
    struct lexer ahead = parser->lexer;
    struct token token;
    lexer_next(&token, &ahead);
    parser->furthest_offset = token.offset;
    if (token.kind != TOKEN_DECLARE && token.kind != TOKEN_ASSIGN && token.kind != TOKEN_COMMA)
        return TOKEN_EOF;
    *name = parser_take(parser)->text;
    parser->lexer = ahead;
    return token.kind;
}

static int parse_targets(struct pipeline *pipeline, struct parser *parser, const char *context)
{
    struct text names[ARRAY_LENGTH(pipeline->targets)];
    enum token_kind mark = take_target(&names[0], parser);
    size_t count = mark != TOKEN_EOF;
    if (mark == TOKEN_COMMA && string_equal(context, "range")) {
        enum token_kind next = parser_peek(parser)->kind;
        if (next != TOKEN_VARIABLE && next != TOKEN_CLOSE)
            return error_set(parser->error, "range can only initialize variables");
        mark = take_target(&names[1], parser);
        count += mark != TOKEN_EOF;
    }
    if (mark == TOKEN_COMMA)
        return error_set(parser->error, "too many declarations in %s", context);

    /* Assigning to an unknown variable is an error only when it is reached: that one's slot stays empty. */
    pipeline->assigns = mark == TOKEN_ASSIGN;
    for (size_t i = 0; i < count; i++) {
        const struct variable *known = pipeline->assigns ? find_variable(parser, names[i]) : NULL;
        pipeline->targets[i] = known ? known : parser_declare(parser, names[i]);
    }
    return 0;
}

static int check_stages(struct parser *parser, const struct pipeline *pipeline, const char *context)
{
    if (!pipeline->commands)
        return error_set(parser->error, "missing value for %s", context);
    size_t stage = 2;
    for (const struct command *command = pipeline->commands->next; command; command = command->next, stage++) {
        enum node_kind kind = command->head.node.kind;
        if (kind == NODE_LITERAL || kind == NODE_NIL || (kind == NODE_DOT && !command->head.fields))
            return error_set(parser->error, "non executable command in pipeline stage %zu", stage);
    }
    return 0;
}

int parse_pipeline(const struct pipeline **out, struct parser *parser, const char *context, enum token_kind end)
{
    struct pipeline *pipeline = arena_alloc(parser->arena, sizeof(*pipeline));
    *pipeline = (struct pipeline){ .node = { NODE_PIPELINE, parser_peek(parser)->offset } };
    *out = pipeline;
    if (parse_targets(pipeline, parser, context) < 0)
        return -1;

    for (const struct command **link = &pipeline->commands; token_starts_operand(parser_peek(parser)->kind);) {
        struct command *command = arena_alloc(parser->arena, sizeof(*command));
        if (parse_command(command, parser) < 0)
            return -1;
        *link = command;
        link = &command->next;
    }
    if (parser_take(parser)->kind != end)
        return parser_unexpected(parser, context);
    return check_stages(parser, pipeline, context);
}
