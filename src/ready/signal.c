#include "ready/signal.h"

#include "ready/status.h"
#include "ready/vocabulary.h"

#include <inttypes.h>

/* How far below the status its parts are read. */
#define MAX_NESTING 2

struct reader {
    struct arena *arena;
    json_object *object;
    bool must_finish; /* so that Running is not yet ready */
    struct signals signals;
};

static void add_signal(struct reader *reader, struct signal signal)
{
    vector_push(reader->arena, &reader->signals, signal);
    if (signal.scope >= SCOPE_WHOLE && signal.verdict.status == READY_CURRENT)
        reader->signals.latest_success = MAX(reader->signals.latest_success, signal.since);
}

static bool is_still_running(const struct reader *reader, const char *state)
{
    return reader->must_finish && tone_of_name(state) == TONE_GOOD && name_mentions(state, "running");
}

/* Something that should hold does not. Whether that is a failure or just early, only its reason and message tell. */
static enum tone tone_of_excuse(const char *reason, const char *message)
{
    enum tone tone = tone_of_name(reason);
    if (name_starts_with(message, "error failed"))
        return TONE_BAD;
    return tone >= TONE_BUSY ? tone : tone_of_sentence(message);
}

static enum ready_status status_of_lack(json_object *condition)
{
    const char *message = condition_message(condition);
    enum tone tone = tone_of_excuse(condition_reason(condition), message);
    /* These tell how an attempt ended, so being False is a failure even in words that we do not know. */
    bool is_outcome = word_is_among(text_of(condition_type(condition)), "Synced Valid Accepted Admitted Compliant");
    return tone == TONE_BAD || (is_outcome && *message && tone != TONE_BUSY) ? READY_FAILED : READY_IN_PROGRESS;
}

/* A condition that holds may still be bad news, as Complete is with the reason JobFailed. */
static enum ready_status status_of_attainment(json_object *condition)
{
    const char *type = condition_type(condition), *reason = condition_reason(condition);
    if (name_mentions(type, "complete completed finished done") && tone_of_name(reason) == TONE_BAD)
        return READY_FAILED;
    /* Operators made with Ansible say Running of their own playbook, with the reason Successful once it has ended. */
    if (string_equal(type, "Running") && string_equal(reason, "Running") &&
        name_mentions(condition_message(condition), "reconciling reconciliation"))
        return READY_IN_PROGRESS;
    return READY_CURRENT;
}

/* As on a Deployment, Progressing may stay True after a success, and turn False on a failure. */
static bool judge_activity(enum ready_status *out, const struct reader *reader, json_object *condition)
{
    const char *state = condition_status(condition), *reason = condition_reason(condition);
    *out = string_equal(state, "False") ? READY_FAILED : READY_IN_PROGRESS;
    if (string_equal(state, "False"))
        return tone_of_name(reason) == TONE_BAD;
    if (string_equal(state, "Unknown"))
        return tone_of_excuse(reason, condition_message(condition)) == TONE_BUSY;
    enum tone tone = tone_of_name(reason);
    if (tone == TONE_NONE)
        tone = tone_of_sentence(condition_message(condition));
    return tone != TONE_GOOD || is_still_running(reader, reason);
}

/* A type that merely ends in "ing" is as likely to be a steady state, such as ContinuousArchiving. */
static enum tone tone_of_type(const struct reader *reader, const char *type)
{
    return is_still_running(reader, type) ? TONE_BUSY : tone_of_sentence(type);
}

/* False if the condition says nothing of readiness, as Degraded=False and Paused=True do not. */
static bool judge_condition(enum ready_status *out, const struct reader *reader, json_object *condition)
{
    const char *state = condition_status(condition), *reason = condition_reason(condition);
    bool holds = string_equal(state, "True") || !*state;

    *out = status_of_lack(condition);
    if (string_equal(state, "Unknown") && tone_of_name(reason) != TONE_BAD)
        *out = READY_IN_PROGRESS;

    switch (tone_of_type(reader, condition_type(condition))) {
    case TONE_GOOD:
        if (holds)
            *out = status_of_attainment(condition);
        return holds || string_equal(condition_type(condition), "Ready") ||
               !name_mentions(reason, "disabled skipped required needed applicable");
    case TONE_LACKING:
        return holds;
    case TONE_BUSY:
        return judge_activity(out, reader, condition);
    case TONE_BAD:
        *out = READY_FAILED;
        return holds && tone_of_name(reason) != TONE_GOOD;
    default:
        /* Which way round an unfamiliar condition is meant shows in its reason. */
        return !holds && tone_of_sentence(reason) >= TONE_BUSY;
    }
}

static enum signal_scope scope_of_condition(json_object *condition)
{
    struct text type = text_of(condition_type(condition));
    /* To some operators, Ready says only that their last pass had no error. */
    if (word_is_among(type, "Ready"))
        return name_mentions(condition_reason(condition), "reconcile reconciliation") ? SCOPE_WHOLE : SCOPE_READY;
    if (word_is_among(type, "Available Healthy Succeeded"))
        return SCOPE_AVAILABLE;
    static const char of_the_whole[] = "Successful Success Complete Completed Running Reconciled Deployed Programmed "
                                       "Established NotReady Failed Failure Error Degraded Invalid Progressing Pending";
    return word_is_among(type, of_the_whole) ? SCOPE_WHOLE : SCOPE_DETAIL;
}

