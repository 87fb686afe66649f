/* Decides what a refused dry run means for the real write, and says what can be done about it. */
#include "release/check/checker.h"

#include "chart/annotations.h"
#include "release/objects/hook.h"
#include "value/compare.h"

/* Of a StatefulSet or a claim, the server says which fields may change, and not which one did. */
static const char *name_the_field(const struct checker *checker, const struct refusal *refusal)
{
    static const char *const fixed[] = { "spec.selector",
                                         "spec.serviceName",
                                         "spec.podManagementPolicy",
                                         "spec.volumeClaimTemplates",
                                         "spec.revisionHistoryLimit",
                                         "spec.accessModes",
                                         "spec.storageClassName",
                                         "spec.volumeMode",
                                         "spec.volumeName",
                                         "spec.dataSource" };
    const struct step *step = refusal->step;
    bool is_vague =
        refusal_says(refusal, "updates to statefulset spec") || refusal_says(refusal, "a claim is immutable");
    if (!is_vague || refusal->cause != CAUSE_IMMUTABLE || step->action != ACTION_APPLY)
        return refusal->problem;
    struct strings changed = { 0 };
    for (size_t i = 0; i < ARRAY_LENGTH(fixed); i++) {
        json_object *wanted = object_get(step->resource->object, fixed[i]);
        bool differs = step->apply.previous ? !compare_alike(object_get(step->apply.previous, fixed[i]), wanted)
                                            : !compare_holds(object_get(step->resource->live, fixed[i]), wanted);
        if (differs && !refusal_says(refusal, arena_printf(checker->arena, "'%s'", fixed[i] + strlen("spec."))))
            vector_push(checker->arena, &changed, fixed[i]);
    }
    return changed.count
               ? arena_printf(checker->arena, "%s: field is immutable", strings_join(checker->arena, &changed, ", "))
               : refusal->problem;
}

static const char *way_around_immutable(const struct checker *checker, const struct resource *resource)
{
    const char *obstacle = recreation_obstacle(resource);
    if (obstacle)
        return arena_printf(checker->arena, "; keep the old value or use a new name, since it is never recreated: %s",
                            obstacle);
    if (resource->hook)
        return "; give the hook the delete policy before-hook-creation";
    return "; use --recreate, or the annotation " RECREATE_ANNOTATION ": \"true\", to delete it and create it again";
}

/* For rights and conflicts, the client has added it to the server's words. */
static const char *way_out(const struct checker *checker, const struct refusal *refusal)
{
    switch (refusal->cause) {
    case CAUSE_MANIFEST:
        return "; correct the template or its values";
    case CAUSE_IMMUTABLE:
        return way_around_immutable(checker, refusal->step->resource);
    case CAUSE_QUOTA:
        return "; raise the quota, or ask for less";
    case CAUSE_POLICY:
        return "; meet the cluster's policy, or ask for an exception";
    case CAUSE_MISSING:
        return "; create that first";
    case CAUSE_TAKEN:
        return "; choose another, or free it first";
    default:
        return "";
    }
}

void refuse_unless_mended(struct checker *checker, const struct refusal *refusal)
{
    const struct step *step = refusal->step;
    const char *problem = name_the_field(checker, refusal);
    struct mender mender = find_mender(checker, refusal);
    if (mender.step)
        checker_find(checker, step, CHECK_DOUBTFUL, "%s; going on, since %s runs first and %s to mend that", problem,
                     resource_label(mender.step->resource).text,
                     mender.permission == PERMISSION_GRANTED ? "has the right" : "may have the right");
    else if (step->phase->follows_failure)
        checker_find(checker, step, CHECK_DOUBTFUL, "this " HOOK_EVENT_FAILURE " hook could not run: %s", problem);
    else
        checker_find(checker, step, CHECK_REFUSED, "%s%s", problem, way_out(checker, refusal));
}

/* Whoever may not store a revision is not the one who will make this change, and their rights say nothing of it. */
static bool is_asked_by_reader(struct checker *checker)
{
    const struct operation_options *options = checker->plan->options;
    const struct cluster *cluster = checker->cluster;
    struct right storing = { "create", "", cluster->record_type->plural, cluster->namespace };
    return options->dry_run != DRY_RUN_NONE && !options->previews &&
           permission_of_user(checker, &storing) != PERMISSION_GRANTED;
}

static const char *describe_pending(const struct checker *checker, const struct step *step)
{
    if (!step->resource)
        return "the history is not pruned yet";
    const char *state = step->action == ACTION_AWAIT ? "there" : step_changes(checker, step) ? "applied" : "deleted";
    return arena_printf(checker->arena, "%s is not %s yet", resource_label(step->resource).text, state);
}

void judge_refusal(struct checker *checker, const struct refusal *refusal)
{
    const struct step *step = refusal->step, *explanation = find_explanation(checker, refusal);
    struct finding *finding = finding_of(checker, step);
    if (explanation) {
        checker_put_off(checker, step, describe_pending(checker, explanation));
    } else if (refusal->cause == CAUSE_UNKNOWN) {
        checker_find(checker, step, CHECK_DOUBTFUL, "not checked: %s", refusal->problem);
    } else if (refusal->cause == CAUSE_RIGHTS && is_asked_by_reader(checker)) {
        finding->verdict = CHECK_DOUBTFUL;
        finding->message = "the changes are not checked, since a dry run needs the right to write";
    } else if (refusal->cause == CAUSE_QUOTA && quota_was_behind(checker, refusal)) {
        checker_find(checker, step, CHECK_DOUBTFUL, "%s; going on, since it counts objects that are gone or going",
                     refusal->problem);
    } else if (refusal->cause == CAUSE_IMMUTABLE && step_may_recreate(checker->plan, step)) {
        finding->wants_recreation = true;
    } else {
        finding->is_conflict = refusal_says(refusal, "Apply failed with");
        refuse_unless_mended(checker, refusal);
    }
}
