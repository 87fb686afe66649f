/* Puts the writes of a plan to the server as dry runs, all at once. */
#include "release/check/checker.h"

#include "kube/interrupt.h"
#include "release/objects/hook.h"

struct rehearsal {
    struct checker *checker;
    struct kube_batch batch;
    VECTOR(struct trial *) refused;
    struct table tried; /* by action and key: a hook of two events is asked about once */
    bool namespace_missing;
    struct error *failure;
};

struct trial {
    struct rehearsal *rehearsal;
    const struct step *step;
    int status;
    struct error *refusal;
    bool could_be_created;
};

static struct finding *finding_for(const struct trial *trial)
{
    return finding_of(trial->rehearsal->checker, trial->step);
}

static void keep_result(const struct trial *trial, json_object *result)
{
    struct checker *checker = trial->rehearsal->checker;
    if (result && checker->plan->options->previews)
        finding_for(trial)->result = object_keep(checker->arena, json_object_get(result));
}

/* Returns whether it was refused. */
static bool take_refusal(struct trial *trial, struct kube_reply *reply)
{
    struct rehearsal *rehearsal = trial->rehearsal;
    if (!reply->error || rehearsal->batch.stopped)
        return reply->error != NULL;
    /* The real writes would fare no better. */
    if (reply->status == 0 || reply->status == 401) {
        error_take(&rehearsal->failure, &reply->error);
        kube_batch_stop(rehearsal->checker->cluster->client, &rehearsal->batch);
        return true;
    }
    trial->status = reply->status;
    trial->refusal = steal_pointer(&reply->error);
    vector_push(rehearsal->checker->arena, &rehearsal->refused, trial);
    return true;
}

static void send_dry_run(struct trial *trial, struct kube_request request, kube_callback *done)
{
    request.ref = trial->step->resource->ref;
    request.dry_run = request.discard_reply = request.is_extra = true;
    request.batch = &trial->rehearsal->batch;
    request.done = done;
    request.context = trial;
    kube_send(trial->rehearsal->checker->cluster->client, &request);
}

static void send_dry_apply(struct trial *trial, struct kube_apply apply, kube_callback *done)
{
    apply.dry_run = true;
    apply.discard_reply = !apply.live;
    apply.batch = &trial->rehearsal->batch;
    apply.done = done;
    apply.context = trial;
    kube_apply(trial->rehearsal->checker->cluster->client, &apply);
}

/* The server validates and admits a new object before it finds that the name is taken. */
static bool would_be_created(const struct kube_reply *reply)
{
    return !reply->error || reply->status == 409;
}

static void on_probe(struct kube_reply *reply, void *context)
{
    ((struct trial *)context)->could_be_created = would_be_created(reply) || reply->status == 403;
}

static void on_forced(struct kube_reply *reply, void *context)
{
    keep_result(context, reply->object);
}

static void on_applied(struct kube_reply *reply, void *context)
{
    struct trial *trial = context;
    const struct step *step = trial->step;
    const struct plan *plan = trial->rehearsal->checker->plan;
    if (!take_refusal(trial, reply)) {
        if (reply->status == KUBE_NOT_MODIFIED)
            finding_for(trial)->verdict = MAX(finding_for(trial)->verdict, CHECK_UNCHANGED);
        else if (step->resource->live)
            keep_result(trial, reply->object);
    } else if (step->resource->live && trial->status == 422) {
        send_dry_run(trial, (struct kube_request){ KUBE_CREATE, .body = step->resource->object }, on_probe);
    } else if (step->action == ACTION_APPLY && trial->status == 409 && plan->options->previews) {
        struct kube_apply apply = step_apply_request(plan, step, step->resource->live);
        apply.force_conflicts = true;
        send_dry_apply(trial, apply, on_forced);
    }
}

static void on_created(struct kube_reply *reply, void *context)
{
    if (!would_be_created(reply))
        take_refusal(context, reply);
}

static void on_deleted(struct kube_reply *reply, void *context)
{
    if (reply->status != 404 && reply->status != 409)
        take_refusal(context, reply);
}

/* Why the server cannot be asked yet, or NULL. */
static const char *why_not_yet(const struct rehearsal *rehearsal, const struct resource *resource)
{
    if (rehearsal->namespace_missing && string_equal(resource->ref.namespace, rehearsal->checker->cluster->namespace))
        return "its namespace does not exist yet";
    if (resource->awaits_definition || !resource->ref.type)
        return "its CRD is not applied yet";
    return NULL;
}

