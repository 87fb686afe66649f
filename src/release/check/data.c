/* Marks the steps that destroy data, with what would be lost. */
#include "release/check/checker.h"

#include "release/objects/hook.h"
#include "release/objects/locate.h"

#define MOST_COUNTED 500

static const struct kube_type claims = { "v1", "PersistentVolumeClaim", "persistentvolumeclaims", true };

/* -1 if they may not be listed. */
static int64_t count_objects(const struct checker *checker, const struct kube_type *type, const char *namespace)
{
    cleanup_object json_object *list = NULL;
    struct kube_request request = { KUBE_LIST, { type, namespace }, .limit = MOST_COUNTED, .metadata_only = true };
    if (kube_call(&list, checker->cluster->client, &request, NULL) < 0)
        return -1;
    return (int64_t)array_length(object_get(list, "items")) + object_get_int(list, "metadata.remainingItemCount", 0);
}

static const char *describe_claim(struct arena *arena, json_object *claim)
{
    const char *volume = object_get_string(claim, "spec.volumeName", "");
    const char *size = object_get_string(claim, "status.capacity.storage",
                                         object_get_string(claim, "spec.resources.requests.storage", "unknown size"));
    return *volume ? arena_printf(arena, "a claim of %s, bound to the volume %s", size, volume)
                   : arena_printf(arena, "a claim of %s, not yet bound", size);
}

static const char *describe_volume(struct arena *arena, json_object *volume)
{
    const char *claim = object_get_string(volume, "spec.claimRef.name", NULL);
    return arena_printf(arena, "a volume of %s with the reclaim policy %s%s%s",
                        object_get_string(volume, "spec.capacity.storage", "unknown size"),
                        object_get_string(volume, "spec.persistentVolumeReclaimPolicy", "Retain"),
                        claim ? ", bound to the claim " : "", claim ? claim : "");
}

static const char *describe_namespace(const struct checker *checker, const char *name)
{
    const struct kube_type *types[] = { &claims, &kube_pods, &kube_secrets, &kube_config_maps };
    struct strings parts = { 0 };
    for (size_t i = 0; i < ARRAY_LENGTH(types); i++) {
        int64_t count = count_objects(checker, types[i], name);
        if (count > 0)
            vector_push(
                checker->arena, &parts,
                arena_printf(checker->arena, "%zu %s%s", (size_t)count, types[i]->kind, plural_ending((size_t)count)));
    }
    return arena_printf(checker->arena, "all that is in the namespace%s%s", parts.count ? ", among it " : "",
                        strings_join(checker->arena, &parts, ", "));
}

/* NULL if it is known to have none. */
static const char *describe_instances(const struct checker *checker, json_object *definition)
{
    const char *kind = object_get_string(definition, "spec.names.kind", "");
    const struct kube_type *type;
    int64_t count = -1;
    if (kube_discovery_find_preferred(&type, cluster_discovery(checker->cluster),
                                      object_text(object_get(definition, "spec.group")), kind, NULL) == 0)
        count = count_objects(checker, type, NULL);
    if (count < 0)
        return arena_printf(checker->arena, "every %s in the cluster, which could not be counted", kind);
    return count
               ? arena_printf(checker->arena, "%zu instance%s of %s", (size_t)count, plural_ending((size_t)count), kind)
               : NULL;
}

static const char *describe(const struct checker *checker, const struct step *step)
{
    json_object *live = step->resource->live;
    if (object_is_being_deleted(live))
        return NULL;
    if (object_is(live, "", "PersistentVolumeClaim"))
        return describe_claim(checker->arena, live);
    if (object_is(live, "", "PersistentVolume"))
        return describe_volume(checker->arena, live);
    if (object_is(live, "", "Namespace"))
        return describe_namespace(checker, object_name(live));
    if (resource_is_definition(step->resource))
        return describe_instances(checker, live);
    bool is_orphaned = step->action == ACTION_DELETE && string_equal(step->removal.propagation, "Orphan");
    return takes_claims_with_it(live) && !is_orphaned
               ? "the claims of its pods, by its persistentVolumeClaimRetentionPolicy"
               : NULL;
}

/* A hook that is applied over an object which was there before, and is then deleted by its policy. A Namespace is
 * deleted only by the run that created it. */
static bool discards_old_data(const struct checker *checker, const struct step *step)
{
    json_object *live = step_discards(step) ? step->resource->live : NULL;
    return live && !object_is(live, "", "Namespace") && !object_annotation(live, RESOURCE_POLICY) &&
           !hook_has_stamp(live, step->hook.stamp) && step_clearing(checker->plan, step, live, NULL) == CLEARING_NONE;
}

/* NULL unless the step takes pods from a StatefulSet, and their claims go with them. */
static const char *describe_scaling(const struct checker *checker, const struct step *step)
{
    if (step->action != ACTION_APPLY || step->apply.autoscaled || !step_changes(checker, step))
        return NULL;
    json_object *wanted = step->resource->object, *live = step->resource->live;
    int64_t present = object_get_int(live, "spec.replicas", 0);
    int64_t going = present - object_get_int(wanted, "spec.replicas", present);
    const char *policy = object_get_string(wanted, "spec.persistentVolumeClaimRetentionPolicy.whenScaled", "");
    if (going <= 0 || !object_is(live, "apps", "StatefulSet") || !string_equal(policy, "Delete") ||
        !array_length(object_get(live, "spec.volumeClaimTemplates")))
        return NULL;
    return arena_printf(checker->arena, "the claims of %zu pod%s, by its persistentVolumeClaimRetentionPolicy",
                        (size_t)going, plural_ending((size_t)going));
}

void check_data(struct checker *checker)
{
    vector_each(each, &checker->plan->steps) {
        const struct step *step = *each;
        bool deletes = step_deletes(checker, step) || discards_old_data(checker, step);
        const char *lost = deletes ? describe(checker, step) : describe_scaling(checker, step);
        finding_of(checker, step)->destroys = lost;
        if (lost && checker->plan->options->protect_data)
            checker_find(checker, step, CHECK_REFUSED, "%s destroys data: %s; %s, or leave out --protect-data",
                         deletes ? "deleting it" : "scaling it down", lost,
                         deletes ? "annotate it with " RESOURCE_POLICY "=keep" : "set whenScaled to Retain");
    }
}
