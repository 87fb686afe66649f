#include "release/preview.h"

#include "release/objects/difference.h"

/* One dry run. */
struct trial {
    struct rehearsal *rehearsal;
    const struct step *step;
    struct preview_step *result;
    struct error *refusal;
};

struct rehearsal {
    struct arena *arena;
    struct cluster *cluster;
    const struct plan *plan;
    struct preview *preview;
    struct kube_batch batch;
    VECTOR(struct trial *) trials;
    bool namespace_missing;
    struct error *failure;
};

const char *preview_action_name(enum preview_action action)
{
    static const char *const names[] = { "create", "update", "delete", "keep", "unchanged", "run", "skip", "wait" };
    return names[action];
}

static void set_diff(struct rehearsal *rehearsal, struct preview_step *result, json_object *before, json_object *after)
{
    cleanup_buffer struct buffer diff = { 0 };
    struct error *failure = NULL;
    if (difference_add(&diff, before, after, rehearsal->plan->mask, &failure) < 0) {
        error_wrap(&failure, "comparing %s", resource_label(result->resource).text);
        error_take(&rehearsal->failure, &failure);
    }
    result->diff = buffer_finish(&diff, rehearsal->arena);
}

/* A new object is shown as its manifest has it: the addresses and names that a dry run makes up would not be kept. */
static void compare_manifests(const struct trial *trial)
{
    const struct resource *resource = trial->step->resource;
    json_object *before = resource->live && trial->step->apply.previous ? trial->step->apply.previous : resource->live;
    set_diff(trial->rehearsal, trial->result, before, resource->object);
}

static void tried(struct kube_reply *reply, void *context)
{
    struct trial *trial = context;
    json_object *live = trial->step->resource->live;
    trial->refusal = steal_pointer(&reply->error);
    /* Without the server's verdict there is no plan to show. */
    if (trial->refusal && (reply->status == 0 || reply->status == 401) && !trial->rehearsal->batch.stopped) {
        error_take(&trial->rehearsal->failure, &trial->refusal);
        kube_batch_stop(trial->rehearsal->cluster->client, &trial->rehearsal->batch);
    } else if (trial->refusal || !live) {
        compare_manifests(trial);
    } else if (reply->status != KUBE_NOT_MODIFIED) {
        set_diff(trial->rehearsal, trial->result, live, reply->object);
    }
    if (live && !trial->refusal && !trial->result->diff.length)
        trial->result->action = PREVIEW_UNCHANGED;
}

static void try_apply(struct rehearsal *rehearsal, const struct phase *phase, const struct step *step,
                      struct preview_step *result)
{
    const struct resource *resource = step->resource;
    struct trial *trial = arena_make(rehearsal->arena, struct trial);
    *trial = (struct trial){ rehearsal, step, result };
    result->action = resource->live ? PREVIEW_UPDATE : PREVIEW_CREATE;

    bool lacks_namespace = rehearsal->namespace_missing && resource->ref.type->namespaced &&
                           string_equal(resource->ref.namespace, rehearsal->cluster->namespace);
    if (resource->awaits_definition || lacks_namespace) {
        result->note = lacks_namespace ? "not checked: its namespace does not exist yet"
                                       : "not checked: its CRD is not applied yet";
        compare_manifests(trial);
        return;
    }
    vector_push(rehearsal->arena, &rehearsal->trials, trial);
    struct kube_apply apply = phase_apply_request(phase, step);
    apply.dry_run = true;
    apply.discard_reply = !resource->live;
    apply.batch = &rehearsal->batch;
    apply.done = tried;
    apply.context = trial;
    kube_apply(rehearsal->cluster->client, &apply);
}

static void foresee_removal(struct rehearsal *rehearsal, const struct step *step, struct preview_step *result)
{
    result->action = step->fate == FATE_DELETE ? PREVIEW_DELETE : PREVIEW_KEEP;
    if (step->fate == FATE_DELETE)
        set_diff(rehearsal, result, step->resource->live, NULL);
    else
        result->note = step->fate == FATE_KEPT ? "it has " RESOURCE_POLICY : "it is not this release's";
}

static void foresee_phase(struct rehearsal *rehearsal, const struct phase *phase)
{
    /* The steps must not move while dry runs point at them. */
    struct preview_phase foreseen = { phase->kind, phase->name };
    foreseen.steps.items = arena_calloc(rehearsal->arena, phase->steps.count, sizeof *foreseen.steps.items);
    vector_each(step, &phase->steps) {
        if (phase->kind == PHASE_RECORD || (phase->kind == PHASE_APPLY && step->apply.is_done) ||
            (phase->kind == PHASE_REMOVE && !step->resource->live))
            continue;
        struct preview_step *result = &foreseen.steps.items[foreseen.steps.count++];
        *result = (struct preview_step){ PREVIEW_WAIT, step->resource };
        if (phase->kind == PHASE_APPLY)
            try_apply(rehearsal, phase, step, result);
        else if (phase->kind == PHASE_REMOVE)
            foresee_removal(rehearsal, step, result);
        else if (phase->kind == PHASE_HOOKS)
            result->action =
                step->hook.saved && step->hook.saved->run.phase == HOOK_SUCCEEDED ? PREVIEW_SKIP : PREVIEW_RUN;
    }
    if (foreseen.steps.count)
        vector_push(rehearsal->arena, &rehearsal->preview->phases, foreseen);
}

