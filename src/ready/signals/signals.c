#include "ready/signals/reader.h"

/* How far below the status its parts are read. */
#define MAX_NESTING 2

void reader_add(struct reader *reader, struct signal signal)
{
    bool is_good = signal.verdict.status == READY_CURRENT;
    if (is_good && signal.scope == SCOPE_HINT)
        return;
    vector_push(reader->arena, &reader->signals, signal);
    if (is_good && signal.scope >= SCOPE_WHOLE)
        reader->signals.latest_success = MAX(reader->signals.latest_success, signal.since);
}

bool reader_is_still_running(const struct reader *reader, const char *state)
{
    return reader->must_finish && tone_of_name(state) == TONE_GOOD && name_mentions(state, "running");
}

static bool read_field(struct reader *reader, const struct field *field)
{
    return reader_try_conditions(reader, field) || reader_try_flag(reader, field) || reader_try_error(reader, field) ||
           reader_try_generation(reader, field) || reader_try_count(reader, field) ||
           reader_try_fraction(reader, field) || reader_try_phase(reader, field) || reader_try_remark(reader, field);
}

static void read_map(struct reader *reader, json_object *map, enum signal_scope scope, int depth)
{
    if (!object_is_map(map) || depth > MAX_NESTING)
        return;
    json_object_object_foreach(map, key, value) {
        if (name_mentions(key, "desired expected history next previous spec target") ||
            read_field(reader, &(struct field){ map, key, value, scope }))
            continue;
        enum signal_scope inner = name_starts_with(key, "last") ? SCOPE_HINT : MIN(scope, SCOPE_DETAIL);
        read_map(reader, value, inner, depth + 1);
        array_each(item, value)
            read_map(reader, item, inner, depth + 1);
    }
}

/* A controller that has made room for its verdict, and left it empty, means to give one. */
static bool has_blank_verdict(json_object *status)
{
    static const char *const fields[] = { "phase", "state", "status" };
    for (size_t i = 0; i < ARRAY_LENGTH(fields); i++)
        if (!*object_get_string(status, fields[i], "absent"))
            return true;
    json_object *conditions = object_get_array(status, "conditions");
    return conditions && array_length(conditions) == 0;
}

/* A kind that runs to an end is waited for as a Job is. */
static bool must_finish(const struct ready_input *input)
{
    const char *kind = object_kind(input->object);
    return !input->started_jobs && !name_mentions(kind, "cron periodic scheduled session stream streaming") &&
           name_ends_with(kind, "analysis backup build evaluation job migration restore run snapshot task workflow");
}

struct signals signals_read(struct arena *arena, const struct ready_input *input)
{
    struct reader reader = { arena, input->object, must_finish(input) };
    json_object *status = object_get(input->object, "status");

    /* A few kinds have a phase in place of the whole status. */
    if (!reader_try_phase(&reader, &(struct field){ input->object, "status", status, SCOPE_WHOLE }))
        read_map(&reader, status, SCOPE_WHOLE, 0);
    if (reader.signals.count == 0 && has_blank_verdict(status))
        reader_add(&reader, (struct signal){ SCOPE_DETAIL, .verdict = status_unreported() });
    return reader.signals;
}
