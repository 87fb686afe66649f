/* Puts each operation together, and plans its records and what follows a failure. */
#include "release/plan/builder.h"

#include "release/objects/ownership.h"
#include "release/store/history.h"

/* Records */

static void begin_records(struct builder *builder)
{
    if (!builder->phase || !string_equal(builder->phase->name, "record"))
        begin_phase(builder, "record", PHASE_UNSEEN);
}

static struct step *save(struct builder *builder, const struct revision *revision, enum revision_status status,
                         const char *description, enum run_state state)
{
    begin_records(builder);
    struct step *step =
        append_step(builder, ACTION_SAVE, NULL,
                    arena_printf(builder->arena, "save/%d/%s", revision->number, revision_status_name(status)));
    step->record.revision = revision;
    step->record.status = status;
    step->record.description = description;
    step->record.state = state;
    return step;
}

static struct step *supersede(struct builder *builder, const struct revision *revision, const char *description)
{
    return save(builder, revision, STATUS_SUPERSEDED, description, revision->run.state);
}

static void forget(struct builder *builder, const struct revisions *revisions, bool survives_signal)
{
    struct steps steps = { 0 };
    begin_records(builder);
    vector_each(each, revisions) {
        struct step *step =
            add_step(builder, ACTION_FORGET, NULL, arena_printf(builder->arena, "forget/%d", (*each)->number));
        add_edge(builder, step, builder->cursor, AFTER_SUCCESS);
        step->record.revision = *each;
        step->survives_signal = survives_signal;
        vector_push(builder->arena, &steps, step);
    }
    if (steps.count == 1)
        builder->cursor = steps.items[0];
    else if (steps.count)
        append_join(builder, "forgotten", &steps, AFTER_SUCCESS);
}

static const char *described(const struct builder *builder, const char *usual)
{
    const char *given = builder->options->description;
    return given && *given ? given : usual;
}

/* Failure */

/* What is done if `work` fails, once `begun` has put the run on record. `applied` is a rollback's end of writing, and
 * otherwise NULL. */
static void plan_failure(struct builder *builder, const struct step *begun, const struct step *work,
                         const struct step *applied)
{
    const struct plan_input *input = builder->input;
    const struct revision *revision = input->target.revision;
    bool deploys = operation_deploys(input->operation);
    if (work == begun)
        return;
    begin_phase(builder, "record", PHASE_UNSEEN);
    builder->phase->follows_failure = builder->may_be_stale = builder->objects_are_gone = true;
    builder->due = builder->hooks = builder->awaits = builder->definitions = (struct table){ 0 };
    builder->cursor = begun;
    struct step *recorded = save(builder, revision, deploys ? STATUS_FAILED : revision->status, NULL, RUN_ENDED);
    add_edge(builder, recorded, work, AFTER_FAILURE);
    recorded->record.kind = SAVE_FAILURE;
    recorded->survives_signal = true;
    if (!deploys)
        return;

    /* A failure of these hooks hides nothing, and stops nothing. */
    if (!input->run->undoes && (!input->failure || input->failed_phase)) {
        expect_hooks(builder, HOOK_EVENT_FAILURE);
        plan_hooks(builder, HOOK_EVENT_FAILURE);
    }
    if (builder->cursor != recorded) {
        const struct step *hooks = builder->cursor;
        builder->cursor = recorded;
        begin_records(builder);
        append_join(builder, "told", &(struct steps){ &hooks, 1 }, AFTER_END);
    }
    /* As in Helm, a rollback that got its objects applied keeps them, whatever fails afterwards. */
    if (builder->options->cleanup_on_fail && input->operation == OPERATION_ROLLBACK && applied) {
        begin_records(builder);
        append_join(builder, "unapplied", &(struct steps){ &applied, 1 }, AFTER_FAILURE);
    }
    if (builder->options->cleanup_on_fail && (input->operation == OPERATION_UPGRADE || applied))
        plan_cleanup(builder);
    if (builder->options->rollback_on_failure) {
        begin_records(builder);
        append_step(builder, ACTION_UNDO, NULL, "undo")->survives_signal = true;
    }
    if (builder->cursor == recorded)
        return;

    /* An undoing that has begun is on record itself. */
    const struct step *last = builder->cursor;
    recorded->record.state = RUN_FAILING;
    builder->cursor = recorded;
    struct step *closed = save(builder, revision, STATUS_FAILED, NULL, RUN_ENDED);
    add_edge(builder, closed, last, last->action == ACTION_UNDO ? AFTER_FAILURE : AFTER_END);
    closed->record.kind = SAVE_CLOSING;
    closed->survives_signal = true;
}

static void plan_failure_alone(struct builder *builder)
{
    begin_phase(builder, builder->input->failed_phase ? builder->input->failed_phase : "", PHASE_UNSEEN);
    struct step *failure = append_step(builder, ACTION_FAIL, NULL, "fail");
    failure->note = builder->input->failure;
    plan_failure(builder, NULL, failure, NULL);
}