/* A user who may not read the namespace learns from the dry runs that it is missing. */
static void foresee_namespace(struct rehearsal *rehearsal, const struct warnings *warnings)
{
    struct kube_ref ref = { &kube_namespaces, NULL, rehearsal->cluster->namespace };
    cleanup_error struct error *failure = NULL;
    if (rehearsal->plan->operation == OPERATION_INSTALL)
        kube_call(NULL, rehearsal->cluster->client, &(struct kube_request){ KUBE_GET, ref }, &failure);
    rehearsal->namespace_missing = error_is(failure, ERROR_NOT_FOUND);
    if (!rehearsal->namespace_missing)
        return;
    if (!rehearsal->plan->options->create_namespace) {
        warnings_add(warnings,
                     "namespace %s does not exist, so the install would fail; create it, or add "
                     "--create-namespace",
                     ref.name);
        return;
    }
    struct resource *namespace = arena_make(rehearsal->arena, struct resource);
    *namespace = (struct resource){ object_keep(rehearsal->arena, cluster_new_object(ref)), .ref = ref };
    struct preview_step step = { PREVIEW_CREATE, namespace };
    struct preview_phase phase = { PHASE_APPLY, "namespace" };
    set_diff(rehearsal, &step, NULL, namespace->object);
    vector_push(rehearsal->arena, &phase.steps, step);
    vector_push(rehearsal->arena, &rehearsal->preview->phases, phase);
}

/* Whether `refusal` may come from `earlier` not having been applied. */
static bool is_explained_by(const struct resource *earlier, const struct resource *refused, const char *refusal)
{
    static const struct {
        const char *kind, *before_name, *after_name;
    } complaints[] = {
        { "ClusterRole", "clusterroles.rbac.authorization.k8s.io \"", "\" not found" },
        { "Namespace", "namespaces \"", "\" not found" },
        { "PriorityClass", "no PriorityClass with name ", " was found" },
        { "ResourceQuota", "exceeded quota: ", "," },
        { "Role", "roles.rbac.authorization.k8s.io \"", "\" not found" },
        { "RuntimeClass", "RuntimeClass \"", "\" not found" },
        { "ServiceAccount", "serviceaccount \"", "\" not found" },
    };
    if (resource_is_definition(earlier))
        return text_is(object_group(refused->object), object_get_string(earlier->object, "spec.group", "")) &&
               string_equal(object_kind(refused->object), object_get_string(earlier->object, "spec.names.kind", "")) &&
               !strstr(refusal, "Apply failed with");
    for (size_t i = 0; i < ARRAY_LENGTH(complaints); i++) {
        if (!string_equal(object_kind(earlier->object), complaints[i].kind))
            continue;
        cleanup_buffer struct buffer complaint = { 0 };
        buffer_printf(&complaint, "%s%s%s", complaints[i].before_name, earlier->ref.name, complaints[i].after_name);
        return strstr(refusal, buffer_string(&complaint)) != NULL;
    }
    return false;
}

static const struct resource *find_prerequisite(const struct preview *preview, const struct trial *trial)
{
    vector_each(phase, &preview->phases) {
        vector_each(step, &phase->steps) {
            if (step == trial->result)
                return NULL;
            bool writes =
                step->action == PREVIEW_CREATE || step->action == PREVIEW_UPDATE || step->action == PREVIEW_RUN;
            if (writes && is_explained_by(step->resource, trial->step->resource, trial->refusal->message))
                return step->resource;
        }
    }
    return NULL;
}

static void judge_refusal(const struct rehearsal *rehearsal, struct trial *trial)
{
    const struct resource *prerequisite = find_prerequisite(rehearsal->preview, trial);
    struct preview_step *result = trial->result;
    if (prerequisite) {
        result->note =
            arena_printf(rehearsal->arena, "not checked: %s is not applied yet", resource_label(prerequisite).text);
        result->action = result->diff.length ? result->action : PREVIEW_UNCHANGED;
    } else {
        mask_error(&trial->refusal, rehearsal->plan->mask);
        result->refusal = arena_strdup(rehearsal->arena, trial->refusal->message);
        rehearsal->preview->refusals++;
    }
    error_clear(&trial->refusal);
}

int preview_make(struct preview *out, struct arena *arena, struct cluster *cluster, const struct plan *plan,
                 const struct warnings *warnings, struct error **error)
{
    struct rehearsal rehearsal = { arena, cluster, plan, out };
    *out = (struct preview){ plan };
    foresee_namespace(&rehearsal, warnings);
    vector_each(phase, &plan->phases)
        foresee_phase(&rehearsal, phase);
    kube_batch_wait(cluster->client, &rehearsal.batch);

    vector_each(trial, &rehearsal.trials) {
        if ((*trial)->refusal)
            judge_refusal(&rehearsal, *trial);
    }
    vector_each(phase, &out->phases) {
        vector_each(step, &phase->steps)
            out->counts[step->action]++;
    }
    return rehearsal.failure ? error_take(error, &rehearsal.failure) : 0;
}

bool preview_has_changes(const struct preview *preview)
{
    return preview->plan->operation == OPERATION_INSTALL || preview->counts[PREVIEW_CREATE] ||
           preview->counts[PREVIEW_UPDATE] || preview->counts[PREVIEW_DELETE];
}
