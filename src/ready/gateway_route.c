/* The routes of the Gateway API, which have conditions for each parent that they attach to.
 * Checked against RouteParentStatus in the API's reference, and the implementer's guide of kubernetes-sigs/gateway-api.
 */
#include "ready/checkers.h"

#include "ready/status.h"

/* The status may spell out a default that the spec leaves out, or leave out the section of the parent. */
static bool is_same_parent(json_object *wanted, json_object *reported, json_object *route)
{
    const char *const fields[][2] = {
        { "group", "gateway.networking.k8s.io" },
        { "kind", "Gateway" },
        { "namespace", object_get_string(route, "metadata.namespace", object_get_string(reported, "namespace", "")) },
        { "name", "" },
        { "sectionName", object_get_string(wanted, "sectionName", "") },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(fields); i++)
        if (!string_equal(object_get_string(wanted, fields[i][0], fields[i][1]),
                          object_get_string(reported, fields[i][0], fields[i][1])))
            return false;
    int64_t port = object_get_int(wanted, "port", 0);
    return object_get_int(reported, "port", port) == port;
}

static void keep_worse(struct ready_verdict *worst, struct ready_verdict verdict)
{
    if (worst->status == READY_CURRENT || (verdict.status == READY_FAILED && worst->status != READY_FAILED))
        *worst = verdict;
}

/* Several controllers may report on one parent, and one that has given it up may leave its entry behind. */
static struct ready_verdict check_parent(json_object *route, json_object *wanted)
{
    struct ready_verdict worst = verdict_current("Accepted", "accepted");
    bool is_accepted = false;
    array_each(entry, object_get(route, "status.parents")) {
        if (!is_same_parent(wanted, object_get(entry, "parentRef"), route))
            continue;
        array_each(condition, object_get(entry, "conditions")) {
            const char *type = condition_type(condition), *state = condition_status(condition);
            bool is_required = string_equal(type, "Accepted") || string_equal(type, "ResolvedRefs");
            if (status_is_stale(route, condition) || (!is_required && !string_equal(type, "Programmed")))
                continue;
            if (string_equal(state, "True"))
                is_accepted |= string_equal(type, "Accepted");
            else if (is_required && string_equal(state, "False") &&
                     !string_equal(condition_reason(condition), "Pending"))
                keep_worse(&worst, condition_verdict(READY_FAILED, TROUBLE_STUCK, condition));
            else
                keep_worse(&worst, condition_verdict(READY_IN_PROGRESS, TROUBLE_NONE, condition));
        }
    }
    if (!is_accepted)
        keep_worse(&worst, status_unreported());

    struct ready_verdict named =
        verdict_new(worst.status, worst.trouble, worst.reason, "%s %s: %s",
                    object_get_string(wanted, "kind", "Gateway"), object_get_string(wanted, "name", ""), worst.message);
    named.is_cut |= worst.is_cut;
    return named;
}

struct ready_verdict check_route(const struct ready_input *input)
{
    json_object *parents = object_get(input->object, "spec.parentRefs");
    struct ready_verdict worst =
        verdict_current("Accepted", "%s", array_length(parents) ? "accepted by every parent" : "has no parent");
    array_each(parent, parents) {
        struct ready_verdict verdict = check_parent(input->object, parent);
        if (verdict.status != READY_CURRENT)
            keep_worse(&worst, verdict);
    }
    return worst;
}
