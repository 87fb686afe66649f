#include "release/check/checker.h"

#include "chart/annotations.h"
#include "release/objects/hook.h"

#define MOST_REFUSALS_SHOWN 50

void checker_find(struct checker *checker, const struct step *step, enum check_verdict verdict, const char *format, ...)
{
    struct finding *finding = finding_of(checker, step);
    if (finding->verdict >= verdict)
        return;
    cleanup_buffer struct buffer message = { 0 }, masked = { 0 };
    if (step->resource)
        buffer_printf(&message, "%s: %s: ", step->resource->path, resource_label(step->resource).text);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    mask_apply(&masked, checker->plan->mask, buffer_text(&message));
    finding->verdict = verdict;
    finding->message = arena_string(checker->arena, buffer_text(&masked));
}

void checker_put_off(struct checker *checker, const struct step *step, const char *reason)
{
    checker_find(checker, step, CHECK_NOT_CHECKED, "%s", reason);
    finding_of(checker, step)->reason = reason;
}

json_object *checker_read(struct checker *checker, struct kube_ref ref)
{
    struct text question = text_of(arena_printf(checker->arena, "%s/%s/%s/%s", ref.type->api_version, ref.type->plural,
                                                ref.namespace ? ref.namespace : "", ref.name ? ref.name : ""));
    json_object **answer = table_get(&checker->answers, question);
    if (answer)
        return *answer;
    answer = arena_make(checker->arena, json_object *);
    table_set(checker->arena, &checker->answers, question, (void *)answer);

    cleanup_error struct error *failure = NULL;
    kube_call(answer, checker->cluster->client,
              &(struct kube_request){ ref.name ? KUBE_GET : KUBE_LIST, ref, .is_extra = true }, &failure);
    if (error_is(failure, ERROR_NOT_FOUND))
        *answer = json_object_new_object();
    return *answer ? object_keep(checker->arena, *answer) : NULL;
}

bool step_discards(const struct step *step)
{
    return step->action == ACTION_DISCARD && !step->hook.after_failure && !step->phase->follows_failure;
}

bool step_deletes(const struct checker *checker, const struct step *step)
{
    const struct plan *plan = checker->plan;
    if (step->phase->follows_failure)
        return false;
    if (step->action == ACTION_DELETE)
        return removal_fate(&step->removal, plan->revision, NULL, NULL) == FATE_DELETE;
    if (step->action != ACTION_CLEAR)
        return false;
    enum clearing clearing = step_clearing(plan, step, step->resource->live, NULL);
    return clearing == CLEARING_DELETE || clearing == CLEARING_LET_END;
}

bool step_changes(const struct checker *checker, const struct step *step)
{
    return (step->action == ACTION_APPLY || step->action == ACTION_RUN || step->action == ACTION_CREATE_NAMESPACE) &&
           !step->phase->follows_failure && finding_of(checker, step)->verdict != CHECK_UNCHANGED;
}

static bool allows_recreation(json_object *object)
{
    return string_equal(object_annotation(object, RECREATE_ANNOTATION), "true");
}

/* What a revision's annotation let it recreate, a rollback of that revision may recreate too. */
bool step_may_recreate(const struct plan *plan, const struct step *step)
{
    const struct resource *resource = step->resource;
    if (step->action != ACTION_APPLY || !resource->live || recreation_obstacle(resource))
        return false;
    return plan->options->recreate || allows_recreation(resource->object) ||
           (plan->operation == OPERATION_ROLLBACK && allows_recreation(resource->live));
}

static void add_once(struct strings *strings, struct table *seen, struct arena *arena, const char *string)
{
    if (table_get(seen, text_of(string)))
        return;
    table_set(arena, seen, text_of(string), (void *)string);
    vector_push(arena, strings, string);
}

static void collect(struct checker *checker)
{
    struct check *check = checker->check;
    struct table seen = { 0 };
    vector_each(step, &checker->plan->steps) {
        const struct finding *finding = finding_of(checker, *step);
        if (finding->verdict == CHECK_REFUSED) {
            add_once(&check->refusals, &seen, checker->arena, finding->message);
            check->conflicts += finding->is_conflict;
            check->protections += finding->destroys && checker->plan->options->protect_data;
        } else if (finding->verdict == CHECK_DOUBTFUL) {
            add_once(&check->warnings, &seen, checker->arena, finding->message);
        }
        if (finding->destroys && finding->verdict != CHECK_REFUSED)
            add_once(&check->warnings, &seen, checker->arena,
                     arena_printf(checker->arena, "%s %s destroys data: %s; --protect-data would refuse this",
                                  (*step)->action == ACTION_APPLY ? "scaling down" : "deleting",
                                  resource_label((*step)->resource).text, finding->destroys));
        if ((*step)->action == ACTION_DELETE && (*step)->note)
            add_once(&check->warnings, &seen, checker->arena,
                     arena_printf(checker->arena, "%s: %s", resource_label((*step)->resource).text, (*step)->note));
    }
}

int check_plan(struct check *out, struct arena *arena, struct cluster *cluster, const struct plan *plan, unsigned depth,
               struct error **error)
{
    *out = (struct check){ arena_calloc(arena, plan->steps.count, sizeof *out->findings) };
    struct checker checker = { arena, cluster, plan, out };
    if ((depth & CHECK_ORDER) && check_order(&checker, error) < 0)
        return -1;
    if ((depth & (CHECK_WRITES | CHECK_IMMUTABLE)) && check_writes(&checker, !(depth & CHECK_WRITES), error) < 0)
        return -1;
    if (depth & CHECK_WRITES) {
        check_quotas(&checker);
        check_ports(&checker);
    }
    if (depth & CHECK_DATA)
        check_data(&checker);
    collect(&checker);
    return 0;
}

int check_report_refusals(const struct check *check, const struct plan *plan, struct error **error)
{
    const struct strings *refusals = &check->refusals;
    if (refusals->count == 0)
        return 0;
    bool would_fail = check->protections < refusals->count;
    error_set(error, "the %s would %s, so nothing was changed:", operation_name(plan->operation),
              would_fail ? "fail" : "destroy data");
    for (size_t i = 0; i < MIN(refusals->count, MOST_REFUSALS_SHOWN); i++)
        error_add(error, "\n  %s", refusals->items[i]);
    if (refusals->count > MOST_REFUSALS_SHOWN)
        error_add(error, "\n  and %zu more", refusals->count - MOST_REFUSALS_SHOWN);
    if (would_fail && !plan->options->skip_preflight)
        error_add(error, "\n--skip-preflight goes on without this check");
    return -1;
}
