#include "base/utf8.h"
#include "gocompat/quote.h"
#include "template/literal.h"
#include "template/parser_state.h"

/* How many characters of a token a message shows. */
#define TOKEN_EXCERPT 10

/* What a list of statements stopped at. */
enum ending { ENDING_NONE, ENDING_EOF, ENDING_END, ENDING_ELSE };

static const char *const ending_names[] = {
    [ENDING_EOF] = "EOF", [ENDING_END] = "{{end}}", [ENDING_ELSE] = "{{else}}"
};

static int parse_list(const struct statement **out, enum ending *ending, struct parser *parser);

static int report_lexer_error(struct parser *parser)
{
    struct text message = parser->token.text, source = parser->lexer.source;
    size_t line = syntax_line(source, parser->token.offset);
    size_t action_line = parser->action_offset == NO_ACTION ? line : syntax_line(source, parser->action_offset);
    if (action_line == line)
        return error_set(parser->error, "%.*s", TEXT_ARG(message));
    return error_set(parser->error, "%.*s%s started at %s:%zu", TEXT_ARG(message),
                     text_has_suffix(message, TEXT(" action")) ? "" : " in action", parser->name, action_line);
}

int parser_unexpected(struct parser *parser, const char *context)
{
    struct text text = parser->token.text, rest = text;
    if (parser->token.kind == TOKEN_ERROR)
        return report_lexer_error(parser);
    if (token_is_keyword(parser->token.kind))
        return error_set(parser->error, "unexpected <%.*s> in %s", TEXT_ARG(text), context);

    for (size_t i = 0; i < TOKEN_EXCERPT && rest.length; i++)
        utf8_next(&rest);
    return error_set(parser->error, "unexpected %s%s in %s",
                     quote_text(parser->arena, text_slice(text, 0, text.length - rest.length)),
                     text.length > TOKEN_EXCERPT ? "..." : "", context);
}

int parser_descend(struct parser *parser)
{
    if (++parser->depth > MAX_DEPTH)
        return error_set(parser->error, "actions and parentheses nest more than %d levels deep", MAX_DEPTH);
    return 0;
}

static int expect_close(struct parser *parser, const char *context)
{
    return parser_take(parser)->kind == TOKEN_CLOSE ? 0 : parser_unexpected(parser, context);
}

static struct statement *statement_new(struct parser *parser, enum node_kind kind, uint32_t offset)
{
    struct statement *statement = arena_alloc(parser->arena, sizeof(*statement));
    *statement = (struct statement){ .node = { kind, offset } };
    return statement;
}

/* Reads the statements up to an "end" or "else". */
static int parse_nested_list(const struct statement **out, enum ending *ending, struct parser *parser)
{
    if (parser_descend(parser) < 0 || parse_list(out, ending, parser) < 0)
        return -1;
    parser->depth--;
    return *ending == ENDING_EOF ? error_set(parser->error, "unexpected EOF") : 0;
}

static bool is_blank(const struct statement *list)
{
    while (list && list->node.kind == NODE_TEXT && !text_trim_start(list->text).length)
        list = list->next;
    return !list;
}

static void begin_definition(struct parser *parser)
{
    parser->template = (struct parser_template){ 0 };
    parser_declare(parser, TEXT("$"));
}

static struct definition *definition_new(struct parser *parser, struct text name, const struct statement *body)
{
    struct definition *definition = arena_alloc(parser->arena, sizeof(*definition));
    *definition = (struct definition){
        .name = name,
        .file = parser->name,
        .source = parser->lexer.source,
        .body = body,
        .slot_count = parser->template.slot_count,
        .is_blank = is_blank(body),
    };
    return definition;
}

/* Within one file, only a blank definition may share its name with another. Gives the one that counts. */
static const struct definition *add_definition(struct parser *parser, struct definition *definition)
{
    struct parsed_file *file = parser->file;
    struct definition *earlier = table_get(&file->by_name, definition->name);
    if (!earlier) {
        definition->next = file->definitions;
        file->definitions = definition;
        table_set(parser->arena, &file->by_name, definition->name, definition);
        return definition;
    }
    if (earlier->is_blank) {
        definition->next = earlier->next;
        *earlier = *definition;
    } else if (!definition->is_blank) {
        error_record(parser->error, ERROR_FAILED, "template: multiple definition of template %s",
                     quote_text(parser->arena, definition->name));
        return NULL;
    }
    return earlier;
}

