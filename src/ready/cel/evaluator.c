#include "ready/cel/functions.h"
#include "ready/cel/syntax.h"

#include <inttypes.h>

/* Some tens of milliseconds, and of megabytes, at the worst. */
#define BUDGET 1000000

/* The variables of the loops around a node, innermost first. The outermost scope has no name, and holds the object. */
struct scope {
    struct cel_run *run;
    const struct scope *outer;
    struct text name;
    struct value value;
};

static int evaluate(struct value *out, const struct cel_node *node, const struct scope *scope, struct error **error);

static const struct cel_node *operand(const struct cel_node *node, size_t index)
{
    return node->operands.items[index];
}

static int evaluate_bool(bool *out, const struct cel_node *node, const struct scope *scope, struct error **error)
{
    struct value value = { 0 };
    if (evaluate(&value, node, scope, error) < 0)
        return -1;
    if (value.kind != VALUE_BOOL)
        return error_set(error, "expected true or false, not %s", cel_type_name(value));
    *out = value.boolean;
    return 0;
}

/* NULL if there is none. */
static const struct value *find_variable(const struct scope *scope, struct text name)
{
    for (; scope->outer; scope = scope->outer)
        if (text_equal(scope->name, name))
            return &scope->value;
    const struct value *field = scope->value.kind == VALUE_MAP ? map_find(scope->value.map, name) : NULL;
    return field || !text_is(name, "self") ? field : &scope->value;
}

static bool is_lookup(const struct cel_node *node)
{
    return (node->type == CEL_INDEX || node->type == CEL_OPTIONAL_INDEX || node->type == CEL_HAS) &&
           node->operands.count > 0;
}

/* Keeps the lookup as the last so far, if its path starts at the object and not at a loop's variable. */
static void note_lookup(const struct cel_node *node, const struct scope *scope)
{
    const struct cel_node *root = node;
    while (is_lookup(root))
        root = operand(root, 0);
    if (root->type != CEL_VARIABLE)
        return;
    for (; scope->outer; scope = scope->outer)
        if (text_equal(scope->name, value_text(root->value)))
            return;
    scope->run->last_lookup = node;
}

/* Writes as much of a.b.c as is made of plain names. */
static void describe_field(struct buffer *out, const struct cel_node *node)
{
    if (node->type == CEL_VARIABLE) {
        buffer_add(out, value_text(node->value));
    } else if (is_lookup(node)) {
        describe_field(out, operand(node, 0));
        struct value key = operand(node, 1)->type == CEL_LITERAL ? operand(node, 1)->value : VALUE_NONE;
        if (key.kind == VALUE_STRING)
            buffer_printf(out, "%s%.*s", out->length > 0 ? "." : "", TEXT_ARG(value_text(key)));
        else if (key.kind == VALUE_INT)
            buffer_printf(out, "[%" PRId64 "]", key.integer);
        else
            buffer_add_string(out, "[...]");
    }
}

static int missing_field(const struct cel_node *node, const struct scope *scope, struct error **error)
{
    cleanup_buffer struct buffer path = { 0 };
    describe_field(&path, node);
    if (cel_spend(scope->run, path.length, error) < 0)
        return -1;
    return error_set_code(error, ERROR_NOT_FOUND, "%s is not set", buffer_string(&path));
}

/* *out is NULL if there is no such entry. Null has none: operators write it for what they have yet to fill in. */
static int find_entry(const struct value **out, struct value collection, struct value key, struct error **error)
{
    *out = NULL;
    if (collection.kind == VALUE_MAP && key.kind == VALUE_STRING) {
        *out = map_find(collection.map, value_text(key));
    } else if (collection.kind == VALUE_LIST && key.kind == VALUE_INT) {
        if ((uint64_t)key.integer < collection.list->count)
            *out = &collection.list->items[key.integer];
    } else if (collection.kind != VALUE_NIL) {
        return error_set(error, "cannot look up %s in %s", cel_type_name(key), cel_type_name(collection));
    }
    return 0;
}

static int evaluate_variable(struct value *out, const struct cel_node *node, const struct scope *scope,
                             struct error **error)
{
    const struct value *value = find_variable(scope, value_text(node->value));
    if (node->type == CEL_HAS)
        *out = value_bool(value != NULL);
    else if (value)
        *out = *value;
    else
        return missing_field(node, scope, error);
    return 0;
}

