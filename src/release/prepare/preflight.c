#include "release/prepare/preflight.h"

/* An object that a pod cannot start without. */
struct need {
    const char *kind, *name;
    bool is_pull_secret; /* the image may be public, or on the node already */
};

struct needs {
    struct need *items;
    size_t count, capacity;
};

/* Where a pod spec names such objects: the path of the reference, and in it the field with the name. */
struct reference {
    const char *path, *name, *kind;
};

static const struct reference volume_references[] = {
    { "secret", "secretName", "Secret" },
    { "secret", "name", "Secret" }, /* in a projected volume */
    { "configMap", "name", "ConfigMap" },
    { "persistentVolumeClaim", "claimName", "PersistentVolumeClaim" },
    { 0 },
};

static const struct reference environment_references[] = {
    { "secretRef", "name", "Secret" },
    { "configMapRef", "name", "ConfigMap" },
    { "valueFrom.secretKeyRef", "name", "Secret" },
    { "valueFrom.configMapKeyRef", "name", "ConfigMap" },
    { 0 },
};

static void add_references(struct needs *needs, struct arena *arena, json_object *array,
                           const struct reference *references)
{
    array_each(item, array) {
        for (const struct reference *reference = references; reference->path; reference++) {
            json_object *source = object_get(item, reference->path);
            const char *name = object_get_string(source, reference->name, NULL);
            if (name && !object_get_bool(source, "optional", false))
                vector_push(arena, needs, (struct need){ reference->kind, name });
        }
    }
}

static struct needs needs_of(struct arena *arena, json_object *spec)
{
    static const char *const container_lists[] = { "initContainers", "containers" };
    struct needs needs = { 0 };
    const char *account = object_get_string(spec, "serviceAccountName", object_get_string(spec, "serviceAccount", ""));
    if (*account && !string_equal(account, "default"))
        vector_push(arena, &needs, (struct need){ "ServiceAccount", account });

    add_references(&needs, arena, object_get(spec, "volumes"), volume_references);
    array_each(volume, object_get(spec, "volumes"))
        add_references(&needs, arena, object_get(volume, "projected.sources"), volume_references);
    for (size_t i = 0; i < ARRAY_LENGTH(container_lists); i++) {
        array_each(container, object_get(spec, container_lists[i])) {
            add_references(&needs, arena, object_get(container, "env"), environment_references);
            add_references(&needs, arena, object_get(container, "envFrom"), environment_references);
        }
    }
    array_each(secret, object_get(spec, "imagePullSecrets"))
        vector_push(arena, &needs, (struct need){ "Secret", object_get_string(secret, "name", ""), true });
    return needs;
}

/* When an object is first created. Steps are numbered through the whole plan. */
struct creation {
    struct resource *resource;
    const struct phase *phase;
    size_t position;
};

struct inspection {
    struct operation *operation;
    struct table creations; /* by key */
    bool task_has_run;      /* which could have created anything */
};

static bool creates(const struct phase *phase)
{
    return phase->kind == PHASE_HOOKS || phase->kind == PHASE_APPLY;
}

static void index_creations(struct inspection *inspection)
{
    struct arena *arena = inspection->operation->arena;
    size_t position = 0;
    vector_each(phase, &inspection->operation->plan->phases) {
        vector_each(step, &phase->steps) {
            position++;
            if (!creates(phase) || table_get(&inspection->creations, text_of(step->resource->key)))
                continue;
            struct creation *creation = arena_make(arena, struct creation);
            *creation = (struct creation){ step->resource, phase, position };
            table_set(arena, &inspection->creations, text_of(step->resource->key), creation);
        }
    }
}

/* How many more steps start before this hook must be ready: for a Job none, for others the rest of their weight. */
static size_t steps_not_held_back(const struct phase *phase, const struct step *step)
{
    size_t count = 0;
    const struct step *end = phase->steps.items + phase->steps.count;
    while (!resource_is_task(step->resource) && step + count + 1 < end && !step[count + 1].barrier)
        count++;
    return count;
}

static int check_need(struct inspection *inspection, const struct phase *phase, const struct resource *hook,
                      const struct need *need, size_t deadline, struct error **error)
{
    struct operation *operation = inspection->operation;
    const char *key = arena_printf(operation->arena, "/%s/%s/%s", need->kind, hook->ref.namespace, need->name);
    struct creation *creation = table_get(&inspection->creations, text_of(key));
    if (!creation || creation->position <= deadline)
        return 0;
    if (creation->phase->kind == PHASE_HOOKS &&
        resources_fetch(&(struct resources){ &creation->resource, 1 }, operation->cluster, false, error) < 0)
        return -1;
    if (creation->resource->live)
        return 0;

    const char *problem = arena_printf(operation->arena,
                                       "the %s hook %s (%s) needs %s/%s, which does not exist and which this "
                                       "release creates only later (%s)",
                                       phase->name, resource_label(hook).text, hook->path, need->kind, need->name,
                                       creation->resource->path);
    if (!need->is_pull_secret && !inspection->task_has_run)
        return error_set(error, "%s; make it a %s hook with a lower weight, or pass --skip-preflight", problem,
                         phase->name);
    warnings_add(&operation->warnings, "%s", problem);
    return 0;
}

static int check_hook(struct inspection *inspection, const struct phase *phase, const struct step *step,
                      size_t position, struct error **error)
{
    struct operation *operation = inspection->operation;
    struct resource *hook = step->resource;
    if (step->hook.saved)
        return 0;
    if (!hook->ref.type && !inspection->task_has_run) /* for the error that says so */
        return resources_map(&(struct resources){ &hook, 1 }, operation->arena, operation->cluster, NULL, MAP_STRICT,
                             error);
    if (!step->hook.awaited)
        return 0;

    struct needs needs = needs_of(operation->arena, resource_pod_spec(hook));
    vector_each(need, &needs) {
        if (check_need(inspection, phase, hook, need, position + steps_not_held_back(phase, step), error) < 0)
            return -1;
    }
    return 0;
}

int preflight_check(struct operation *operation, struct error **error)
{
    struct inspection inspection = { operation };
    bool checks_hooks = false;
    vector_each(phase, &operation->plan->phases)
        checks_hooks |= phase->kind == PHASE_HOOKS && !operation->options->skip_preflight;
    if (checks_hooks)
        index_creations(&inspection);

    size_t position = 0;
    vector_each(phase, &operation->plan->phases) {
        vector_each(step, &phase->steps) {
            position++;
            if (!creates(phase))
                continue;
            if (ready_check_annotations(step->resource->object, error) < 0)
                return error_wrap(error, "%s", step->resource->path);
            if (checks_hooks && phase->kind == PHASE_HOOKS && check_hook(&inspection, phase, step, position, error) < 0)
                return -1;
            inspection.task_has_run |=
                resource_is_task(step->resource) || (phase->kind == PHASE_APPLY && resource_pod_spec(step->resource));
        }
    }
    return preflight_check_size(operation->release, error);
}
