#include "release/plan/builder.h"

void begin_phase(struct builder *builder, const char *name, enum phase_kind kind)
{
    bool follows_failure = builder->phase && builder->phase->follows_failure;
    builder->phase = arena_make(builder->arena, struct phase);
    *builder->phase = (struct phase){ name, kind, follows_failure, builder->plan->phases.count };
}

/* A hook is the same step whether it runs or not, and so finds its progress. */
static const char *plain_id(const struct builder *builder, enum action action, const struct resource *resource)
{
    const char *verb = action_name(action == ACTION_REUSE || action == ACTION_SKIP ? ACTION_RUN : action);
    return arena_printf(builder->arena, "%s/%s/%s", builder->phase->name, verb, resource->key);
}

/* What comes again, as a hook does that names its event twice, is numbered from the second time on. */
static const char *numbered(const struct builder *builder, const char *id)
{
    const size_t *uses = table_get(&builder->ids, text_of(id));
    return uses ? arena_printf(builder->arena, "%s#%zu", id, *uses + 1) : id;
}

const char *next_id(struct builder *builder, enum action action, const struct resource *resource)
{
    return numbered(builder, plain_id(builder, action, resource));
}

static const char *take_id(struct builder *builder, const char *id)
{
    const char *taken = numbered(builder, id);
    size_t *uses = table_get(&builder->ids, text_of(id));
    if (!uses) {
        uses = arena_make(builder->scratch, size_t);
        table_set(builder->scratch, &builder->ids, text_of(id), uses);
    }
    ++*uses;
    return taken;
}

struct step *add_step(struct builder *builder, enum action action, const struct resource *resource, const char *name)
{
    struct plan *plan = builder->plan;
    struct phase *phase = builder->phase;
    if (phase->index == plan->phases.count)
        vector_push(builder->arena, &plan->phases, phase);

    const char *id =
        resource ? plain_id(builder, action, resource) : arena_printf(builder->arena, "%s/%s", phase->name, name);
    struct step *step = arena_make(builder->arena, struct step);
    *step = (struct step){ take_id(builder, id), plan->steps.count, phase, action, resource };
    step->survives_signal = action == ACTION_JOIN;
    vector_push(builder->arena, &plan->steps, step);
    return step;
}

void add_edge(struct builder *builder, struct step *step, const struct step *earlier, enum condition condition)
{
    if (earlier)
        vector_push(builder->arena, &step->after, (struct edge){ earlier, condition });
}

struct step *append_step(struct builder *builder, enum action action, const struct resource *resource, const char *name)
{
    struct step *step = add_step(builder, action, resource, name);
    add_edge(builder, step, builder->cursor, AFTER_SUCCESS);
    builder->cursor = step;
    return step;
}

struct step *append_join(struct builder *builder, const char *name, const struct steps *steps, enum condition condition)
{
    const struct step *cursor = builder->cursor;
    struct step *join = append_step(builder, ACTION_JOIN, NULL, name);
    vector_each(each, steps)
        add_edge(builder, join, *each == cursor ? NULL : *each, condition);
    return join;
}

void plan_reading(struct builder *builder, const struct resources *resources)
{
    bool is_needed = false;
    vector_each(each, resources)
        is_needed |= builder->may_be_stale || (*each)->presence == PRESENCE_UNREAD;
    if (!is_needed)
        return;
    struct step *step = append_step(builder, ACTION_READ, NULL, "read");
    step->resources = *resources;
    step->survives_signal = builder->phase->follows_failure && builder->phase->kind != PHASE_HOOKS;
}
