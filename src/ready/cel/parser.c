/* Recursive descent, with one token of lookahead. Each function returns its node, or NULL with the error set. */
#include "ready/cel/functions.h"
#include "ready/cel/lexer.h"
#include "ready/cel/syntax.h"

#include "gocompat/regex.h"

/* Bounds the stack that parsing and evaluating take. */
#define MAX_HEIGHT 250
#define MAX_SOURCE (64 * KIB)

struct parser {
    struct cel_lexer lexer;
    size_t depth;
    struct error **error;
};

#define fail_at(parser, offset, ...) ((void)cel_error_at(&(parser)->lexer, offset, (parser)->error, __VA_ARGS__), NULL)

static struct cel_node *parse_expression(struct parser *parser);

static bool advance(struct parser *parser)
{
    return cel_lexer_next(&parser->lexer, parser->error) == 0;
}

static bool is_at(const struct parser *parser, const char *symbol)
{
    return parser->lexer.token.type == CEL_TOKEN_SYMBOL && text_is(parser->lexer.token.text, symbol);
}

static struct cel_node *unexpected(struct parser *parser, const char *expected)
{
    const struct cel_token *token = &parser->lexer.token;
    if (token->type == CEL_TOKEN_END)
        return fail_at(parser, token->offset, "expected %s, but the expression ends", expected);
    return fail_at(parser, token->offset, "expected %s, not %.*s", expected, TEXT_ARG(token->text));
}

static bool expect(struct parser *parser, const char *symbol)
{
    if (is_at(parser, symbol))
        return advance(parser);
    unexpected(parser, symbol);
    return false;
}

/* A node that starts at the current token. */
static struct cel_node *node_new(struct parser *parser, enum cel_node_type type)
{
    struct cel_node *node = arena_make(parser->lexer.arena, struct cel_node);
    *node = (struct cel_node){ .type = type, .offset = parser->lexer.token.offset, .value = parser->lexer.token.value };
    return node;
}

/* False if `operand` is NULL, which has set the error, or the tree grows too high. */
static bool add_operand(struct parser *parser, struct cel_node *node, struct cel_node *operand)
{
    if (!operand)
        return false;
    vector_push(parser->lexer.arena, &node->operands, operand);
    node->height = MAX(node->height, operand->height + 1);
    if (node->height > MAX_HEIGHT)
        return fail_at(parser, node->offset, "the expression nests too deeply") != NULL;
    return true;
}

/* From the opening bracket through `closer`. */
static bool parse_operands(struct parser *parser, struct cel_node *node, const char *closer)
{
    if (!advance(parser))
        return false;
    while (!is_at(parser, closer)) {
        if (!add_operand(parser, node, parse_expression(parser)))
            return false;
        if (node->type == CEL_MAP && !(expect(parser, ":") && add_operand(parser, node, parse_expression(parser))))
            return false;
        if (!is_at(parser, ","))
            break;
        if (!advance(parser))
            return false;
    }
    return expect(parser, closer);
}

/* has(a.b) becomes one node with the operands a and "b". has(a) asks the object itself. */
static struct cel_node *resolve_has(struct parser *parser, struct cel_node *call)
{
    struct cel_node *field = call->operands.count == 1 ? call->operands.items[0] : NULL;
    if (!field || (field->type != CEL_INDEX && field->type != CEL_OPTIONAL_INDEX && field->type != CEL_VARIABLE))
        return fail_at(parser, call->offset, "has takes one field, as in has(status.phase)");
    field->type = CEL_HAS;
    return field;
}

static struct cel_node *resolve_loop(struct parser *parser, struct cel_node *call, enum cel_node_type type)
{
    struct cel_node **operands = call->operands.items;
    struct text name = value_text(call->value);
    if (call->operands.count != 3 || operands[1]->type != CEL_VARIABLE)
        return fail_at(parser, call->offset, "%.*s takes a name and an expression, as in list.%.*s(x, x > 0)",
                       TEXT_ARG(name), TEXT_ARG(name));
    call->type = type;
    call->value = operands[1]->value;
    operands[1] = operands[2];
    call->operands.count = 2;
    return call;
}

/* A pattern that is written out is tried now, so that a bad one is refused with its rule. */
static bool check_pattern(struct parser *parser, const struct cel_node *pattern)
{
    cleanup_arena struct arena *arena = arena_new();
    struct regex *regex = NULL;
    if (pattern->type != CEL_LITERAL || regex_compile(&regex, arena, value_text(pattern->value), parser->error) == 0)
        return true;
    cel_locate_error(&parser->lexer, pattern->offset, parser->error);
    return false;
}