static void read_condition(struct reader *reader, json_object *condition, bool is_nested)
{
    const char *type = condition_type(condition);
    struct signal signal = { .scope = is_nested ? SCOPE_DETAIL : scope_of_condition(condition) };
    enum ready_status status;

    if (status_is_stale(reader->object, condition)) {
        signal.verdict = status_unobserved();
        if (tone_of_type(reader, type) == TONE_GOOD)
            add_signal(reader, signal);
    } else if (judge_condition(&status, reader, condition)) {
        signal.verdict = condition_verdict(status, TROUBLE_NONE, condition);
        signal.is_activity = !is_nested && status == READY_IN_PROGRESS && tone_of_type(reader, type) == TONE_BUSY;
        /* Progressing is kept up to date, however long ago it last turned True. */
        signal.since =
            is_nested || string_equal(type, "Progressing") ? 0 : status_time(condition, "lastTransitionTime");
        add_signal(reader, signal);
    }
}

/* What stands beside a phase to explain it. */
static const char *explanation(json_object *holder)
{
    static const char *const fields[] = { "message", "reason", "errorMessage", "error", "description" };
    const char *text = "";
    for (size_t i = 0; i < ARRAY_LENGTH(fields) && !*text; i++)
        text = object_get_string(holder, fields[i], "");
    return text;
}

static void read_phase(struct reader *reader, json_object *holder, const char *key, enum signal_scope scope)
{
    const char *phase = object_get_string(object_member(holder, key), "", "");
    enum tone tone = is_still_running(reader, phase) ? TONE_BUSY : tone_of_name(phase);
    if (tone == TONE_NONE)
        return;

    bool has_failed = tone == TONE_BAD || (tone == TONE_LACKING && tone_of_sentence(explanation(holder)) == TONE_BAD);
    enum ready_status status = has_failed ? READY_FAILED : tone == TONE_GOOD ? READY_CURRENT : READY_IN_PROGRESS;
    struct signal signal = { scope, .verdict = verdict_new(status, TROUBLE_NONE, phase, "%s is %s", key, phase) };
    if (status != READY_CURRENT)
        verdict_add_detail(&signal.verdict, explanation(holder));
    add_signal(reader, signal);
}

static void read_flag(struct reader *reader, const char *key, bool holds, enum signal_scope scope)
{
    if (word_is_among(text_of(key), "ready readyToUse healthy available synced valid"))
        add_signal(reader,
                   (struct signal){ scope, .verdict = holds ? verdict_current("Ready", "%s is true", key)
                                                            : verdict_waiting("NotReady", "%s is false", key) });
}

static void read_error(struct reader *reader, json_object *field)
{
    const char *message = object_get_string(field, "message", object_get_string(field, "", ""));
    if (*message)
        add_signal(reader,
                   (struct signal){ .verdict = verdict_new(READY_FAILED, TROUBLE_NONE, "Error", "%s", message) });
}

/* A resource that wraps a workload usually repeats its counts. */
static void read_counts(struct reader *reader)
{
    static const struct {
        const char *have, *need;
    } counts[] = {
        { "status.readyReplicas", "spec.replicas" },
        { "status.readyReplicas", "status.replicas" },
        { "status.availableReplicas", "spec.replicas" },
        { "status.availableReplicas", "status.replicas" },
        { "status.updatedReplicas", "status.replicas" },
        { "status.readyInstances", "spec.instances" },
        { "status.numberReady", "status.desiredNumberScheduled" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(counts); i++) {
        int64_t have = object_get_int(reader->object, counts[i].have, -1);
        int64_t need = object_get_int(reader->object, counts[i].need, -1);
        if (have < 0 || need < 0)
            continue;
        struct ready_verdict verdict = verdict_new(have < need ? READY_IN_PROGRESS : READY_CURRENT, TROUBLE_NONE,
                                                   have < need ? "LessReady" : "Ready", "%s is %" PRId64 " of %" PRId64,
                                                   counts[i].have + strlen("status."), have, need);
        add_signal(reader, (struct signal){ .verdict = verdict });
    }
}

static void read_map(struct reader *reader, json_object *map, int depth);

static void read_field(struct reader *reader, json_object *holder, const char *key, json_object *field, int depth)
{
    enum signal_scope scope = depth == 0 ? SCOPE_WHOLE : SCOPE_DETAIL;

    if (string_equal(key, "conditions")) {
        array_each(condition, field)
            read_condition(reader, condition, depth > 0);
    } else if (json_object_is_type(field, json_type_boolean)) {
        read_flag(reader, key, json_object_get_boolean(field), scope);
    } else if (word_is_among(text_of(key), "error errorMessage errMsg failureMessage failureReason")) {
        read_error(reader, field);
    } else if (json_object_is_type(field, json_type_string)) {
        if (name_ends_with(key, "phase state status health compliant"))
            read_phase(reader, holder, key, scope);
    } else if (depth < MAX_NESTING) {
        read_map(reader, field, depth + 1);
        array_each(item, field)
            read_map(reader, item, depth + 1);
    }
}

static void read_map(struct reader *reader, json_object *map, int depth)
{
    if (!object_is_map(map))
        return;
    json_object_object_foreach(map, key, field) {
        if (!name_mentions(key, "desired target previous history spec"))
            read_field(reader, map, key, field, depth);
    }
}

/* A controller that has made room for its verdict, and left it empty, means to give one. */
static bool has_blank_verdict(json_object *status)
{
    static const char *const fields[] = { "phase", "state" };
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
    json_object *status = object_get_map(input->object, "status");

    read_map(&reader, status, 0);
    read_counts(&reader);
    if (reader.signals.count == 0 && has_blank_verdict(status))
        add_signal(&reader, (struct signal){ .verdict = status_unreported() });
    return reader.signals;
}
