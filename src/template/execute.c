/* Runs statements. */
#include "gocompat/quote.h"
#include "template/format.h"
#include "template/interpreter.h"

/* How a list of statements ended. */
enum flow { FLOW_FAILED = -1, FLOW_NEXT, FLOW_BREAK, FLOW_CONTINUE };

/* What a `range` walks. */
struct sequence {
    struct value source;
    uint64_t count;
    size_t first_entry; /* a map's keys and values, in turns, in set->values */
};

static enum flow execute_list(struct template_set *set, const struct operand *dot, const struct statement *statement);

static int print_value(struct template_set *set, struct value value)
{
    cleanup_error struct error *error = NULL;
    if (value.kind == VALUE_STRING)
        buffer_add(&set->output, value_text(value));
    else if (value.kind == VALUE_NIL)
        buffer_add(&set->output, TEXT(NO_VALUE));
    else if (value.kind == VALUE_STRUCT && finish_struct(set, value) < 0)
        return -1;
    else if (format_pointee(&set->output, value, &error) < 0)
        return set_fail_limit(set, "%s", error->message);
    return set_check_memory(set);
}

static int execute_action(struct template_set *set, const struct operand *dot, const struct pipeline *pipeline)
{
    struct value value;
    if (evaluate_pipeline(&value, set, dot, pipeline) < 0)
        return -1;
    return pipeline->targets[0] ? 0 : print_value(set, value);
}

static bool is_lone_condition(const struct statement *list)
{
    return list && !list->next && (list->node.kind == NODE_IF || list->node.kind == NODE_WITH);
}

static enum flow execute_condition(struct template_set *set, const struct operand *dot,
                                   const struct statement *statement)
{
    for (;; statement = statement->otherwise) {
        struct operand condition = { 0 };
        if (evaluate_pipeline(&condition.value, set, dot, statement->pipeline) < 0)
            return FLOW_FAILED;
        if (value_is_true(condition.value))
            return execute_list(set, statement->node.kind == NODE_WITH ? &condition : dot, statement->body);
        if (!is_lone_condition(statement->otherwise))
            return execute_list(set, dot, statement->otherwise);
    }
}

static int refuse_range(struct template_set *set, const char *before, struct value value, const char *after)
{
    cleanup_buffer struct buffer text = { 0 };
    format_value(&text, value, NULL);
    return set_fail(set, "%s%s%s", before, buffer_string(&text), after);
}

/* The loop may change the map, and must not see that. */
static void copy_entries(struct template_set *set, struct map *map)
{
    const struct map_entry *const *entries = map_sorted(map);
    for (size_t i = 0; i < map->count; i++) {
        vector_push(NULL, &set->values, value_string(entries[i]->key));
        vector_push(NULL, &set->values, entries[i]->value);
    }
}

static int sequence_open(struct sequence *sequence, struct template_set *set, const struct pipeline *pipeline)
{
    struct value source = sequence->source = value_underlying(sequence->source);
    switch (source.kind) {
    case VALUE_NIL:
        return 0;
    case VALUE_LIST:
        sequence->count = source.list->count;
        return 0;
    case VALUE_BYTES:
        sequence->count = source.length;
        return 0;
    case VALUE_MAP:
        sequence->count = source.map->count;
        copy_entries(set, source.map);
        return 0;
    case VALUE_INT:
        if (pipeline->targets[1])
            return refuse_range(set, "can't use ", source, " to iterate over more than one variable");
        sequence->count = source.integer > 0 || source.int_type == GO_UINT64 ? (uint64_t)source.integer : 0;
        return 0;
    default:
        return refuse_range(set, "range can't iterate over ", source, "");
    }
}

static struct operand sequence_element(const struct sequence *sequence, const struct template_set *set, uint64_t index)
{
    struct value source = sequence->source;
    switch (source.kind) {
    case VALUE_LIST:
        return operand_element(source.list->type, source.list->items[index]);
    case VALUE_MAP:
        return operand_element(source.map->type, set->values.items[sequence->first_entry + 2 * index + 1]);
    case VALUE_BYTES:
        return (struct operand){ .value = value_byte((uint8_t)source.data[index]) };
    default:
        source.integer = (int64_t)index;
        return (struct operand){ .value = source };
    }
}

