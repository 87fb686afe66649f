#include "ready/status.h"

#include "base/clock.h"

bool status_is_stale(json_object *object, json_object *part)
{
    int64_t generation = object_get_int(object, "metadata.generation", 0);
    if (generation == 0)
        return false;

    /* Some operators keep a string here, and that may be a hash which happens to be all digits. */
    int64_t observed = 0;
    if (text_to_integer(&observed, text_of(object_get_string(part, "observedGeneration", NULL))))
        return observed < generation;

    observed = object_get_int(part, "observedGeneration", generation);
    bool is_condition = part != object_get(object, "status");
    /* In a condition, 0 is what an operator that never fills in the field leaves there. */
    return is_condition ? observed != 0 && observed < generation : observed != generation;
}

bool status_is_behind(json_object *object)
{
    int64_t generation = object_get_int(object, "metadata.generation", 0);
    return status_is_stale(object, object_get(object, "status")) &&
           object_get_int(object_condition(object, "Ready"), "observedGeneration", 0) != generation &&
           object_get_int(object_condition(object, "Stalled"), "observedGeneration", 0) != generation;
}

bool status_is_observed(json_object *object)
{
    return !object_get(object, "metadata.generation") || object_get(object, "status.observedGeneration");
}

struct ready_verdict status_unobserved(void)
{
    return verdict_by(
        "status.observedGeneration",
        verdict_waiting("LatestGenerationNotObserved", "its controller has not yet seen the latest change"));
}

struct ready_verdict status_unreported(void)
{
    return verdict_waiting("NoStatus", "its controller has not reported on it yet");
}

struct ready_verdict status_paused(const char *field)
{
    return verdict_by(field, verdict_current("Paused", "paused"));
}

int64_t status_count(json_object *object, const char *path, int64_t fallback)
{
    int64_t count = object_get_int(object, path, fallback);
    return MAX(0, MIN(count, INT32_MAX));
}

int64_t status_time(json_object *object, const char *path)
{
    struct timestamp time = { 0 };
    return timestamp_parse(&time, text_of(object_get_string(object, path, ""))) ? time.seconds : 0;
}

const char *status_truth(json_object *field)
{
    if (object_get_bool(field, "", false) || text_equal_ignoring_case(object_text(field), TEXT("true")))
        return "True";
    if (!object_get_bool(field, "", true) || text_equal_ignoring_case(object_text(field), TEXT("false")))
        return "False";
    return NULL;
}

json_object *condition_find(json_object *object, const char *type)
{
    json_object *condition = object_condition(object, type);
    return condition && !status_is_stale(object, condition) ? condition : NULL;
}

json_object *condition_if_true(json_object *object, const char *type)
{
    json_object *condition = condition_find(object, type);
    return string_equal(condition_status(condition), "True") ? condition : NULL;
}

json_object *condition_if_false(json_object *object, const char *type)
{
    json_object *condition = condition_find(object, type);
    return string_equal(condition_status(condition), "False") ? condition : NULL;
}

const char *condition_status(json_object *condition)
{
    json_object *status = object_get(condition, "status");
    if (!status)
        status = object_get(condition, "state");
    const char *truth = status_truth(status);
    return truth ? truth : object_get_string(status, "", "");
}

const char *condition_type(json_object *condition)
{
    return object_get_string(condition, "type", "");
}

const char *condition_reason(json_object *condition)
{
    return object_get_string(condition, "reason", "");
}

const char *condition_message(json_object *condition)
{
    return object_get_string(condition, "message", "");
}

struct ready_verdict condition_verdict(enum ready_status status, enum ready_trouble trouble, json_object *condition)
{
    const char *reason = condition_reason(condition), *message = condition_message(condition);
    const char *state = condition_status(condition);
    struct ready_verdict verdict = verdict_new(status, trouble, reason, "%s", condition_type(condition));
    if (*state)
        verdict_add(&verdict, " is %s", state);
    verdict_add_detail(&verdict, *message ? message : reason);
    verdict_set_field(&verdict, "status.conditions[%s]", condition_type(condition));
    return verdict;
}
