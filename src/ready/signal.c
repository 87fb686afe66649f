#include "ready/signal.h"

#include "ready/status.h"
#include "ready/vocabulary.h"

#include <inttypes.h>

#define MAX_SIGNALS 200
/* How far below the status its parts are read. */
#define MAX_NESTING 2

struct reader {
    struct arena *arena;
    json_object *object;
    bool runs_to_an_end; /* so that Running is not yet ready */
    struct signals signals;
};

static void add_signal(struct reader *reader, enum signal_scope scope, int64_t since, struct ready_verdict verdict)
{
    if (reader->signals.count < MAX_SIGNALS)
        vector_push(reader->arena, &reader->signals, (struct signal){ scope, since, verdict });
}

static enum tone tone_of_state(const struct reader *reader, const char *state)
{
    enum tone tone = tone_of_name(state);
    return tone == TONE_GOOD && reader->runs_to_an_end && name_mentions(state, "running active") ? TONE_BUSY : tone;
}

/* Something that should hold does not. Whether that is a failure or just early, only its reason and message tell. */
static enum ready_status status_of_lack(const char *reason, const char *message)
{
    enum tone tone = tone_of_name(reason);
    if (tone != TONE_BAD && tone != TONE_BUSY)
        tone = tone_of_sentence(message);
    return tone == TONE_BAD ? READY_FAILED : READY_IN_PROGRESS;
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

/* False if the condition says nothing of readiness, as Degraded=False and Paused=True do not. */
static bool judge_condition(enum ready_status *out, const struct reader *reader, json_object *condition)
{
    const char *state = condition_status(condition), *reason = condition_reason(condition);
    bool holds = string_equal(state, "True") || !*state, is_false = string_equal(state, "False");
    enum ready_status lack = status_of_lack(reason, condition_message(condition));

    switch (tone_of_state(reader, condition_type(condition))) {
    case TONE_GOOD:
        *out = holds ? status_of_attainment(condition) : is_false ? lack : READY_IN_PROGRESS;
        return holds || !name_mentions(reason, "disabled skipped required needed applicable");
    case TONE_LACKING:
        *out = lack;
        return holds;
    case TONE_BUSY:
        /* As on a Deployment, Progressing may stay True after a success, and turn False on a failure. */
        *out = holds ? READY_IN_PROGRESS : READY_FAILED;
        return holds ? tone_of_state(reader, reason) != TONE_GOOD : is_false && tone_of_name(reason) == TONE_BAD;
    case TONE_BAD:
        *out = READY_FAILED;
        return holds;
    default:
        /* Which way round an unfamiliar condition is meant shows in its reason. */
        *out = is_false ? lack : READY_IN_PROGRESS;
        return !holds && tone_of_name(reason) >= TONE_BUSY;
    }
}

static enum signal_scope scope_of_condition(const char *type)
{
    if (text_equal_ignoring_case(text_of(type), TEXT("Ready")))
        return SCOPE_READY;
    static const char summaries[] =
        "Available Healthy Succeeded Successful Success Complete Completed Running Reconciled Deployed Programmed "
        "Established NotReady Failed Failure Error Degraded Invalid Progressing Reconciling Pending";
    return word_is_among(text_of(type), summaries) ? SCOPE_SUMMARY : SCOPE_DETAIL;
}

static void read_conditions(struct reader *reader, json_object *conditions, enum signal_scope widest)
{
    array_each(condition, conditions) {
        enum signal_scope scope = scope_of_condition(condition_type(condition));
        enum ready_status status;
        scope = widest == SCOPE_SUMMARY ? scope : widest;
        if (status_is_stale(reader->object, condition)) {
            if (tone_of_name(condition_type(condition)) == TONE_GOOD)
                add_signal(reader, scope, 0, status_unobserved());
        } else if (judge_condition(&status, reader, condition)) {
            add_signal(reader, scope, status_time(condition, "lastTransitionTime"),
                       condition_verdict(status, TROUBLE_NONE, condition));
        }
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
    enum tone tone = tone_of_state(reader, phase);
    if (tone == TONE_NONE)
        return;

    enum ready_status status = tone == TONE_GOOD   ? READY_CURRENT
                               : tone == TONE_BAD  ? READY_FAILED
                               : tone == TONE_BUSY ? READY_IN_PROGRESS
                                                   : status_of_lack("", explanation(holder));
    struct ready_verdict verdict = verdict_new(status, TROUBLE_NONE, phase, "%s is %s", key, phase);
    if (status != READY_CURRENT)
        verdict_add_detail(&verdict, explanation(holder));
    add_signal(reader, scope, 0, verdict);
}

static void read_flag(struct reader *reader, const char *key, bool holds, enum signal_scope scope)
{
    if (!word_is_among(text_of(key), "ready readyToUse healthy available synced valid"))
        return;
    if (holds)
        add_signal(reader, scope, 0, verdict_current("Ready", "%s is true", key));
    else
        add_signal(reader, scope, 0, verdict_waiting("NotReady", "%s is false", key));
}

/* A resource that wraps a workload usually repeats its counts. */
static void read_replicas(struct reader *reader, json_object *status)
{
    static const char *const counts[] = { "readyReplicas", "availableReplicas", "updatedReplicas" };
    json_object *wanted_field = object_get(reader->object, "spec.replicas");
    int64_t wanted = status_count(wanted_field ? wanted_field : object_get(status, "replicas"), "", 0);

    for (size_t i = 0; i < ARRAY_LENGTH(counts); i++) {
        int64_t have = status_count(status, counts[i], wanted);
        if (object_get(status, counts[i]))
            add_signal(reader, SCOPE_DETAIL, 0,
                       verdict_new(have < wanted ? READY_IN_PROGRESS : READY_CURRENT, TROUBLE_NONE,
                                   have < wanted ? "LessReady" : "Ready", "%s is %" PRId64 " of %" PRId64, counts[i],
                                   have, wanted));
    }
}

static void read_map(struct reader *reader, json_object *map, int depth);

static void read_field(struct reader *reader, json_object *holder, const char *key, int depth)
{
    json_object *field = object_member(holder, key);
    enum signal_scope scope = depth == 0 ? SCOPE_SUMMARY : SCOPE_PART;

    if (string_equal(key, "conditions")) {
        read_conditions(reader, field, scope);
    } else if (name_mentions(key, "desired target previous history spec")) {
        return;
    } else if (json_object_is_type(field, json_type_boolean)) {
        read_flag(reader, key, json_object_get_boolean(field), scope);
    } else if (word_is_among(text_of(key), "error errorMessage failureMessage failureReason")) {
        const char *message = object_get_string(field, "message", object_get_string(field, "", ""));
        if (*message)
            add_signal(reader, MIN(scope, SCOPE_DETAIL), 0,
                       verdict_new(READY_FAILED, TROUBLE_NONE, "Error", "%s", message));
    } else if (json_object_is_type(field, json_type_string)) {
        if (name_mentions(key, "phase state status health compliant") &&
            !name_mentions(key, "message reason description time url"))
            read_phase(reader, holder, key, scope);
    } else if (depth < MAX_NESTING) {
        read_map(reader, field, depth + 1);
        array_each(item, field)
            read_map(reader, item, depth + 1);
    }
}

static void read_map(struct reader *reader, json_object *map, int depth)
{
    if (!json_object_is_type(map, json_type_object))
        return;
    for (struct lh_entry *entry = lh_table_head(json_object_get_object(map)); entry; entry = lh_entry_next(entry))
        read_field(reader, map, lh_entry_k(entry), depth);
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

static bool runs_to_an_end(const char *kind)
{
    return name_ends_with(kind, "job run task backup restore snapshot migration workflow evaluation analysis build");
}

struct signals signals_read(struct arena *arena, json_object *object)
{
    struct reader reader = { arena, object, runs_to_an_end(object_kind(object)) };
    json_object *status = object_get_map(object, "status");

    read_replicas(&reader, status);
    read_map(&reader, status, 0);
    if (reader.signals.count == 0 && has_blank_verdict(status))
        add_signal(&reader, SCOPE_PART, 0, verdict_waiting("NoStatus", "its controller has not reported on it yet"));
    return reader.signals;
}