/* Gives *element and the loop's variables their values for one turn, and forgets the last turn's declarations. */
static int begin_turn(struct operand *element, struct template_set *set, const struct statement *range,
                      const struct sequence *sequence, uint64_t index)
{
    const struct pipeline *pipeline = range->pipeline;
    set->at = &pipeline->node;
    for (size_t slot = range->first_slot; slot < range->end_slot; slot++)
        set->slots.items[set->frame + slot].is_set = false;

    *element = sequence_element(sequence, set, index);
    if (pipeline->targets[1]) {
        bool is_map = sequence->source.kind == VALUE_MAP;
        struct value key = is_map ? set->values.items[sequence->first_entry + 2 * index] : value_int((int64_t)index);
        if (store_target(set, pipeline, 0, (struct operand){ .value = key }) < 0)
            return -1;
    }
    if (pipeline->targets[0] && store_target(set, pipeline, pipeline->targets[1] ? 1 : 0, *element) < 0)
        return -1;
    return set_take_steps(set, 1);
}

static enum flow execute_range(struct template_set *set, const struct operand *dot, const struct statement *range)
{
    struct sequence sequence = { .first_entry = set->values.count };
    if (evaluate_pipeline(&sequence.source, set, dot, range->pipeline) < 0 ||
        sequence_open(&sequence, set, range->pipeline) < 0)
        return FLOW_FAILED;

    if (sequence.count == 0) {
        /* As in Go, a "break" in the else part ends only this range, though a "continue" reaches the one outside. */
        enum flow flow = execute_list(set, dot, range->otherwise);
        return flow == FLOW_BREAK ? FLOW_NEXT : flow;
    }
    enum flow flow = FLOW_NEXT;
    for (uint64_t i = 0; i < sequence.count && flow != FLOW_BREAK; i++) {
        struct operand element;
        if (begin_turn(&element, set, range, &sequence, i) < 0)
            return FLOW_FAILED;
        flow = execute_list(set, &element, range->body);
        if (flow == FLOW_FAILED)
            return FLOW_FAILED;
    }
    set->values.count = sequence.first_entry;
    return FLOW_NEXT;
}

static int execute_template_call(struct template_set *set, const struct operand *dot, const struct statement *call)
{
    set->at = &call->node;
    const struct definition *template = set_find_template(set, call->text);
    if (!template)
        return set_fail(set, "template %s not defined", quote_text(set->arena, call->text));
    if (set_is_too_deep(set))
        return set_fail_limit(set, "exceeded maximum template depth (%d)", MAX_DEPTH);
    if (set_check_stack(set) < 0 || set_take_steps(set, TEMPLATE_CALL_STEPS) < 0)
        return -1;

    struct value data = VALUE_NONE;
    if (call->pipeline && evaluate_pipeline(&data, set, dot, call->pipeline) < 0)
        return -1;
    return execute_template(set, template, data);
}

static enum flow execute_statement(struct template_set *set, const struct operand *dot,
                                   const struct statement *statement)
{
    switch (statement->node.kind) {
    case NODE_TEXT:
        buffer_add(&set->output, statement->text);
        return FLOW_NEXT;
    case NODE_ACTION:
        return execute_action(set, dot, statement->pipeline) < 0 ? FLOW_FAILED : FLOW_NEXT;
    case NODE_TEMPLATE:
        return execute_template_call(set, dot, statement) < 0 ? FLOW_FAILED : FLOW_NEXT;
    case NODE_RANGE:
        return execute_range(set, dot, statement);
    case NODE_BREAK:
        return FLOW_BREAK;
    case NODE_CONTINUE:
        return FLOW_CONTINUE;
    default:
        return execute_condition(set, dot, statement);
    }
}

static enum flow execute_list(struct template_set *set, const struct operand *dot, const struct statement *statement)
{
    enum flow flow = FLOW_NEXT;
    for (; statement && flow == FLOW_NEXT; statement = statement->next)
        flow = execute_statement(set, dot, statement);
    return flow;
}

int execute_template(struct template_set *set, const struct definition *template, struct value data)
{
    const struct definition *caller = set->template;
    size_t caller_frame = set->frame;
    struct operand dot = { .value = data };

    set->template = template;
    set->frame = set->slots.count;
    set->depth++;
    vector_push(NULL, &set->slots, (struct slot){ dot, .is_set = true });
    for (size_t i = 1; i < template->slot_count; i++)
        vector_push(NULL, &set->slots, (struct slot){ 0 });

    enum flow flow = execute_list(set, &dot, template->body);

    set->depth--;
    set->slots.count = set->frame;
    set->frame = caller_frame;
    set->template = caller;
    return flow == FLOW_FAILED ? -1 : 0;
}
