#include "release/preview/preview.h"

#include "release/objects/difference.h"
#include "value/compare.h"

struct previewer {
    struct arena *arena;
    struct preview *preview;
    bool with_diffs;
    struct error *failure;
};

const char *preview_action_name(enum preview_action action)
{
    static const char *const names[] = { "create", "update", "delete", "keep", "unchanged", "run", "skip", "wait" };
    return names[action];
}

const char *hook_change_name(enum hook_change_kind kind)
{
    static const char *const names[] = { "new", "changed", "gone" };
    return names[kind];
}

const char *preview_name(struct arena *arena, const struct resource *resource)
{
    const char *prefix = object_get_string(resource->object, "metadata.generateName", NULL);
    bool is_generated = prefix && !*(resource->hook ? resource->hook->definition.name : resource->ref.name);
    return is_generated ? arena_printf(arena, "%s*", prefix) : resource->ref.name;
}

static struct text diff_of(struct previewer *previewer, const struct resource *resource, json_object *before,
                           json_object *after)
{
    cleanup_buffer struct buffer diff = { 0 };
    struct error *failure = NULL;
    if (previewer->with_diffs && difference_add(&diff, before, after, previewer->preview->plan->mask, &failure) < 0) {
        error_wrap(&failure, "comparing %s", resource_label(resource).text);
        error_take(&previewer->failure, &failure);
    }
    return buffer_finish(&diff, previewer->arena);
}

static void show_change(struct previewer *previewer, struct preview_step *shown, json_object *before,
                        json_object *after)
{
    shown->before = before;
    shown->after = after;
    shown->diff = diff_of(previewer, shown->resource, before, after);
}

/* A new object is shown as its manifest has it: the addresses and names that a dry run makes up would not be kept. So
 * is one of which the server would not say what becomes of it. */
static void foresee_apply(struct previewer *previewer, struct preview_step *shown, const struct finding *finding)
{
    const struct step *step = shown->step;
    const struct resource *resource = step->resource;
    json_object *live = object_is_being_deleted(resource->live) ? NULL : resource->live;
    json_object *previous = step->action == ACTION_APPLY && live && step->apply.previous ? step->apply.previous : live;
    bool is_recreated = step->action == ACTION_APPLY && step->apply.is_recreated;
    shown->action = live && !is_recreated ? PREVIEW_UPDATE : PREVIEW_CREATE;
    if (finding->result)
        show_change(previewer, shown, live, finding->result);
    else if (finding->verdict != CHECK_UNCHANGED)
        show_change(previewer, shown, previous, resource->object);

    bool is_same = previewer->with_diffs
                       ? shown->diff.length == 0
                       : finding->verdict == CHECK_UNCHANGED ||
                             (compare_equal(previous, resource->object) && compare_holds(live, resource->object));
    if (shown->action == PREVIEW_UPDATE && is_same && !shown->refusal)
        shown->action = PREVIEW_UNCHANGED;
    if (live != resource->live)
        shown->note = "once the one that is being deleted is gone";
}

/* False if there is nothing to show. */
static bool foresee_removal(struct previewer *previewer, struct preview_step *shown)
{
    const struct step *step = shown->step;
    enum fate fate = removal_fate(&step->removal, previewer->preview->plan->revision, NULL, NULL);
    shown->action = fate == FATE_DELETE ? PREVIEW_DELETE : PREVIEW_KEEP;
    if (fate != FATE_DELETE)
        shown->note = fate_name(fate);
    else if (step->removal.reason != REMOVAL_RECREATE)
        show_change(previewer, shown, step->resource->live, NULL);
    return step->resource->live && !step->phase->follows_failure;
}

/* What is found of the clearing of a hook's name, and of its delete policies, is shown with the hook. */
static void add_findings(struct previewer *previewer, struct preview_step *shown, const struct step *step)
{
    const struct finding *finding = &previewer->preview->check->findings[step->index];
    if (finding->verdict == CHECK_REFUSED && !shown->refusal)
        shown->refusal = finding->message;
    if (finding->verdict == CHECK_NOT_CHECKED && step == shown->step)
        shown->note = arena_printf(previewer->arena, "not checked: %s", finding->reason);
    if (finding->destroys)
        shown->destroys = finding->destroys;
}

