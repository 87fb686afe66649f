#include "release/plan/removal.h"

#include "release/objects/hook.h"
#include "release/objects/ownership.h"
#include "value/compare.h"

const char *removal_policy(enum removal_reason reason, const struct resource *resource, json_object *live)
{
    const char *policy = object_annotation(live, RESOURCE_POLICY);
    return policy || reason != REMOVAL_UNINSTALL ? policy : resource->policy;
}

static bool is_ours(const struct removal *removal, const struct revision *revision, json_object *live)
{
    enum owner owner = ownership_of(live, revision);
    if (removal->reason == REMOVAL_LEFTOVER)
        return owner == OWNER_NOBODY && hook_came_from(live, removal->resource->hook, removal->maker);
    /* An unmarked object that only a failed revision names may never have been ours. */
    return removal->reason == REMOVAL_RECREATE || owner == OWNER_THIS_RELEASE ||
           (owner == OWNER_NOBODY && removal->resource->was_applied);
}

enum fate removal_fate(const struct removal *removal, const struct revision *revision, removal_lookup *lookup,
                       void *context)
{
    const struct resource *resource = removal->resource;
    json_object *live = lookup ? lookup(resource, context) : resource->live;
    if (removal->reason == REMOVAL_LEFTOVER && live && !is_ours(removal, revision, live))
        return FATE_FOREIGN;
    if (removal_policy(removal->reason, resource, live))
        return FATE_KEPT;
    if (!live)
        return FATE_ABSENT;
    if (!is_ours(removal, revision, live))
        return FATE_FOREIGN;
    if (removal->claimant && ownership_was_adopted(live, removal->claimant))
        return FATE_ADOPTED;
    vector_each(each, &removal->contents) {
        json_object *inner = lookup ? lookup(*each, context) : (*each)->live;
        if (inner && removal_policy(removal->reason, *each, inner))
            return FATE_HOLDS_KEPT;
    }
    bool spares_data = removal->spares_data || removal->reason == REMOVAL_LEFTOVER;
    return spares_data && resource_holds_data(resource) ? FATE_HOLDS_DATA : FATE_DELETE;
}

const char *fate_name(enum fate fate)
{
    static const char *const names[] = {
        [FATE_DELETE] = "it is deleted",
        [FATE_ABSENT] = "it is gone",
        [FATE_KEPT] = ("it has " RESOURCE_POLICY),
        [FATE_HOLDS_KEPT] = ("it holds an object that has " RESOURCE_POLICY),
        [FATE_HOLDS_DATA] = "it may hold data",
        [FATE_FOREIGN] = "it is not this release's",
        [FATE_ADOPTED] = "it was there before the revision that failed",
    };
    return names[fate];
}

bool recreation_keeps_pods(const struct resource *resource)
{
    return object_is(resource->object, "apps", "StatefulSet") &&
           compare_equal(object_get(resource->object, "spec.selector"), object_get(resource->live, "spec.selector"));
}

bool takes_claims_with_it(json_object *live)
{
    return object_is(live, "apps", "StatefulSet") && array_length(object_get(live, "spec.volumeClaimTemplates")) &&
           string_equal(object_get_string(live, "spec.persistentVolumeClaimRetentionPolicy.whenDeleted", ""), "Delete");
}

const char *recreation_obstacle(const struct resource *resource)
{
    if (resource_holds_data(resource))
        return fate_name(FATE_HOLDS_DATA);
    if (resource->policy || object_annotation(resource->live, RESOURCE_POLICY))
        return fate_name(FATE_KEPT);
    return takes_claims_with_it(resource->live) && !recreation_keeps_pods(resource) ? "its claims would go with it"
                                                                                    : NULL;
}
