#include "chart/schema/visit.h"

#include "chart/schema/pointer.h"
#include "gocompat/quote.h"

/* A few lines of schema can ask for exponential work. Each level of the values may take several visits. */
#define MAX_VISITS 20000000
#define MAX_VISIT_DEPTH (5 * MAX_DEPTH)
#define MAX_MEMORY (128 * MIB)
#define MAX_REPORT (16 * MIB)

static void add_location(struct buffer *out, const struct schema_place *place)
{
    if (!place)
        return;
    add_location(out, place->outer);
    if (place->key.data)
        pointer_add(out, place->key);
    else
        buffer_printf(out, "/%zu", place->index);
}

static const char *locate(const struct schema_visit *visit)
{
    cleanup_buffer struct buffer location = { 0 };
    add_location(&location, visit->place);
    return buffer_finish(&location, visit->run->arena).data;
}

struct schema_failure *schema_fail(struct schema_visit *visit, const char *format, ...)
{
    cleanup_buffer struct buffer message = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    struct schema_failure *failure = arena_make(visit->run->arena, struct schema_failure);
    failure->location = locate(visit);
    failure->message = buffer_finish(&message, visit->run->arena).data;
    vector_push(visit->run->arena, &visit->failures, failure);
    return failure;
}

bool schema_gather(struct schema_failures *out, const struct schema_visit *visit, struct schema_failures failures)
{
    if (failures.count == 1) {
        vector_push(visit->run->arena, out, failures.items[0]);
    } else if (failures.count > 1) {
        struct schema_failure *heading = arena_make(visit->run->arena, struct schema_failure);
        *heading = (struct schema_failure){ failures.location, "validation failed", failures, .is_heading = true };
        vector_push(visit->run->arena, out, heading);
    }
    return failures.count > 0;
}

struct schema_failures schema_unwrap(struct schema_failures failures)
{
    return failures.count == 1 && failures.items[0]->is_heading ? failures.items[0]->causes : failures;
}

bool schema_matches(const struct schema_visit *visit, struct regex *pattern, struct text text)
{
    bool matches = false;
    return !visit->run->error && regex_matches(&matches, pattern, text, &visit->run->error) == 0 && matches;
}

const char *schema_quote(const struct schema_visit *visit, struct text text)
{
    cleanup_buffer struct buffer quoted = { 0 };
    quote_add(&quoted, text, '\'');
    return buffer_finish(&quoted, visit->run->arena).data;
}

/* The keywords that the run has gone through to get here. */
static void add_route(struct buffer *out, const struct schema_visit *visit)
{
    if (!visit->outer)
        return;
    add_route(out, visit->outer);
    buffer_printf(out, "%s%s", visit->reference ? "/" : "", visit->reference ? visit->reference : visit->schema->step);
}

static bool check_cycle(struct schema_visit *visit)
{
    const struct schema_visit *earlier = visit->outer;
    while (earlier && earlier->place == visit->place && earlier->schema != visit->schema)
        earlier = earlier->outer;
    if (!earlier || earlier->place != visit->place)
        return false;
    cleanup_buffer struct buffer routes = { 0 };
    add_route(&routes, visit);
    buffer_add(&routes, TEXT(" and "));
    add_route(&routes, earlier);
    schema_fail(visit, "both %s resolve to \"%s#%s\" causing reference cycle", buffer_string(&routes),
                visit->schema->resource->document, schema_pointer(visit->run->arena, visit->schema));
    return true;
}

static size_t count_parts(struct value value)
{
    return value.kind == VALUE_MAP ? value.map->count : value.kind == VALUE_LIST ? value.list->count : 0;
}

static void apply_rules(struct schema_visit *visit)
{
    enum value_kind subject = visit->value.kind == VALUE_INT ? VALUE_FLOAT : visit->value.kind;
    vector_each(rule, &visit->schema->rules) {
        const struct schema_keyword *keyword = rule->keyword;
        if (keyword->check && (keyword->subject == VALUE_NIL || keyword->subject == subject))
            keyword->check(visit, rule);
        if (keyword->decisive && visit->failures.count)
            return;
    }
}

static bool may_continue(struct schema_run *run)
{
    if (!run->error && run->depth > MAX_VISIT_DEPTH)
        error_record(&run->error, ERROR_FAILED, "the schema or the values are nested too deeply");
    if (!run->error && (++run->visits > MAX_VISITS || arena_size(run->arena) > run->memory_limit))
        error_record(&run->error, ERROR_FAILED, "checking the values against the schema takes too much work");
    return !run->error;
}

static void perform(struct schema_visit *visit, bool track_evaluated)
{
    struct schema_run *run = visit->run;
    const struct schema *schema = visit->schema;
    if (!may_continue(run) || (visit->reference && check_cycle(visit)))
        return;
    if (schema->source.kind == VALUE_BOOL && !schema->source.boolean)
        schema_fail(visit, "false schema");
    if (track_evaluated || schema->tracks_evaluated)
        visit->evaluated = arena_calloc(run->arena, count_parts(visit->value), sizeof(bool));
    run->depth++;
    apply_rules(visit);
    run->depth--;
}

/* The failures, ready to be put under a heading of their own. */
static struct schema_failures outcome(const struct schema_visit *visit)
{
    struct schema_failures failures = visit->failures;
    if (failures.count > 1)
        failures.location = locate(visit);
    return failures;
}

struct schema_failures schema_visit_root(struct schema_run *run, const struct schema *schema, struct value value)
{
    struct schema_visit visit = { .run = run, .schema = schema, .value = value };
    perform(&visit, false);
    return schema_unwrap(visit.failures);
}

struct schema_failures schema_visit_part(const struct schema_visit *outer, const struct schema *schema,
                                         struct value part, struct schema_place place)
{
    const struct table *exempt = outer->run->exempt;
    place.outer = outer->place;
    struct schema_visit visit = { .run = outer->run, .outer = outer, .schema = schema, .value = part, .place = &place };
    if (!(exempt && exempt->count && part.kind == VALUE_MAP && table_get(exempt, schema_address(&part))))
        perform(&visit, false);
    return outcome(&visit);
}

struct schema_failures schema_visit_in_place(const struct schema_visit *outer, const struct schema *schema,
                                             const char *reference)
{
    struct schema_visit visit = {
        .run = outer->run,
        .outer = outer,
        .schema = schema,
        .reference = reference,
        .value = outer->value,
        .place = outer->place,
    };
    perform(&visit, outer->evaluated != NULL);
    if (outer->evaluated && visit.evaluated && !visit.failures.count)
        for (size_t i = 0; i < count_parts(visit.value); i++)
            outer->evaluated[i] |= visit.evaluated[i];
    return outcome(&visit);
}

static void add_report(struct buffer *out, struct schema_failures failures, size_t indent)
{
    for (size_t i = 0; i < failures.count && out->length < MAX_REPORT; i++) {
        buffer_add_repeated(out, ' ', indent);
        buffer_add(out, TEXT("- at "));
        quote_add(out, text_of(failures.items[i]->location), '\'');
        buffer_printf(out, ": %s\n", failures.items[i]->message);
        add_report(out, failures.items[i]->causes, indent + 2);
    }
}

int schema_validate(struct buffer *report, struct schema_run *run, const struct schema *schema, struct value value,
                    struct error **error)
{
    run->memory_limit = arena_size(run->arena) + MAX_MEMORY;
    struct schema_failures failures = schema_visit_root(run, schema, value);
    if (run->error)
        return error_take(error, &run->error);
    add_report(report, failures, 0);
    return 0;
}
