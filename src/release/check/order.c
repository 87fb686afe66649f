/* Refuses a hook that would wait for ever for something that the plan creates only after it. */
#include "release/check/checker.h"

#include "chart/annotations.h"
#include "release/objects/locate.h"
#include "release/objects/references.h"

static bool creates(const struct step *step)
{
    return (step->action == ACTION_RUN || step->action == ACTION_APPLY) && !step->phase->follows_failure;
}

static void check_reference(struct checker *checker, const struct step *hook, const struct reference *reference,
                            const struct step *creation, bool task_has_run)
{
    const struct resource *needed = creation->resource;
    const char *problem = arena_printf(
        checker->arena, "%s needs %s, which does not exist and which this release creates only later (%s)",
        arena_printf(checker->arena, hook->resource->hook ? "this %s hook" : "a %s hook waits for this, and it",
                     hook->phase->name),
        resource_label(needed).text, needed->path);
    const char *advice = arena_printf(checker->arena, "make that a %s hook with a lower weight", hook->phase->name);
    const char *entries = object_annotation(hook->resource->object, NEEDS_ANNOTATION);
    if (!needed->hook)
        advice = arena_printf(checker->arena, "give the hook the annotation `" NEEDS_ANNOTATION ": %s%s%s`, or %s",
                              entries ? entries : "", entries ? ", " : "",
                              needs_entry_for(checker->arena, hook->resource, needed), advice);
    /* An earlier Job could have created anything. */
    bool is_certain = reference->kind != REFERENCE_USE && !task_has_run;
    checker_find(checker, hook, is_certain ? CHECK_REFUSED : CHECK_DOUBTFUL, "%s; %s", problem, advice);
}

static bool is_pull_secret(const struct resource *hook, const struct resource *secret)
{
    array_each(entry, object_get(resource_pod_spec(hook), "imagePullSecrets")) {
        if (object_is(secret->object, "", "Secret") &&
            string_equal(object_get_string(entry, "name", ""), secret->ref.name))
            return true;
    }
    return false;
}

static void check_hook(struct checker *checker, const struct table *creations, const struct step *hook,
                       bool task_has_run)
{
    const struct resource *resource = hook->resource;
    struct references references = references_of(checker->arena, resource->object, resource->ref.namespace);
    vector_each(reference, &references) {
        const struct step *creation = table_get(creations, text_of(reference->key));
        if (creation && creation->index > hook->index && (resource->hook || creation->resource->hook) &&
            creation->resource->presence == PRESENCE_ABSENT &&
            !resource_is_namespace(creation->resource, checker->cluster->namespace) &&
            (reference->kind != REFERENCE_USE || is_pull_secret(resource, creation->resource)))
            check_reference(checker, hook, reference, creation, task_has_run);
    }
}

int check_order(struct checker *checker, struct error **error)
{
    const struct steps *steps = &checker->plan->steps;
    struct table creations = { 0 };
    bool has_hooks = false, task_has_run = false;
    vector_each(step, steps)
        has_hooks |= (*step)->action == ACTION_RUN;
    for (size_t i = steps->count; has_hooks && i-- > 0;) {
        if (creates(steps->items[i]))
            table_set(checker->arena, &creations, text_of(steps->items[i]->resource->key), (void *)steps->items[i]);
    }

    for (size_t i = 0; has_hooks && i < steps->count; i++) {
        const struct step *step = steps->items[i];
        if (step->action == ACTION_REUSE)
            task_has_run |= resource_is_task(step->resource);
        if (!creates(step))
            continue;
        if (step->action == ACTION_RUN && !step->resource->ref.type && !task_has_run) { /* for the error that says so */
            struct resource *copy = resource_copy(checker->arena, step->resource);
            if (resources_map(&(struct resources){ &copy, 1 }, checker->arena, checker->cluster, NULL, MAP_STRICT,
                              error) < 0)
                return -1;
        }
        bool is_pulled_forward = step->action == ACTION_APPLY && step->phase->kind == PHASE_HOOKS;
        if (is_pulled_forward ? resource_pod_spec(step->resource) != NULL
                              : step->action == ACTION_RUN && step->hook.awaited && resource_is_task(step->resource))
            check_hook(checker, &creations, step, task_has_run);
        task_has_run |=
            resource_is_task(step->resource) ||
            (step->action == ACTION_APPLY && step->phase->kind != PHASE_HOOKS && resource_pod_spec(step->resource));
    }
    return 0;
}