/* Turns a call whose `value` is its name into a macro's node, or finds its function. */
static struct cel_node *resolve_call(struct parser *parser, struct cel_node *call)
{
    static const struct {
        const char *name;
        enum cel_node_type type;
    } loops[] = {
        { "all", CEL_ALL },       { "exists", CEL_EXISTS }, { "exists_one", CEL_EXISTS_ONE },
        { "filter", CEL_FILTER }, { "map", CEL_TRANSFORM },
    };
    struct text name = value_text(call->value);
    for (size_t i = 0; i < ARRAY_LENGTH(loops); i++)
        if (text_is(name, loops[i].name))
            return resolve_loop(parser, call, loops[i].type);
    if (text_is(name, "has"))
        return resolve_has(parser, call);

    call->function = cel_function_find(name, call->operands.count);
    if (!call->function && cel_function_find(name, CEL_ANY_COUNT))
        return fail_at(parser, call->offset, "wrong number of arguments for %.*s", TEXT_ARG(name));
    if (!call->function)
        return fail_at(parser, call->offset, "unknown function %.*s; hookrun-readiness(7) lists those there are",
                       TEXT_ARG(name));
    return text_is(name, "matches") && !check_pattern(parser, call->operands.items[1]) ? NULL : call;
}

/* At the parenthesis after `name`. `receiver` is NULL for a call that has none. */
static struct cel_node *parse_call(struct parser *parser, struct cel_node *name, struct cel_node *receiver)
{
    name->type = CEL_CALL;
    if (receiver && receiver->type == CEL_VARIABLE && text_is(value_text(receiver->value), "optional"))
        name->value = value_cstring(arena_printf(parser->lexer.arena, "optional.%s", name->value.data));
    else if (receiver && !add_operand(parser, name, receiver))
        return NULL;
    return parse_operands(parser, name, ")") ? resolve_call(parser, name) : NULL;
}

static struct cel_node *parse_primary(struct parser *parser)
{
    enum cel_token_type type = parser->lexer.token.type;
    if (type == CEL_TOKEN_LITERAL || type == CEL_TOKEN_NAME) {
        struct cel_node *node = node_new(parser, type == CEL_TOKEN_NAME ? CEL_VARIABLE : CEL_LITERAL);
        if (!advance(parser))
            return NULL;
        return type == CEL_TOKEN_NAME && is_at(parser, "(") ? parse_call(parser, node, NULL) : node;
    }
    if (is_at(parser, "[") || is_at(parser, "{")) {
        struct cel_node *node = node_new(parser, is_at(parser, "[") ? CEL_LIST : CEL_MAP);
        return parse_operands(parser, node, node->type == CEL_LIST ? "]" : "}") ? node : NULL;
    }
    if (!is_at(parser, "("))
        return unexpected(parser, "a value");
    struct cel_node *inner = advance(parser) ? parse_expression(parser) : NULL;
    return inner && expect(parser, ")") ? inner : NULL;
}

/* One of .name, .?name, .name(arguments), [key] and [?key]. */
static struct cel_node *parse_suffix(struct parser *parser, struct cel_node *left)
{
    struct cel_node *node = node_new(parser, CEL_INDEX);
    bool is_bracket = is_at(parser, "[");
    if (!advance(parser))
        return NULL;
    if (is_at(parser, "?")) {
        node->type = CEL_OPTIONAL_INDEX;
        if (!advance(parser))
            return NULL;
    }
    if (!add_operand(parser, node, left))
        return NULL;
    if (is_bracket)
        return add_operand(parser, node, parse_expression(parser)) && expect(parser, "]") ? node : NULL;

    if (parser->lexer.token.type != CEL_TOKEN_NAME)
        return unexpected(parser, "the name of a field");
    struct cel_node *name = node_new(parser, CEL_LITERAL);
    if (!advance(parser))
        return NULL;
    if (node->type == CEL_INDEX && is_at(parser, "("))
        return parse_call(parser, name, left);
    return add_operand(parser, node, name) ? node : NULL;
}

/* Every recursion of the parser passes through here. */
static struct cel_node *descend(struct parser *parser, struct cel_node *(*parse)(struct parser *parser))
{
    if (parser->depth == MAX_HEIGHT)
        return fail_at(parser, parser->lexer.token.offset, "the expression nests too deeply");
    parser->depth++;
    struct cel_node *node = parse(parser);
    parser->depth--;
    return node;
}

