/* The walk over a status, and its plain fields: flags, errors, phases and generations. */
#include "ready/signals/reader.h"

/* How far below the status its parts are read. */
#define MAX_NESTING 2
/* Some kinds use these as their phase, and others for something else. */
#define WORDS_OF_HINTS "outcome result stage"

void reader_add(struct reader *reader, const char *path, struct signal signal, bool is_certain)
{
    if (signal.verdict.status == READY_CURRENT && signal.scope == SCOPE_HINT)
        return;
    verdict_set_field(&signal.verdict, "%s", path);
    signal.verdict.is_guess = !is_certain;
    vector_push(reader->arena, &reader->signals, signal);
}

bool reader_is_still_running(const struct reader *reader, const char *state)
{
    return reader->must_finish && word_is_among(text_of(state), "running");
}

static bool try_flag(struct reader *reader, const struct field *field)
{
    const char *key = field->key, *truth = status_truth(field->value);
    if (!truth)
        return false;
    bool holds = string_equal(truth, "True");
    bool is_goal = word_is_among(text_of(key), "available healthy isReady ready readyToUse synced valid");
    enum tone tone = is_goal ? TONE_GOOD : tone_of_type(key);
    if (holds ? tone != TONE_NONE : tone == TONE_GOOD && !name_ends_with(key, "active running")) {
        enum ready_status status = tone == TONE_BAD             ? READY_FAILED
                                   : tone == TONE_GOOD && holds ? READY_CURRENT
                                                                : READY_IN_PROGRESS;
        struct ready_verdict verdict = verdict_new(status, TROUBLE_NONE, status == READY_CURRENT ? "Ready" : "NotReady",
                                                   "%s is %s", key, holds ? "true" : "false");
        reader_add(reader, field->path, (struct signal){ is_goal ? field->scope : SCOPE_HINT, 0, verdict }, false);
    }
    return true;
}

/* That a field for errors is filled in counts, and not what it says. */
static bool try_error(struct reader *reader, const struct field *field)
{
    /* These are cleared by a success. A lastError, or a list of errors, often is not. */
    bool is_present = word_is_among(text_of(field->key), "errMsg error errorMessage failureMessage failureReason");
    if (!is_present && !name_ends_with(field->key, "error errors"))
        return false;

    json_object *error = field->value;
    array_each(item, field->value)
        error = item;
    const char *message = object_get_string(error, "message", object_get_string(error, "", ""));
    struct signal signal = { is_present ? MIN(field->scope, SCOPE_PART) : SCOPE_HINT, 0,
                             verdict_new(READY_FAILED, TROUBLE_NONE, "Error", "%s", message) };
    if (*message && !word_is_among(text_of(message), "nil none null ok"))
        reader_add(reader, field->path, signal, false);
    return true;
}

static bool try_phase(struct reader *reader, const struct field *field)
{
    const char *phase = object_get_string(field->value, "", NULL);
    if (!phase || !name_ends_with(field->key, "compliant condition health phase state status " WORDS_OF_HINTS))
        return false;
    enum tone tone = reader_is_still_running(reader, phase) ? TONE_BUSY : tone_of_code(phase);
    if (tone == TONE_NONE)
        return true;

    enum ready_status status = tone == TONE_BAD ? READY_FAILED : tone == TONE_GOOD ? READY_CURRENT : READY_IN_PROGRESS;
    struct signal signal = { field->scope, 0, verdict_new(status, TROUBLE_NONE, phase, "%s is %s", field->key, phase) };
    if (status != READY_CURRENT)
        verdict_add_detail(&signal.verdict,
                           object_get_string(field->holder, "message", object_get_string(field->holder, "reason", "")));
    bool is_own = field->scope == SCOPE_WHOLE && word_is_among(text_of(field->key), "phase state status");
    /* What has ended will not update the conditions of the steps that it skipped. */
    if (is_own && word_is_among(text_of(phase), "Available Completed Healthy Ready Succeeded"))
        signal.scope = SCOPE_SUMMARY;
    if (name_ends_with(field->key, WORDS_OF_HINTS))
        signal.scope = SCOPE_HINT;
    reader_add(reader, field->path, signal, is_own && word_is_among(text_of(phase), "Failed Ready Succeeded"));
    return true;
}

/* status.observedGeneration under another name. */
static bool try_generation(struct reader *reader, const struct field *field)
{
    static const char names[] = "lastEvaluatedGeneration lastObservedGeneration lastReconciledGeneration "
                                "observed_generation processedGeneration reconciledGeneration";
    if (field->scope != SCOPE_WHOLE || !word_is_among(text_of(field->key), names))
        return false;
    int64_t observed = object_get_int(field->value, "", 0);
    if (observed > 0 && observed < object_get_int(reader->object, "metadata.generation", 0))
        reader_add(reader, field->path, (struct signal){ SCOPE_READY, 0, status_unobserved() }, false);
    return true;
}

static void read_map(struct reader *reader, json_object *map, const char *path, enum signal_scope scope, int depth)
{
    if (!object_is_map(map) || depth > MAX_NESTING)
        return;
    json_object_object_foreach(map, key, value) {
        struct field field = { map, key, arena_printf(reader->arena, "%s.%s", path, key), value, scope };
        if (name_mentions(key, "desired expected history next previous spec target") ||
            reader_try_conditions(reader, &field) || try_flag(reader, &field) || try_error(reader, &field) ||
            try_generation(reader, &field) || reader_try_count(reader, &field) || try_phase(reader, &field))
            continue;
        enum signal_scope inner = name_starts_with(key, "last") ? SCOPE_HINT : MIN(scope, SCOPE_PART);
        read_map(reader, value, field.path, inner, depth + 1);
        for (size_t i = 0; i < array_length(value); i++)
            read_map(reader, json_object_array_get_idx(value, i), arena_printf(reader->arena, "%s[%zu]", field.path, i),
                     inner, depth + 1);
    }
}

/* A kind that runs to an end is waited for as a Job is. */
static bool must_finish(const struct ready_input *input)
{
    const char *kind = object_kind(input->object);
    return !input->started_jobs && !name_mentions(kind, "cron periodic scheduled session stream streaming") &&
           name_ends_with(kind, "backup build job migration restore run snapshot task workflow");
}

struct signals signals_read(struct arena *arena, const struct ready_input *input)
{
    struct reader reader = { arena, input->object, must_finish(input) };
    json_object *status = object_get(input->object, "status");

    /* A few kinds have a phase in place of the whole status. */
    if (!try_phase(&reader, &(struct field){ input->object, "status", "status", status, SCOPE_WHOLE }))
        read_map(&reader, status, "status", SCOPE_WHOLE, 0);

    /* A controller that has made room for its verdict, and left it empty, means to give one. */
    static const char *const rooms[] = { "status.conditions", "status.phase", "status.state", "status.status" };
    for (size_t i = 0; i < ARRAY_LENGTH(rooms) && reader.signals.count == 0; i++) {
        json_object *room = object_get(input->object, rooms[i]);
        if (object_is_array(room) ? array_length(room) == 0 : !*object_get_string(room, "", "absent"))
            reader_add(&reader, rooms[i], (struct signal){ SCOPE_PART, 0, status_unreported() }, false);
    }
    return reader.signals;
}
