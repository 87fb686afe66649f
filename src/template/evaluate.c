/* Evaluates pipelines, variables and fields. */
#include "template/format.h"
#include "template/interpreter.h"
#include "template/literal.h"

bool value_is_true(struct value value)
{
    switch (value.kind) {
    case VALUE_NIL:
        return false;
    case VALUE_BOOL:
        return value.boolean;
    case VALUE_INT:
        return value.integer != 0;
    case VALUE_FLOAT:
        return value.real != 0;
    case VALUE_LIST:
        return value.list->count > 0;
    case VALUE_MAP:
        return value.map->count > 0;
    case VALUE_STRUCT:
        if (value_is_complex(value))
            return value_is_true(value.structure->fields[0]) || value_is_true(value.structure->fields[1]);
        return !value.structure->type->underlying || value_is_true(value_underlying(value));
    default:
        return value.length > 0;
    }
}

/* NULL, with the failure recorded, if no declaration of the name has been reached. */
static struct slot *find_slot(struct template_set *set, const struct variable *variable)
{
    struct slot *frame = &set->slots.items[set->frame];
    while (!frame[variable->slot].is_set && variable->shadowed)
        variable = variable->shadowed;
    if (frame[variable->slot].is_set)
        return &frame[variable->slot];
    set_record(set, TRACE_STEPS, "undefined variable: %.*s", TEXT_ARG(variable->name));
    return NULL;
}

int store_target(struct template_set *set, const struct pipeline *pipeline, size_t index, struct operand operand)
{
    const struct variable *variable = pipeline->targets[index];
    struct slot *slot = pipeline->assigns ? find_slot(set, variable) : &set->slots.items[set->frame + variable->slot];
    if (!slot)
        return -1;
    *slot = (struct slot){ operand, .is_set = true };
    return 0;
}

static bool has_arguments(const struct call_site *site)
{
    return site->terms || site->piped;
}

static bool field_is(const struct field *field, const char *name)
{
    return field->name[0] == name[0] && text_is(field_name(field), name);
}

static const struct template_function *find_method(const struct value_type *type, const struct field *field)
{
    for (const struct template_function *method = type->methods; method && method->name; method++) {
        if (field_is(field, method->name))
            return method;
    }
    return NULL;
}

static const struct value *find_member(const struct value_struct *structure, const struct field *field)
{
    const struct value_field *members = structure->type->fields;
    for (size_t i = 0; members && members[i].name; i++) {
        if (field_is(field, members[i].name))
            return &structure->fields[i];
    }
    return NULL;
}

static int select_key(struct operand *operand, struct template_set *set, const struct field *field,
                      const struct call_site *site)
{
    const struct map *map = operand->value.map;
    if (has_arguments(site))
        return set_fail(set, "%.*s is not a method but has arguments", TEXT_ARG(field_name(field)));
    const struct value *found = map_find_hashed(map, field_name(field), field->hash);
    *operand = operand_element(map->type, found ? *found : map->type->zero);
    return 0;
}

int finish_struct(struct template_set *set, struct value value)
{
    cleanup_error struct error *error = NULL;
    if (value.structure->type->finish && value.structure->type->finish(value, &error) < 0)
        return set_fail(set, "%s", error->message);
    return 0;
}

static int select_member(struct operand *operand, struct template_set *set, const struct field *field,
                         const struct call_site *site)
{
    const struct value *value = &operand->value;
    const char *type_name = operand->is_boxed ? "interface {}" : value_type_name(*value);
    const struct value *member = value->kind == VALUE_STRUCT ? find_member(value->structure, field) : NULL;
    if (!member)
        return set_fail(set, "can't evaluate field %.*s in type %s", TEXT_ARG(field_name(field)), type_name);
    if (!ascii_is_upper(field->name[0]))
        return set_fail(set, "%.*s is an unexported field of struct type %s", TEXT_ARG(field_name(field)), type_name);
    if (has_arguments(site))
        return set_fail(set, "%.*s has arguments but cannot be invoked as function", TEXT_ARG(field_name(field)));
    if (finish_struct(set, *value) < 0)
        return -1;
    bool is_addressable = value->is_addressable || type_is_pointer(value->structure->type);
    *operand = (struct operand){ .value = *member };
    operand->value.is_addressable = is_addressable;
    return 0;
}