/* The node of the operator that the parser is at. */
static struct cel_node *operator_new(struct parser *parser, size_t operand_count)
{
    struct cel_node *node = node_new(parser, is_at(parser, "&&") ? CEL_AND : is_at(parser, "||") ? CEL_OR : CEL_CALL);
    node->function = cel_function_find(parser->lexer.token.text, operand_count);
    return node;
}

static struct cel_node *parse_unary(struct parser *parser)
{
    if (is_at(parser, "!") || is_at(parser, "-")) {
        struct cel_node *node = operator_new(parser, 1);
        return advance(parser) && add_operand(parser, node, descend(parser, parse_unary)) ? node : NULL;
    }
    struct cel_node *node = parse_primary(parser);
    while (node && (is_at(parser, ".") || is_at(parser, "[")))
        node = parse_suffix(parser, node);
    return node;
}

/* How tightly the current token binds; 0 if it is no binary operator. */
static int precedence(const struct parser *parser)
{
    static const struct {
        const char *symbol;
        int precedence;
    } operators[] = {
        { "||", 1 }, { "&&", 2 }, { "==", 3 }, { "!=", 3 }, { "<", 3 }, { "<=", 3 }, { ">", 3 },
        { ">=", 3 }, { "in", 3 }, { "+", 4 },  { "-", 4 },  { "*", 5 }, { "/", 5 },  { "%", 5 },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(operators); i++)
        if (is_at(parser, operators[i].symbol))
            return operators[i].precedence;
    return 0;
}

/* Takes the operators that bind more tightly than `floor`. */
static struct cel_node *parse_binary(struct parser *parser, int floor)
{
    struct cel_node *left = parse_unary(parser);
    while (left && precedence(parser) > floor) {
        int level = precedence(parser);
        struct cel_node *node = operator_new(parser, 2);
        bool parsed = add_operand(parser, node, left) && advance(parser) &&
                      add_operand(parser, node, parse_binary(parser, level));
        left = parsed ? node : NULL;
    }
    return left;
}

static struct cel_node *parse_choice(struct parser *parser)
{
    struct cel_node *condition = parse_binary(parser, 0);
    if (!condition || !is_at(parser, "?"))
        return condition;
    struct cel_node *node = node_new(parser, CEL_CHOICE);
    bool parsed = add_operand(parser, node, condition) && advance(parser) &&
                  add_operand(parser, node, parse_binary(parser, 0)) && expect(parser, ":") &&
                  add_operand(parser, node, parse_expression(parser));
    return parsed ? node : NULL;
}

static struct cel_node *parse_expression(struct parser *parser)
{
    return descend(parser, parse_choice);
}

/* The types of fields are unknown until there is an object, but some expressions can never be a test. */
static bool may_be_bool(const struct cel_node *node)
{
    switch (node->type) {
    case CEL_LITERAL:
        return node->value.kind == VALUE_BOOL;
    case CEL_CALL:
        return node->function->result & CEL_BOOL;
    case CEL_AND:
    case CEL_OR:
        return may_be_bool(node->operands.items[0]) && may_be_bool(node->operands.items[1]);
    case CEL_CHOICE:
        return may_be_bool(node->operands.items[1]) && may_be_bool(node->operands.items[2]);
    case CEL_LIST:
    case CEL_MAP:
    case CEL_OPTIONAL_INDEX:
    case CEL_FILTER:
    case CEL_TRANSFORM:
        return false;
    default:
        return true;
    }
}

static struct cel_node *parse_test(struct parser *parser)
{
    struct cel_node *root = advance(parser) ? parse_expression(parser) : NULL;
    if (root && parser->lexer.token.type != CEL_TOKEN_END)
        return unexpected(parser, "an operator such as && or ||");
    if (root && !may_be_bool(root))
        return fail_at(parser, root->offset, "the expression must be true or false, as a comparison is");
    return root;
}

int cel_compile(const struct cel_node **out, struct arena *arena, struct text source, struct error **error)
{
    if (source.length > MAX_SOURCE)
        return error_set(error, "the expression is longer than %zu KiB", MAX_SOURCE / KIB);
    struct parser parser = { .lexer = { .arena = arena, .source = source }, .error = error };
    const struct cel_node *root = parse_test(&parser);
    if (!root)
        return -1;
    *out = root;
    return 0;
}
