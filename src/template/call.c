/* Calls functions and methods: checks the arguments against the row, as Go checks them against a signature. */
#include "template/interpreter.h"
#include "template/literal.h"

static const struct {
    const char *type;     /* as Go spells it */
    const char *constant; /* the kind of literal that converts to it, if any does */
} parameters[] = {
    [ARG_ANY] = { "interface {}", NULL },
    [ARG_STRING] = { "string", "string" },
    [ARG_BOOL] = { "bool", "bool" },
    [ARG_INT] = { "int", "integer" },
    [ARG_UINT32] = { "uint32", "unsigned integer" },
    [ARG_FLOAT] = { "float64", "float" },
    [ARG_MAP] = { "map[string]interface {}", NULL },
    [ARG_LIST] = { "[]interface {}", NULL },
    [ARG_STRUCT] = { NULL, NULL },
};

struct signature {
    size_t fixed; /* how many parameters come before any ARG_REST */
    bool has_rest;
};

static struct signature signature_of(const struct template_function *function)
{
    struct signature signature = { 0 };
    for (size_t i = 0; i < ARRAY_LENGTH(function->arguments) && function->arguments[i]; i++) {
        signature.has_rest = function->arguments[i] & ARG_REST;
        signature.fixed += !signature.has_rest;
    }
    return signature;
}

static int check_count(struct template_set *set, const char *name, struct signature signature,
                       const struct call_site *site)
{
    size_t written = 0;
    for (const struct term *term = site->terms; term; term = term->next)
        written++;
    size_t count = written + (site->piped != NULL);

    /* Go forgets the piped argument in the first message. */
    if (signature.has_rest && count < signature.fixed)
        return set_fail(set, "wrong number of args for %s: want at least %zu got %zu", name, signature.fixed, written);
    if (!signature.has_rest && count != signature.fixed)
        return set_fail(set, "wrong number of args for %s: want %zu got %zu", name, signature.fixed, count);
    return 0;
}

static const char *parameter_type(const struct template_function *function, enum template_argument parameter)
{
    return parameter == ARG_STRUCT ? function->struct_type->name : parameters[parameter].type;
}

static bool is_assignable(struct value value, const struct template_function *function,
                          enum template_argument parameter)
{
    switch (parameter) {
    case ARG_ANY:
        return true;
    case ARG_STRING:
        return value.kind == VALUE_STRING;
    case ARG_BOOL:
        return value.kind == VALUE_BOOL;
    case ARG_INT:
        return value.kind == VALUE_INT && value.int_type == GO_INT;
    case ARG_FLOAT:
        return value.kind == VALUE_FLOAT;
    case ARG_MAP:
        return value.kind == VALUE_MAP && value.map->type->zero.kind == VALUE_NIL;
    case ARG_LIST:
        return value.kind == VALUE_LIST && value.list->type == &value_type_list;
    case ARG_STRUCT:
        return value.kind == VALUE_STRUCT && value.structure->type == function->struct_type;
    default:
        return false; /* nothing but a literal is a uint32 */
    }
}

/* Makes nil into the parameter's own kind of nil, if it has one. */
static bool convert_nil(struct value *value, struct arena *arena, enum template_argument parameter)
{
    if (parameter == ARG_MAP) {
        *value = value_map(map_new(arena));
        value->map->is_nil = true;
    } else if (parameter == ARG_LIST) {
        *value = value_list(list_new(arena, 0));
        value->list->is_nil = true;
    }
    return parameter == ARG_MAP || parameter == ARG_LIST;
}

static int convert_operand(struct operand *operand, struct template_set *set, const struct template_function *function,
                           enum template_argument parameter)
{
    struct value *value = &operand->value;
    if (is_assignable(*value, function, parameter))
        return 0;
    const char *type = parameter_type(function, parameter);
    if (value->kind != VALUE_NIL || operand->is_boxed)
        return set_fail(set, "wrong type for value; expected %s; got %s", type,
                        value->kind == VALUE_NIL ? "interface {}" : value_type_name(*value));
    return convert_nil(value, set->arena, parameter) ? 0 : set_fail(set, "invalid value; expected %s", type);
}

static bool convert_number(struct value *out, struct value literal, enum template_argument parameter)
{
    int64_t integer;
    uint64_t natural;
    double real;
    if (parameter == ARG_INT && literal_to_int(&integer, literal))
        *out = value_int(integer);
    else if (parameter == ARG_UINT32 && literal_to_uint(&natural, literal))
        *out = value_int((uint32_t)natural);
    else if (parameter == ARG_FLOAT && literal_to_float(&real, literal))
        *out = value_float(real);
    else
        return false;
    return true;
}