static bool foresee(struct previewer *previewer, struct preview_step *shown)
{
    const struct step *step = shown->step;
    add_findings(previewer, shown, step);
    switch (step->action) {
    case ACTION_CREATE_NAMESPACE:
    case ACTION_APPLY:
        foresee_apply(previewer, shown, &previewer->preview->check->findings[step->index]);
        return step->action == ACTION_APPLY || step->resource->presence == PRESENCE_ABSENT;
    case ACTION_DELETE:
        return foresee_removal(previewer, shown);
    case ACTION_RUN:
        add_findings(previewer, shown, step->after.items[0].step);
        shown->action = PREVIEW_RUN;
        return true;
    case ACTION_REUSE:
    case ACTION_SKIP:
        shown->action = PREVIEW_SKIP;
        return true;
    case ACTION_AWAIT:
        return step->await.kind != AWAIT_KIND_DEFINITION;
    case ACTION_AWAIT_GONE:
        shown->note = NULL;
        return step->phase->kind == PHASE_WAIT && step->resource->live;
    default:
        return step->action == ACTION_SETTLE;
    }
}

static void add_step(struct previewer *previewer, const struct step *step)
{
    struct preview *preview = previewer->preview;
    struct preview_step shown = { PREVIEW_WAIT, step, step->resource, .note = step->note };
    struct preview_phase *phase = preview->phases.count ? &preview->phases.items[preview->phases.count - 1] : NULL;
    if (step->action == ACTION_DISCARD && preview->phases.count) {
        vector_each(hook, &phase->steps) {
            if (hook->step == step->hook.run)
                add_findings(previewer, hook, step);
        }
    }
    if (!step->resource || !foresee(previewer, &shown))
        return;
    if (!preview->phases.count || phase->phase != step->phase) {
        vector_push(previewer->arena, &preview->phases, (struct preview_phase){ step->phase });
        phase = &preview->phases.items[preview->phases.count - 1];
    }
    vector_push(previewer->arena, &phase->steps, shown);
    preview->counts[shown.action] += !step->phase->follows_failure;
}

/* Hooks with a generateName go by that, and those that share an identity by their events too. */
static struct text identity_of(struct arena *arena, const struct resource *hook, const struct table *taken)
{
    const char *identity =
        arena_printf(arena, "%s%s", hook->key, object_get_string(hook->object, "metadata.generateName", ""));
    while (table_get(taken, text_of(identity)))
        identity = arena_printf(arena, "%s+", identity);
    return text_of(identity);
}

static void compare_hooks(struct previewer *previewer, const struct resources *before, const struct resources *after)
{
    struct arena *arena = previewer->arena;
    struct table old = { 0 }, new = { 0 }, listed = { 0 };
    vector_each(each, before)
        table_set(arena, &old, identity_of(arena, *each, &old), *each);
    vector_each(each, after) {
        struct text identity = identity_of(arena, *each, &new);
        const struct resource *was = table_get(&old, identity);
        table_set(arena, &new, identity, *each);
        if (!was || !compare_equal(was->object, (*each)->object))
            vector_push(arena, &previewer->preview->hook_changes,
                        (struct hook_change){ was ? HOOK_IS_CHANGED : HOOK_IS_NEW, *each,
                                              diff_of(previewer, *each, was ? was->object : NULL, (*each)->object) });
    }
    vector_each(each, before) {
        struct text identity = identity_of(arena, *each, &listed);
        table_set(arena, &listed, identity, *each);
        if (!table_get(&new, identity))
            vector_push(arena, &previewer->preview->hook_changes,
                        (struct hook_change){ HOOK_IS_GONE, *each, diff_of(previewer, *each, (*each)->object, NULL) });
    }
}

int preview_make(struct preview *out, struct arena *arena, const struct plan *plan, const struct check *check,
                 bool with_diffs, struct error **error)
{
    *out = (struct preview){ plan, check };
    struct previewer previewer = { arena, out, with_diffs };
    vector_each(step, &plan->steps)
        add_step(&previewer, *step);
    if (with_diffs)
        compare_hooks(&previewer, plan->base ? &plan->base->hooks : &(struct resources){ 0 }, &plan->target->hooks);
    return previewer.failure ? error_take(error, &previewer.failure) : 0;
}

bool preview_has_changes(const struct preview *preview)
{
    return preview->plan->operation == OPERATION_INSTALL || preview->counts[PREVIEW_CREATE] ||
           preview->counts[PREVIEW_UPDATE] || preview->counts[PREVIEW_DELETE];
}