/* Replaces *operand with its method's result, its key or its member. */
static int select_field(struct operand *operand, struct template_set *set, const struct operand *dot,
                        const struct field *field, const struct call_site *site)
{
    struct value *value = &operand->value;
    if (value->kind == VALUE_NIL && operand->is_boxed)
        return set_fail(set, "nil pointer evaluating interface {}.%.*s", TEXT_ARG(field_name(field)));
    if (value->kind == VALUE_NIL)
        return 0;

    const struct value_type *type =
        value->kind == VALUE_MAP && !value->is_named ? value->map->type : value_type_of(*value);
    const struct template_function *method = type ? find_method(type, field) : NULL;
    if (method && (value->is_addressable || !type->methods_need_address)) {
        operand->is_boxed = false;
        return call_function(value, set, dot, method, value, site);
    }
    if (value->kind == VALUE_MAP)
        return select_key(operand, set, field, site);
    return select_member(operand, set, field, site);
}

/* The value of a term before its fields. */
static int evaluate_base(struct operand *out, struct template_set *set, const struct operand *dot,
                         const struct term *term)
{
    const struct slot *slot;
    set->at = &term->node;
    out->is_boxed = false;
    switch (term->node.kind) {
    case NODE_DOT:
        *out = *dot;
        return 0;
    case NODE_VARIABLE:
        slot = find_slot(set, term->variable);
        if (!slot)
            return -1;
        *out = slot->operand;
        return 0;
    case NODE_LITERAL:
        out->value = term->literal->value;
        if (out->value.kind == VALUE_INT && out->value.int_type == GO_UINT64)
            return set_fail(set, "%.*s overflows int", TEXT_ARG(term->literal->spelling));
        return 0;
    case NODE_GROUP:
        return evaluate_pipeline(&out->value, set, dot, term->group);
    case NODE_FUNCTION:
        return call_function(&out->value, set, dot, term->function, NULL, &(struct call_site){ .node = &term->node });
    default:
        out->value = VALUE_NONE;
        return 0;
    }
}

/* The arguments are for the last field. */
static int evaluate_chain(struct operand *out, struct template_set *set, const struct operand *dot,
                          const struct term *term, const struct term *arguments, const struct value *piped)
{
    if (evaluate_base(out, set, dot, term) < 0)
        return -1;
    struct call_site site = { .node = &term->node };
    for (const struct field *field = term->fields; field; field = field->next) {
        if (!field->next)
            site = (struct call_site){ &term->node, arguments, piped };
        if (select_field(out, set, dot, field, &site) < 0)
            return -1;
    }
    return 0;
}

int evaluate_term(struct operand *out, struct template_set *set, const struct operand *dot, const struct term *term)
{
    return evaluate_chain(out, set, dot, term, NULL, NULL);
}

static int refuse_arguments(struct template_set *set, const struct term *head)
{
    bool is_group = head->node.kind == NODE_GROUP;
    if (!is_group)
        set->at = &head->node;
    if (head->node.kind == NODE_VARIABLE && !find_slot(set, head->variable))
        return -1;
    cleanup_buffer struct buffer spelling = { 0 };
    syntax_describe(&spelling, is_group ? &head->group->node : &head->node);
    return set_fail(set, "can't give argument to non-function %s", buffer_string(&spelling));
}

static int evaluate_command(struct operand *out, struct template_set *set, const struct operand *dot,
                            const struct command *command, const struct value *piped)
{
    const struct term *head = &command->head;
    if (head->fields)
        return evaluate_chain(out, set, dot, head, head->next, piped);
    if (head->node.kind == NODE_FUNCTION) {
        set->at = &head->node;
        struct call_site site = { &command->node, head->next, piped };
        return call_function(&out->value, set, dot, head->function, NULL, &site);
    }
    if (head->next || piped)
        return refuse_arguments(set, head);
    if (evaluate_base(out, set, dot, head) < 0)
        return -1;
    return head->node.kind == NODE_NIL ? set_fail(set, "nil is not a command") : 0;
}

int evaluate_pipeline(struct value *out, struct template_set *set, const struct operand *dot,
                      const struct pipeline *pipeline)
{
    set->at = &pipeline->node;
    if (set_check_stack(set) < 0)
        return -1;

    const struct value *piped = NULL;
    for (const struct command *command = pipeline->commands; command; command = command->next) {
        struct operand result;
        if (evaluate_command(&result, set, dot, command, piped) < 0)
            return -1;
        *out = result.value;
        piped = out;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(pipeline->targets) && pipeline->targets[i]; i++) {
        if (store_target(set, pipeline, i, (struct operand){ .value = *out }) < 0)
            return -1;
    }
    return 0;
}