/* Install, upgrade and rollback */

static void plan_namespace(struct builder *builder)
{
    const struct revision *revision = builder->input->target.revision;
    if (builder->input->namespace == NAMESPACE_EXISTS || !builder->options->create_namespace)
        return;
    struct resource fields = { .path = "--create-namespace", .ref = { &kube_namespaces, NULL, revision->namespace } };
    fields.object = object_keep(builder->arena, cluster_new_object(fields.ref));
    object_set_label(fields.object, "name", revision->namespace);
    resource_set_name(&fields, builder->arena, revision->namespace);
    /* Unmarked, the chart's own Namespace would be refused as somebody else's by a run that resumes this one. */
    if (roster_find(&builder->roster, fields.key))
        ownership_mark(fields.object, revision);
    fields.presence = builder->input->namespace == NAMESPACE_MISSING ? PRESENCE_ABSENT : PRESENCE_UNREADABLE;
    begin_phase(builder, "namespace", PHASE_UNSEEN);
    append_step(builder, ACTION_CREATE_NAMESPACE, resource_copy(builder->arena, &fields), NULL);
}

/* Whether a run that died before it stored its own revision would need this one to start again. */
static bool is_needed_to_begin(const struct plan_input *input, const struct revision *old)
{
    return old == input->model || old->number == input->target.revision->number - 1;
}

/* Helm prunes the history first, which makes room under a quota. So do we, as far as that loses nothing. */
static const struct step *plan_beginning(struct builder *builder, const struct revisions *prior,
                                         const struct revisions *excess)
{
    const struct plan_input *input = builder->input;
    const struct revision *revision = input->target.revision, *last = revisions_last(prior);
    struct revisions early = { 0 }, late = { 0 };
    vector_each(each, excess)
        vector_push(builder->arena, is_needed_to_begin(input, *each) ? &late : &early, *each);
    forget(builder, &early, false);
    const struct step *begun = save(builder, revision, revision->status, NULL, RUN_UNDER_WAY);
    /* Inherited results are stored before the revision that they came from can be forgotten. */
    if (input->inherits_progress)
        append_step(builder, ACTION_CHECKPOINT, NULL, "checkpoint")->survives_signal = true;
    forget(builder, &late, false);
    if (input->operation == OPERATION_INSTALL && last && last->status == STATUS_UNINSTALLED)
        supersede(builder, last, "superseded by new release");
    return begun;
}

static bool is_superseded(const struct plan_input *input, const struct revisions *prior, const struct revision *old)
{
    /* As in Helm, so is a failed base; but not one that is the base only since a dead run superseded the true one. */
    bool is_base = input->operation == OPERATION_UPGRADE && old == history_base(prior);
    return old->status == STATUS_DEPLOYED ||
           (is_base && old->status == STATUS_FAILED && !(input->resumes && history_last_good(prior)));
}

static void plan_deployment(struct builder *builder, const char *outcome)
{
    const struct plan_input *input = builder->input;
    const struct revision *revision = input->target.revision;
    struct revisions prior = history_before(input->history, revision->number), excess = { 0 };
    if (input->operation != OPERATION_INSTALL)
        excess = history_excess(builder->arena, &prior, builder->options->history_max);

    plan_namespace(builder);
    plan_settling(builder);
    if (input->abandoned)
        save(builder, input->abandoned, STATUS_FAILED, NULL, RUN_INTERRUPTED);
    plan_crds(builder);
    const struct step *begun = plan_beginning(builder, &prior, &excess);
    plan_hooks(builder, hook_event_before(input->operation));
    plan_apply_phase(builder);
    plan_pruning(builder, false);
    const struct step *applied = input->operation == OPERATION_ROLLBACK ? builder->cursor : NULL;
    plan_wait_phase(builder);
    plan_pruning(builder, true);
    plan_hooks(builder, hook_event_after(input->operation));
    plan_leftovers(builder);

    /* Once all the work is done, a signal is too late to change the outcome. In this order, a run that dies in between
     * leaves a pending revision to resume, never two deployed ones. */
    const struct step *work = builder->cursor;
    vector_each(each, &prior) {
        if (is_superseded(input, &prior, *each) && !revisions_find(&excess, (*each)->number))
            supersede(builder, *each, NULL)->survives_signal = true;
    }
    save(builder, revision, STATUS_DEPLOYED, described(builder, outcome), RUN_ENDED)->survives_signal = true;
    plan_failure(builder, begun, work, applied);
}

/* Uninstall and test */

/* Lets the plan go on from `before` whether or not the steps since then succeed, unless a signal comes. */
static void tolerate_since(struct builder *builder, const struct step *before)
{
    const struct step *tolerated = builder->cursor;
    if (tolerated == before)
        return;
    builder->cursor = before;
    begin_records(builder);
    append_join(builder, "regardless", &(struct steps){ &tolerated, 1 }, AFTER_END)->survives_signal = false;
}