/* Reads the body of a "define" or "block", and its "end". */
static int parse_definition(struct parser *parser, struct text name, const char *context)
{
    struct parser_template outer = parser->template;
    const struct statement *body;
    enum ending ending;
    parser->action_offset = NO_ACTION;
    begin_definition(parser);
    if (parse_nested_list(&body, &ending, parser) < 0)
        return -1;
    if (ending != ENDING_END)
        return error_set(parser->error, "unexpected %s in %s", ending_names[ending], context);
    if (!add_definition(parser, definition_new(parser, name, body)))
        return -1;
    parser->template = outer;
    return 0;
}

static int parse_template_name(struct text *out, struct parser *parser, const char *context)
{
    const struct token *token = parser_take(parser);
    struct value name;
    if (token->kind != TOKEN_STRING)
        return parser_unexpected(parser, context);
    if (literal_read(&name, parser->arena, token, parser->error) < 0)
        return -1;
    *out = value_text(name);
    return 0;
}

static int parse_define(struct parser *parser)
{
    static const char context[] = "define clause";
    struct text name;
    parser->action_offset = NO_ACTION;
    if (parse_template_name(&name, parser, context) < 0 || expect_close(parser, context) < 0)
        return -1;
    return parse_definition(parser, name, context);
}

static int parse_template_call(struct statement *statement, struct parser *parser, bool is_block)
{
    const char *context = is_block ? "block clause" : "template clause";
    statement->node.offset = parser_peek(parser)->offset;
    if (parse_template_name(&statement->text, parser, context) < 0)
        return -1;
    if (!is_block && parser_peek(parser)->kind == TOKEN_CLOSE)
        return expect_close(parser, context);
    if (parse_pipeline(&statement->pipeline, parser, context, TOKEN_CLOSE) < 0)
        return -1;
    return is_block ? parse_definition(parser, statement->text, context) : 0;
}

static int parse_jump(struct parser *parser, const char *spelling)
{
    if (expect_close(parser, spelling) < 0)
        return -1;
    return parser->template.open_ranges ? 0 : error_set(parser->error, "%s outside {{range}}", spelling);
}

/* Reads the condition of an "if", "with" or "range", and the statements that it governs. */
static int parse_branch(struct statement *statement, enum ending *ending, struct parser *parser, const char *context)
{
    bool is_range = statement->node.kind == NODE_RANGE;
    if (parse_pipeline(&statement->pipeline, parser, context, TOKEN_CLOSE) < 0)
        return -1;
    statement->first_slot = parser->template.slot_count;
    parser->template.open_ranges += is_range;
    if (parse_nested_list(&statement->body, ending, parser) < 0)
        return -1;
    parser->template.open_ranges -= is_range;
    statement->end_slot = parser->template.slot_count;
    return 0;
}

/* "else if" and "else with" continue the loop, so a long chain of them is not nesting. */
static int parse_control(struct statement *statement, struct parser *parser, enum token_kind keyword,
                         const char *context)
{
    const struct variable *latest = parser->template.latest;
    enum ending ending;
    for (;;) {
        if (parse_branch(statement, &ending, parser, context) < 0)
            return -1;
        if (ending != ENDING_ELSE || keyword == TOKEN_RANGE || parser_peek(parser)->kind != keyword)
            break;
        struct statement *next = statement_new(parser, statement->node.kind, parser_take(parser)->offset);
        statement->otherwise = next;
        statement = next;
    }
    if (ending == ENDING_ELSE && parse_nested_list(&statement->otherwise, &ending, parser) < 0)
        return -1;
    if (ending != ENDING_END)
        return error_set(parser->error, "expected end; found %s", ending_names[ending]);
    parser_forget(parser, latest);
    return 0;
}