static int convert_literal(struct value *out, struct template_set *set, const struct literal *literal,
                           const struct template_function *function, enum template_argument parameter)
{
    *out = literal->value;
    if (is_assignable(*out, function, parameter) || convert_number(out, literal->value, parameter))
        return 0;
    if (parameters[parameter].constant)
        return set_fail(set, "expected %s; found %.*s", parameters[parameter].constant, TEXT_ARG(literal->spelling));
    return set_fail(set, "can't handle %.*s for arg of type %s", TEXT_ARG(literal->spelling),
                    parameter_type(function, parameter));
}

static int evaluate_argument(struct operand *out, struct template_set *set, const struct operand *dot,
                             const struct term *term, const struct template_function *function,
                             enum template_argument parameter)
{
    if (parameter == ARG_ANY)
        return evaluate_term(out, set, dot, term);

    set->at = &term->node;
    out->is_boxed = false;
    if (term->node.kind == NODE_LITERAL)
        return convert_literal(&out->value, set, term->literal, function, parameter);
    if (term->node.kind == NODE_NIL) {
        if (!convert_nil(&out->value, set->arena, parameter))
            return set_fail(set, "cannot assign nil to %s", parameter_type(function, parameter));
        return 0;
    }
    return evaluate_term(out, set, dot, term) < 0 ? -1 : convert_operand(out, set, function, parameter);
}

/* `and` and `or` give the first argument that decides the matter, or else the last. */
static int short_circuit(struct value *out, struct template_set *set, const struct operand *dot, bool deciding_truth,
                         const struct call_site *site)
{
    for (const struct term *term = site->terms; term; term = term->next) {
        struct operand operand;
        if (evaluate_term(&operand, set, dot, term) < 0)
            return -1;
        *out = operand.value;
        if (value_is_true(*out) == deciding_truth)
            return 0;
    }
    if (site->piped)
        *out = *site->piped;
    return 0;
}

/* Puts the arguments on set->values, and counts them in *call. */
static int push_arguments(struct template_call *call, const struct operand *dot, struct signature signature,
                          const struct call_site *site)
{
    struct template_set *set = call->set;
    const struct template_function *function = call->function;
    const struct term *term = site->terms;
    for (bool has_piped = site->piped; term || has_piped; call->count++) {
        enum template_argument parameter = function->arguments[MIN(call->count, signature.fixed)] & ~ARG_REST;
        struct operand operand;
        if (term) {
            if (evaluate_argument(&operand, set, dot, term, function, parameter) < 0)
                return -1;
            term = term->next;
        } else {
            operand = (struct operand){ .value = *site->piped };
            if (convert_operand(&operand, set, function, parameter) < 0)
                return -1;
            has_piped = false;
        }
        if (operand.value.kind == VALUE_STRUCT && parameter != ARG_STRUCT && finish_struct(set, operand.value) < 0)
            return -1;
        operand.value.is_addressable = false;
        vector_push(NULL, &set->values, operand.value);
        call->last_is_boxed = operand.is_boxed;
    }
    return 0;
}

/* A body that ran a template, or `fail`, has put the cause in the trace and needs no message of its own. */
static int report_failure(struct template_set *set, const char *name, const struct error *error)
{
    if (!error || set->trace.style == TRACE_LIMIT)
        return set_fail(set, "error calling %s:", name);
    set_record(set, TRACE_ONE_LINE, "error calling %s: %s", name, error->message);
    return -1;
}

int call_function(struct value *out, struct template_set *set, const struct operand *dot,
                  const struct template_function *function, const struct value *self, const struct call_site *site)
{
    struct signature signature = signature_of(function);
    if (check_count(set, function->name, signature, site) < 0)
        return -1;
    if (!function->run)
        return short_circuit(out, set, dot, function->variant == BUILTIN_OR, site);

    struct template_call call = {
        .function = function,
        .self = self ? *self : VALUE_NONE,
        .arena = set->arena,
        .set = set,
        .context = set->options.context,
        .terms = site->terms,
    };
    size_t first = set->values.count;
    if (push_arguments(&call, dot, signature, site) < 0)
        return -1;
    call.arguments = call.count ? &set->values.items[first] : &call.self;

    cleanup_error struct error *error = NULL;
    const struct node *last_seen = set->at;
    *out = VALUE_NONE;
    if (function->run(out, &call, &error) < 0) {
        set->at = site->node;
        return report_failure(set, function->name, error);
    }
    set->at = last_seen;
    set->values.count = first;
    return set_check_memory(set);
}