/* Returns the step that puts the run on record. */
static const struct step *plan_removal(struct builder *builder, struct resources *namespace)
{
    const struct revision *revision = builder->input->target.revision;
    const struct step *begun = NULL;
    plan_settling(builder);

    /* The revision keeps its status while these hooks run, so that one that fails leaves the release as it was. Once
     * we have begun to delete, they have run for good. */
    if (has_hooks(builder, "pre-delete") && !builder->input->deleting_began) {
        begun = save(builder, revision, revision->status, NULL, RUN_UNDER_WAY);
        plan_hooks(builder, "pre-delete");
    }
    const struct step *deleting =
        save(builder, revision, STATUS_UNINSTALLING, "Deletion in progress (or silently failed)", RUN_UNDER_WAY);
    struct resources deleted = plan_deletion(builder);

    const struct step *before = builder->cursor;
    if (builder->options->wait != WAIT_HOOKS_ONLY)
        plan_awaiting_gone(builder, "wait", &deleted, NULL);
    tolerate_since(builder, before);
    before = builder->cursor;
    plan_hooks(builder, "post-delete");
    tolerate_since(builder, before);
    plan_leftovers(builder);
    *namespace = plan_namespace_deletion(builder);
    return begun ? begun : deleting;
}

static void plan_uninstall(struct builder *builder)
{
    const struct plan_input *input = builder->input;
    struct revision *revision = input->target.revision;
    struct revisions prior = history_before(input->history, revision->number);
    struct resources namespace = { 0 };
    const struct step *begun = revision->status == STATUS_UNINSTALLED ? NULL : plan_removal(builder, &namespace);
    const struct step *work = builder->cursor;

    if (builder->options->keep_history) {
        vector_each(each, &prior) {
            if ((*each)->status == STATUS_DEPLOYED)
                supersede(builder, *each, NULL)->survives_signal = true;
        }
        save(builder, revision, STATUS_UNINSTALLED, described(builder, "Uninstallation complete"), RUN_ENDED)
            ->survives_signal = true;
    } else {
        /* The last record goes last: until then it tells a second run what is left to do. */
        forget(builder, &prior, begun != NULL);
        forget(builder, &(struct revisions){ &revision, 1 }, begun != NULL);
    }
    if (builder->options->wait != WAIT_HOOKS_ONLY)
        plan_awaiting_gone(builder, "wait-namespace", &namespace, NULL);
    if (begun)
        plan_failure(builder, begun, work, NULL);
}

static void plan_test(struct builder *builder)
{
    const struct revision *revision = builder->input->target.revision;
    plan_hooks(builder, "test");
    const struct step *tests = steal_pointer(&builder->cursor);
    if (!tests)
        return;
    struct step *saved = save(builder, revision, revision->status, NULL, revision->run.state);
    add_edge(builder, saved, tests, AFTER_END);
    saved->survives_signal = true;
}

static void learn_secrets(struct mask *mask, const struct contents *contents)
{
    const struct resources *lists[] = { &contents->resources, &contents->hooks };
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        vector_each(each, lists[i]) {
            mask_add_secret(mask, (*each)->object);
            mask_add_secret(mask, (*each)->live);
        }
    }
}

int plan_build(const struct plan **out, struct arena *arena, const struct plan_input *input, struct error **error)
{
    struct mask *mask = input->mask ? input->mask : mask_new(arena);
    learn_secrets(mask, &input->target);
    vector_each(contents, &input->earlier)
        learn_secrets(mask, contents);

    struct plan *plan = arena_make(arena, struct plan);
    *plan = (struct plan){ input->operation,
                           input->target.revision,
                           input->run,
                           input->options,
                           input->progress,
                           input->inherits_progress,
                           mask,
                           &input->target,
                           input->earlier.count ? input->earlier.items : NULL,
                           input->namespace == NAMESPACE_MISSING };
    cleanup_arena struct arena *scratch = arena_new();
    struct builder builder = { arena, scratch, input, input->options, plan, .once = input->run->once };
    index_objects(&builder);
    builder.may_pull_forward = operation_deploys(input->operation) && !input->failure && !input->last_hooks_began;
    expect_hooks(&builder, hook_event_before(input->operation));
    if (operation_deploys(input->operation))
        expect_hooks(&builder, hook_event_after(input->operation));

    if (input->failure)
        plan_failure_alone(&builder);
    else if (input->operation == OPERATION_INSTALL)
        plan_deployment(&builder, "Install complete");
    else if (input->operation == OPERATION_UPGRADE)
        plan_deployment(&builder, "Upgrade complete");
    else if (input->operation == OPERATION_ROLLBACK)
        plan_deployment(&builder, NULL);
    else if (input->operation == OPERATION_UNINSTALL)
        plan_uninstall(&builder);
    else
        plan_test(&builder);
    *out = plan;
    return builder.error ? error_take(error, &builder.error) : 0;
}