/* Reads the rest of an action whose keyword, if it has one, is next. */
static int parse_statement(struct statement *statement, struct parser *parser)
{
    enum token_kind keyword = parser_peek(parser)->kind;
    if (keyword < TOKEN_BLOCK || keyword == TOKEN_DEFINE)
        return parse_pipeline(&statement->pipeline, parser, "command", TOKEN_CLOSE);

    parser_take(parser);
    switch (keyword) {
    case TOKEN_IF:
        statement->node.kind = NODE_IF;
        return parse_control(statement, parser, keyword, "if");
    case TOKEN_WITH:
        statement->node.kind = NODE_WITH;
        return parse_control(statement, parser, keyword, "with");
    case TOKEN_RANGE:
        statement->node.kind = NODE_RANGE;
        return parse_control(statement, parser, keyword, "range");
    case TOKEN_BREAK:
        statement->node.kind = NODE_BREAK;
        return parse_jump(parser, "{{break}}");
    case TOKEN_CONTINUE:
        statement->node.kind = NODE_CONTINUE;
        return parse_jump(parser, "{{continue}}");
    default:
        statement->node.kind = NODE_TEMPLATE;
        return parse_template_call(statement, parser, keyword == TOKEN_BLOCK);
    }
}

/* Reads what follows a "{{": a statement, the ending of a list, or a definition, which is neither. */
static int parse_action(struct statement **out, enum ending *ending, struct parser *parser)
{
    const struct token *token = parser_peek(parser);
    if (token->kind == TOKEN_END) {
        parser_take(parser);
        *ending = ENDING_END;
        return expect_close(parser, "end");
    }
    if (token->kind == TOKEN_ELSE) {
        parser_take(parser);
        *ending = ENDING_ELSE;
        enum token_kind next = parser_peek(parser)->kind;
        return next == TOKEN_IF || next == TOKEN_WITH ? 0 : expect_close(parser, "else");
    }
    if (token->kind == TOKEN_DEFINE && parser->depth == 0) {
        parser_take(parser);
        return parse_define(parser);
    }
    *out = statement_new(parser, NODE_ACTION, token->offset);
    return parse_statement(*out, parser);
}

static int parse_list(const struct statement **out, enum ending *ending, struct parser *parser)
{
    *out = NULL;
    for (*ending = ENDING_NONE; *ending == ENDING_NONE;) {
        const struct token *token = parser_take(parser);
        struct statement *statement = NULL;
        if (token->kind == TOKEN_TEXT) {
            statement = statement_new(parser, NODE_TEXT, token->offset);
            statement->text = token->text;
        } else if (token->kind == TOKEN_OPEN) {
            parser->action_offset = token->offset;
            if (parse_action(&statement, ending, parser) < 0)
                return -1;
            parser->action_offset = NO_ACTION;
        } else if (token->kind == TOKEN_EOF) {
            *ending = ENDING_EOF;
        } else {
            return parser_unexpected(parser, "input");
        }
        if (statement) {
            *out = statement;
            out = &statement->next;
        }
    }
    return 0;
}

static int parse_main(struct parser *parser)
{
    const struct statement *body;
    enum ending ending;
    begin_definition(parser);
    if (parse_list(&body, &ending, parser) < 0)
        return -1;
    if (ending != ENDING_EOF)
        return error_set(parser->error, "unexpected %s", ending_names[ending]);
    parser->file->main = add_definition(parser, definition_new(parser, text_of(parser->name), body));
    return parser->file->main ? 0 : -1;
}

int parse_file(struct parsed_file *out, struct arena *arena, const struct table *functions, const char *name,
               struct text source, struct error **error)
{
    *out = (struct parsed_file){ 0 };
    struct parser parser = {
        .arena = arena,
        .functions = functions,
        .name = name,
        .file = out,
        .error = error,
        .lexer = { .source = source, .arena = arena },
        .action_offset = NO_ACTION,
    };
    if (parse_main(&parser) < 0)
        return error_wrap(error, "template: %s:%zu", name, syntax_line(source, parser.furthest_offset));
    return 0;
}
