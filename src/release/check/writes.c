/* Puts the writes of a plan to the server as dry runs, all at once. */
#include "release/check/checker.h"

#include "kube/interrupt.h"
#include "release/objects/hook.h"

struct rehearsal {
    struct checker *checker;
    bool only_immutable;
    struct kube_batch batch;
    VECTOR(struct trial *) trials;
    struct table tried; /* a hook of two events is asked about once */
    bool namespace_missing;
    struct warnings adjustments; /* where an object cannot be as its manifest has it */
    struct error *failure;
};

struct trial {
    struct rehearsal *rehearsal;
    const struct step *step;
    struct refusal refusal; /* without a `problem` unless it was refused */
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

/* Returns whether the trial now has a refusal to be judged. */
static bool take_refusal(struct trial *trial, struct kube_reply *reply)
{
    struct rehearsal *rehearsal = trial->rehearsal;
    if (!reply->error || rehearsal->batch.stopped)
        return false;
    /* The real writes would fare no better. */
    if (reply->status == 0 || (reply->status == 401 && !error_is(reply->error, ERROR_REJECTED))) {
        error_take(&rehearsal->failure, &reply->error);
        kube_batch_stop(rehearsal->checker->cluster->client, &rehearsal->batch);
        return false;
    }
    trial->refusal = refusal_read(rehearsal->checker, trial->step, reply);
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
    return !reply->error || error_is(reply->error, ERROR_CONFLICT);
}

static bool seems_immutable(const struct refusal *refusal)
{
    return refusal_says(refusal, "immutable") || refusal_says(refusal, "may not change") ||
           refusal_says(refusal, "cannot change") || refusal_says(refusal, "Forbidden: updates to");
}

/* The webhook of a custom resource guards its fields as the server does those of its own kinds. */
static bool may_be_immutable(const struct refusal *refusal, int status)
{
    return refusal->cause == CAUSE_MANIFEST ? status == 422
                                            : refusal->cause == CAUSE_POLICY && seems_immutable(refusal);
}

/* An object that is valid when new was refused for what it is now. Its place in a quota and its ports are its own. Any
 * other obstacle to creating it shows in the check of the plan that recreates it, if there is to be one. */
static void on_probe(struct kube_reply *reply, void *context)
{
    struct trial *trial = context;
    const struct rehearsal *rehearsal = trial->rehearsal;
    enum cause obstacle =
        would_be_created(reply) ? CAUSE_TAKEN : refusal_read(rehearsal->checker, trial->step, reply).cause;
    bool is_clear = obstacle == CAUSE_TAKEN || obstacle == CAUSE_QUOTA;
    bool is_valid = trial->refusal.cause == CAUSE_MANIFEST && obstacle != CAUSE_MANIFEST;
    if (is_clear || (is_valid && !rehearsal->only_immutable && seems_immutable(&trial->refusal)))
        trial->refusal.cause = CAUSE_IMMUTABLE;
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
    if (reply->status == KUBE_NOT_MODIFIED)
        finding_for(trial)->verdict = MAX(finding_for(trial)->verdict, CHECK_UNCHANGED);
    else if (!reply->error && step->resource->live)
        keep_result(trial, reply->object);
    if (!take_refusal(trial, reply))
        return;

    if (step->resource->live && may_be_immutable(&trial->refusal, reply->status)) {
        send_dry_run(trial, (struct kube_request){ KUBE_CREATE, .body = step->resource->object }, on_probe);
    } else if (step->action == ACTION_APPLY && trial->refusal.cause == CAUSE_CONFLICT && plan->options->previews) {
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
    if (!error_is(reply->error, ERROR_NOT_FOUND) && !error_is(reply->error, ERROR_CONFLICT))
        take_refusal(context, reply);
}

static bool lacks_namespace(const struct rehearsal *rehearsal, const struct resource *resource)
{
    return rehearsal->namespace_missing &&
           string_equal(resource->ref.namespace, rehearsal->checker->cluster->namespace);
}

/* NULL if there is no need to ask, or no way. */
static struct trial *new_trial(struct rehearsal *rehearsal, const struct step *step, const char *verb)
{
    struct checker *checker = rehearsal->checker;
    const struct resource *resource = step->resource;
    if (resource->awaits_definition || !resource->ref.type) {
        checker_put_off(checker, step, "its CRD is not applied yet");
        return NULL;
    }
    struct trial *trial = arena_make(checker->arena, struct trial);
    *trial = (struct trial){ rehearsal, step };
    if (resource->hook) {
        struct text key = text_of(arena_printf(checker->arena, "%s %s %s", verb, resource->key, resource->path));
        if (table_get(&rehearsal->tried, key))
            return NULL;
        table_set(checker->arena, &rehearsal->tried, key, trial);
    }
    vector_push(checker->arena, &rehearsal->trials, trial);
    return trial;
}

static void try_apply(struct rehearsal *rehearsal, const struct step *step)
{
    const struct resource *resource = step->resource;
    struct trial *trial = new_trial(rehearsal, step, "write");
    struct kube_apply apply = step_apply_request(rehearsal->checker->plan, step, resource->live);
    if (rehearsal->checker->plan->options->dry_run != DRY_RUN_NONE) /* a real run says so as it writes */
        apply.warnings = &rehearsal->adjustments;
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
        send_dry_apply(trial, step_hook_request(step, hook->ref, object, live), on_applied);
}

static void try_deletion(struct rehearsal *rehearsal, const struct step *step)
{
    struct trial *trial = lacks_namespace(rehearsal, step->resource) ? NULL : new_trial(rehearsal, step, "delete");
    if (trial)
        send_dry_run(trial, (struct kube_request){ KUBE_DELETE }, on_deleted);
}

static void try_clearing(struct rehearsal *rehearsal, const struct step *step)
{
    cleanup_error struct error *error = NULL;
    if (step_clearing(rehearsal->checker->plan, step, step->resource->live, &error) != CLEARING_REFUSED)
        return;
    const char *problem = error->message + strlen(resource_label(step->resource).text) + strlen(" ");
    refuse_unless_mended(rehearsal->checker, &(struct refusal){ step, CAUSE_CONFLICT, problem });
}

static void try_step(struct rehearsal *rehearsal, const struct step *step)
{
    if (step->action == ACTION_APPLY)
        try_apply(rehearsal, step);
    else if (step->action == ACTION_RUN)
        try_hook(rehearsal, step);
    else if (step->action == ACTION_CREATE_NAMESPACE)
        rehearsal->namespace_missing = step->resource->presence == PRESENCE_ABSENT;
    else if (step_deletes(rehearsal->checker, step) || step_discards(step))
        try_deletion(rehearsal, step);
    else if (step->action == ACTION_CLEAR && !step->phase->follows_failure)
        try_clearing(rehearsal, step);
}

/* The server reads an object before it looks for its namespace, so a misspelt field shows even without one. */
static void judge(struct rehearsal *rehearsal, const struct trial *trial)
{
    const struct refusal *refusal = &trial->refusal;
    if (rehearsal->only_immutable)
        finding_for(trial)->wants_recreation = refusal->cause == CAUSE_IMMUTABLE;
    else if (lacks_namespace(rehearsal, trial->step->resource) && refusal->cause != CAUSE_MANIFEST)
        checker_put_off(rehearsal->checker, trial->step, "its namespace does not exist yet");
    else
        judge_refusal(rehearsal->checker, refusal);
}

static void add_warning(void *context, const char *message)
{
    struct checker *checker = context;
    vector_push(checker->arena, &checker->check->warnings, arena_strdup(checker->arena, message));
}

int check_writes(struct checker *checker, bool only_immutable, struct error **error)
{
    const struct plan *plan = checker->plan;
    struct rehearsal rehearsal = { checker, only_immutable, .namespace_missing = plan->namespace_is_missing,
                                   .adjustments = { add_warning, checker } };
    struct loop *loop = kube_client_loop(checker->cluster->client);
    vector_each(step, &plan->steps) {
        if (!only_immutable || step_may_recreate(plan, *step))
            try_step(&rehearsal, *step);
        while (rehearsal.batch.pending >= KUBE_ENOUGH_REQUESTS && !loop_signal(loop))
            loop_turn(loop, NEVER);
    }
    int result = interrupt_wait(checker->cluster->client, &rehearsal.batch, error);
    if (rehearsal.failure)
        result = error_take(error, &rehearsal.failure);
    vector_each(trial, &rehearsal.trials) {
        if (result == 0 && (*trial)->refusal.problem)
            judge(&rehearsal, *trial);
    }
    return result;
}