static int evaluate_index(struct value *out, const struct cel_node *node, const struct scope *scope,
                          struct error **error)
{
    struct value collection = { 0 }, key = { 0 };
    bool has_failed =
        evaluate(&collection, operand(node, 0), scope, error) < 0 || evaluate(&key, operand(node, 1), scope, error) < 0;
    note_lookup(node, scope);
    if (has_failed)
        return -1;

    /* Once a path is optional, the rest of it is too: a.?b.c is a.?b.?c. */
    bool is_optional = node->type == CEL_OPTIONAL_INDEX || collection.kind == VALUE_STRUCT;
    if (collection.kind == VALUE_STRUCT)
        collection = cel_optional_value(collection) ? *cel_optional_value(collection) : VALUE_NONE;
    const struct value *entry = NULL;
    if (find_entry(&entry, collection, key, error) < 0)
        return -1;

    if (node->type == CEL_HAS)
        *out = value_bool(entry != NULL);
    else if (is_optional)
        *out = cel_optional(scope->run->arena, entry);
    else if (entry)
        *out = *entry;
    else
        return missing_field(node, scope, error);
    return 0;
}

static int evaluate_list(struct value *out, const struct cel_node *node, const struct scope *scope,
                         struct error **error)
{
    struct list *list = list_new(scope->run->arena, node->operands.count);
    vector_each(each, &node->operands) {
        struct value item = { 0 };
        if (evaluate(&item, *each, scope, error) < 0)
            return -1;
        list_push(scope->run->arena, list, item);
    }
    *out = value_list(list);
    return 0;
}

static int evaluate_map(struct value *out, const struct cel_node *node, const struct scope *scope, struct error **error)
{
    struct value pairs = { 0 };
    if (evaluate_list(&pairs, node, scope, error) < 0)
        return -1;
    struct map *map = map_new(scope->run->arena);
    for (size_t i = 0; i < pairs.list->count; i += 2) {
        struct value key = pairs.list->items[i];
        if (key.kind != VALUE_STRING)
            return error_set(error, "a map's key must be a string, not %s", cel_type_name(key));
        map_set(map, value_text(key), pairs.list->items[i + 1]);
    }
    *out = value_map(map);
    return 0;
}

static int evaluate_call(struct value *out, const struct cel_node *node, const struct scope *scope,
                         struct error **error)
{
    struct cel_call call = { .run = scope->run, .function = node->function };
    for (size_t i = 0; i < node->operands.count; i++)
        if (evaluate(&call.arguments[i], operand(node, i), scope, error) < 0)
            return -1;
    return cel_function_call(out, &call, error);
}

/* && and all() are settled by one false, || and exists() by one true, even if other terms fail. So the order of the
 * terms does not matter, and a failure is kept until the end. */
struct vote {
    bool decisive, is_settled;
    struct error *first_failure;
};

static void vote_cast(struct vote *vote, const struct cel_node *term, const struct scope *scope)
{
    bool result = false;
    if (evaluate_bool(&result, term, scope, vote->first_failure ? NULL : &vote->first_failure) == 0)
        vote->is_settled = result == vote->decisive;
}

static int vote_count(struct value *out, struct vote *vote, struct error **error)
{
    if (vote->first_failure && !vote->is_settled)
        return error_take(error, &vote->first_failure);
    error_clear(&vote->first_failure);
    *out = value_bool(vote->is_settled == vote->decisive);
    return 0;
}

static int evaluate_logic(struct value *out, const struct cel_node *node, const struct scope *scope,
                          struct error **error)
{
    struct vote vote = { .decisive = node->type == CEL_OR };
    for (size_t i = 0; i < node->operands.count && !vote.is_settled; i++)
        vote_cast(&vote, operand(node, i), scope);
    return vote_count(out, &vote, error);
}

static int evaluate_choice(struct value *out, const struct cel_node *node, const struct scope *scope,
                           struct error **error)
{
    bool condition = false;
    if (evaluate_bool(&condition, operand(node, 0), scope, error) < 0)
        return -1;
    return evaluate(out, operand(node, condition ? 1 : 2), scope, error);
}