/* NULL if there is no need to ask, or no way. */
static struct trial *new_trial(struct rehearsal *rehearsal, const struct step *step, const char *verb)
{
    struct checker *checker = rehearsal->checker;
    const char *obstacle = why_not_yet(rehearsal, step->resource);
    if (obstacle) {
        checker_find(checker, step, CHECK_NOT_CHECKED, "%s", obstacle);
        finding_of(checker, step)->reason = obstacle;
        return NULL;
    }
    struct trial *trial = arena_make(checker->arena, struct trial);
    *trial = (struct trial){ rehearsal, step };
    if (!step->resource->hook)
        return trial;
    struct text key = text_of(arena_printf(checker->arena, "%s %s", verb, step->resource->key));
    if (table_get(&rehearsal->tried, key))
        return NULL;
    table_set(checker->arena, &rehearsal->tried, key, trial);
    return trial;
}

static void try_apply(struct rehearsal *rehearsal, const struct step *step)
{
    const struct resource *resource = step->resource;
    struct trial *trial = new_trial(rehearsal, step, "write");
    struct kube_apply apply = step_apply_request(rehearsal->checker->plan, step, resource->live);
    if (trial && resource->live && (step->apply.is_recreated || object_is_being_deleted(resource->live)))
        send_dry_run(trial, (struct kube_request){ KUBE_CREATE, .body = resource->object, .strict = apply.strict },
                     on_created);
    else if (trial)
        send_dry_apply(trial, apply, on_applied);
}

static void try_hook(struct rehearsal *rehearsal, const struct step *step)
{
    struct checker *checker = rehearsal->checker;
    const struct resource *hook = step->resource;
    struct trial *trial = hook_has_stamp(hook->live, step->hook.stamp) ? NULL : new_trial(rehearsal, step, "write");
    if (!trial)
        return;
    json_object *live = step_clearing(checker->plan, step, hook->live, NULL) == CLEARING_NONE ? hook->live : NULL;
    json_object *object = object_keep(checker->arena, step_hook_object(checker->plan, step, live));
    bool strict = step->hook.method == KUBE_SERVER_SIDE;
    if (resource_is_task(hook) || live != hook->live)
        send_dry_run(trial, (struct kube_request){ KUBE_CREATE, .body = object, .strict = strict }, on_created);
    else
        send_dry_apply(trial,
                       (struct kube_apply){ hook->ref, step->hook.method, object, .live = live, .strict = strict },
                       on_applied);
}

static void try_deletion(struct rehearsal *rehearsal, const struct step *step)
{
    struct trial *trial = why_not_yet(rehearsal, step->resource) ? NULL : new_trial(rehearsal, step, "delete");
    if (trial)
        send_dry_run(trial, (struct kube_request){ KUBE_DELETE }, on_deleted);
}

static void try_clearing(struct rehearsal *rehearsal, const struct step *step)
{
    cleanup_error struct error *refusal = NULL;
    if (step_clearing(rehearsal->checker->plan, step, step->resource->live, &refusal) == CLEARING_REFUSED)
        refuse_unless_mended(rehearsal->checker, step, CAUSE_CONFLICT,
                             refusal->message + strlen(resource_label(step->resource).text) + 1);
}

static void try_step(struct rehearsal *rehearsal, const struct step *step)
{
    if (step->action == ACTION_APPLY)
        try_apply(rehearsal, step);
    else if (step->action == ACTION_RUN)
        try_hook(rehearsal, step);
    else if (step->action == ACTION_CREATE_NAMESPACE)
        rehearsal->namespace_missing = step->resource->presence == PRESENCE_ABSENT;
    else if (step_deletes(rehearsal->checker, step) ||
             (step->action == ACTION_DISCARD && !step->hook.after_failure && !step->phase->follows_failure))
        try_deletion(rehearsal, step);
    else if (step->action == ACTION_CLEAR && !step->phase->follows_failure)
        try_clearing(rehearsal, step);
}

int check_writes(struct checker *checker, bool only_immutable, struct error **error)
{
    const struct plan *plan = checker->plan;
    struct rehearsal rehearsal = { checker, .namespace_missing = plan->namespace_is_missing };
    vector_each(each, &plan->steps) {
        const struct step *step = *each;
        if (!only_immutable ||
            (step->action == ACTION_APPLY && step->resource->live && check_may_recreate(plan->options, step->resource)))
            try_step(&rehearsal, step);
        struct loop *loop = kube_client_loop(checker->cluster->client);
        while (rehearsal.batch.pending >= KUBE_ENOUGH_REQUESTS && !loop_signal(loop))
            loop_turn(loop, NEVER);
    }
    int result = interrupt_wait(checker->cluster->client, &rehearsal.batch, error);
    if (rehearsal.failure)
        result = error_take(error, &rehearsal.failure);

    vector_each(each, &rehearsal.refused) {
        struct trial *trial = *each;
        if (result == 0)
            judge_refusal(checker, trial->step, trial->status, trial->refusal, trial->could_be_created);
        if (only_immutable)
            finding_for(trial)->verdict = CHECK_PASSES;
        error_free(trial->refusal);
    }
    return result;
}
