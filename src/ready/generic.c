/* The rule for custom resources that have no other. */
#include "ready/checkers.h"

#include "ready/status.h"
#include "ready/vocabulary.h"

bool check_lacks_status(json_object *object)
{
    return !object_get(object, "status");
}

bool check_describe(struct ready_verdict *out, json_object *object, enum ready_status status)
{
    json_object *ready = condition_find(object, "Ready");
    *out = condition_verdict(status, TROUBLE_NONE, ready);
    return ready != NULL;
}

struct ready_verdict check_generic(const struct ready_input *input)
{
    json_object *ready = condition_find(input->object, "Ready");
    if (ready && !string_equal(condition_status(ready), "True"))
        return condition_verdict(READY_IN_PROGRESS, TROUBLE_NONE, ready);
    return verdict_current("Exists", "exists");
}