/* A walk over the items of a list or the keys of a map, with the loop's variable bound to each in turn. */
struct loop {
    struct scope scope;
    struct value collection;
    size_t position;
};

static int loop_start(struct loop *loop, const struct cel_node *node, const struct scope *scope, struct error **error)
{
    *loop = (struct loop){ .scope = { .run = scope->run, .outer = scope, .name = value_text(node->value) } };
    if (evaluate(&loop->collection, operand(node, 0), scope, error) < 0)
        return -1;
    if (loop->collection.kind == VALUE_NIL)
        return missing_field(operand(node, 0), scope, error);
    if (loop->collection.kind != VALUE_LIST && loop->collection.kind != VALUE_MAP)
        return error_set(error, "expected a list or a map, not %s", cel_type_name(loop->collection));
    return 0;
}

static bool loop_next(struct loop *loop)
{
    struct value collection = loop->collection;
    size_t position = loop->position++;
    if (position >= (collection.kind == VALUE_LIST ? collection.list->count : collection.map->count))
        return false;
    loop->scope.value = collection.kind == VALUE_LIST ? collection.list->items[position]
                                                      : value_string(collection.map->entries[position].key);
    return true;
}

static int evaluate_quantifier(struct value *out, const struct cel_node *node, const struct scope *scope,
                               struct error **error)
{
    struct loop loop;
    if (loop_start(&loop, node, scope, error) < 0)
        return -1;
    struct vote vote = { .decisive = node->type == CEL_EXISTS };
    while (!vote.is_settled && loop_next(&loop))
        vote_cast(&vote, operand(node, 1), &loop.scope);
    return vote_count(out, &vote, error);
}

/* filter(), map() and exists_one(), which all fail if any step does. */
static int evaluate_gathering(struct value *out, const struct cel_node *node, const struct scope *scope,
                              struct error **error)
{
    struct loop loop;
    if (loop_start(&loop, node, scope, error) < 0)
        return -1;
    struct list *gathered = list_new(scope->run->arena, 0);
    while (loop_next(&loop)) {
        struct value item = loop.scope.value;
        bool keep = true;
        int result = node->type == CEL_TRANSFORM ? evaluate(&item, operand(node, 1), &loop.scope, error)
                                                 : evaluate_bool(&keep, operand(node, 1), &loop.scope, error);
        if (result < 0)
            return -1;
        if (keep)
            list_push(scope->run->arena, gathered, item);
    }
    *out = node->type == CEL_EXISTS_ONE ? value_bool(gathered->count == 1) : value_list(gathered);
    return 0;
}

static int evaluate(struct value *out, const struct cel_node *node, const struct scope *scope, struct error **error)
{
    if (cel_spend(scope->run, 1, error) < 0)
        return -1;

    switch (node->type) {
    case CEL_LITERAL:
        *out = node->value;
        return 0;
    case CEL_VARIABLE:
    case CEL_INDEX:
    case CEL_OPTIONAL_INDEX:
    case CEL_HAS:
        return (node->operands.count == 0 ? evaluate_variable : evaluate_index)(out, node, scope, error);
    case CEL_LIST:
        return evaluate_list(out, node, scope, error);
    case CEL_MAP:
        return evaluate_map(out, node, scope, error);
    case CEL_CALL:
        return evaluate_call(out, node, scope, error);
    case CEL_AND:
    case CEL_OR:
        return evaluate_logic(out, node, scope, error);
    case CEL_CHOICE:
        return evaluate_choice(out, node, scope, error);
    case CEL_ALL:
    case CEL_EXISTS:
        return evaluate_quantifier(out, node, scope, error);
    default:
        return evaluate_gathering(out, node, scope, error);
    }
}

int cel_test(bool *out, const struct cel_node *expression, struct value object, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    struct cel_run run = { .arena = arena, .budget = BUDGET };
    return evaluate_bool(out, expression, &(struct scope){ .run = &run, .value = object }, error);
}

void cel_add_last_field(struct buffer *out, const struct cel_node *expression, struct value object)
{
    cleanup_arena struct arena *arena = arena_new();
    struct cel_run run = { .arena = arena, .budget = BUDGET };
    struct value result;
    evaluate(&result, expression, &(struct scope){ .run = &run, .value = object }, NULL);
    if (run.last_lookup)
        describe_field(out, run.last_lookup);
}
