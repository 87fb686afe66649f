#include "ready/signal.h"

#include "ready/status.h"
#include "ready/vocabulary.h"

#include <inttypes.h>

#define MAX_SIGNALS 200

struct reader {
    struct arena *arena;
    json_object *object;
    struct signals signals;
};

static void add_signal(struct reader *reader, enum signal_scope scope, int64_t since, struct ready_verdict verdict)
{
    if (reader->signals.count < MAX_SIGNALS)
        vector_push(reader->arena, &reader->signals, (struct signal){ scope, since, verdict });
}

/* Something that should hold does not. Whether that is a failure or just early, only its reason and message tell. */
static enum ready_status status_of_lack(const char *reason, const char *message)
{
    enum tone tone = tone_of_name(reason);
    if (tone != TONE_BAD && tone != TONE_BUSY)
        tone = tone_of_sentence(message);
    return tone == TONE_BAD ? READY_FAILED : READY_IN_PROGRESS;
}

/* False if the condition says nothing of readiness, as Degraded=False and Paused=True do not. */
static bool judge_condition(enum ready_status *out, json_object *condition)
{
    const char *state = condition_status(condition), *reason = condition_reason(condition);
    bool holds = string_equal(state, "True") || !*state, is_false = string_equal(state, "False");
    enum ready_status lack = status_of_lack(reason, condition_message(condition));

    switch (tone_of_name(condition_type(condition))) {
    case TONE_GOOD:
        *out = holds ? READY_CURRENT : is_false ? lack : READY_IN_PROGRESS;
        return holds || !name_mentions(reason, "disabled skipped required needed applicable");
    case TONE_LACKING:
        *out = lack;
        return holds;
    case TONE_BUSY:
        /* As on a Deployment, Progressing may stay True after a success, and turn False on a failure. */
        *out = holds ? READY_IN_PROGRESS : READY_FAILED;
        return holds ? tone_of_name(reason) != TONE_GOOD : is_false && tone_of_name(reason) == TONE_BAD;
    case TONE_BAD:
        *out = READY_FAILED;
        return holds;
    default:
        return false;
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
        scope = MIN(scope, widest);
        if (status_is_stale(reader->object, condition)) {
            if (tone_of_name(condition_type(condition)) == TONE_GOOD)
                add_signal(reader, scope, 0, status_unobserved());
        } else if (judge_condition(&status, condition)) {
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
    enum tone tone = tone_of_name(phase);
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

/* Such as phase, currentState and healthStatus, but not desiredState or lastPhase. */
static bool names_phase(const char *key)
{
    return name_mentions(key, "phase state status health") &&
           !name_mentions(key, "desired target last previous message reason description time url");
}

static void read_field(struct reader *reader, json_object *holder, const char *key, enum signal_scope scope)
{
    json_object *field = object_member(holder, key);
    const char *text = object_get_string(field, "", "");

    if (json_object_is_type(field, json_type_boolean)) {
        bool holds = json_object_get_boolean(field);
        if (word_is_among(text_of(key), "ready readyToUse healthy available synced valid"))
            add_signal(reader, holds ? scope : SCOPE_DETAIL, 0,
                       verdict_new(holds ? READY_CURRENT : READY_IN_PROGRESS, TROUBLE_NONE,
                                   holds ? "Ready" : "NotReady", "%s is %s", key, holds ? "true" : "false"));
    } else if (word_is_among(text_of(key), "error errorMessage failureMessage failureReason")) {
        const char *message = object_get_string(field, "message", text);
        if (*message)
            add_signal(reader, SCOPE_DETAIL, 0, verdict_new(READY_FAILED, TROUBLE_NONE, "Error", "%s", message));
    } else if (names_phase(key)) {
        read_phase(reader, holder, key, scope);
    }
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

static void read_fields(struct reader *reader, json_object *holder, enum signal_scope scope)
{
    if (!json_object_is_type(holder, json_type_object))
        return;
    json_object_object_foreach(holder, key, field) {
        read_field(reader, holder, key, scope);
        /* Some operators wrap their phase in a map, or keep one for each controller. */
        if (scope == SCOPE_SUMMARY && names_phase(key))
            read_fields(reader, field, SCOPE_DETAIL);
    }
}

struct signals signals_read(struct arena *arena, json_object *object)
{
    struct reader reader = { arena, object };
    json_object *status = object_get_map(object, "status");

    read_conditions(&reader, object_get(status, "conditions"), SCOPE_READY);
    /* The Gateway API's way, which policies of many makers follow: conditions for each thing attached to. */
    static const char *const attachments[] = { "parents", "ancestors", "listeners" };
    for (size_t i = 0; i < ARRAY_LENGTH(attachments); i++)
        array_each(attachment, object_get(status, attachments[i]))
            read_conditions(&reader, object_get(attachment, "conditions"), SCOPE_DETAIL);
    read_fields(&reader, status, SCOPE_SUMMARY);
    read_replicas(&reader, status);
    return reader.signals;
}
