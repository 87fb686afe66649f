#include "release/store/run.h"

#include "base/memory.h"

#include <limits.h>

#define RUN_OPERATION "hookrun/operation"
#define RUN_STATE "hookrun/state"
#define RUN_UNLOCKED "hookrun/unlocked"
#define RUN_JOURNALED "hookrun/journaled"
#define RUN_ROUND "hookrun/round"

static const char *const state_names[] = {
    [RUN_ENDED] = "ended",
    [RUN_UNDER_WAY] = "under-way",
    [RUN_INTERRUPTED] = "interrupted",
    [RUN_FAILING] = "failing",
};

static const struct {
    const char *annotation;
    size_t offset;
} strings[] = {
    { "hookrun/run", offsetof(struct run, id) },
    { "hookrun/inputs", offsetof(struct run, inputs) },
    { "hookrun/post-render", offsetof(struct run, post_render) },
    { "hookrun/undoes", offsetof(struct run, undoes) },
    { "hookrun/failed-phase", offsetof(struct run, failed_phase) },
    { "hookrun/holder", offsetof(struct run, holder) },
    { "hookrun/adopted", offsetof(struct run, adopted) },
    { "hookrun/once", offsetof(struct run, once) },
    { "hookrun/subcharts", offsetof(struct run, subcharts) },
};

struct run run_from_annotations(struct arena *arena, json_object *stored)
{
    struct run run = {
        .operation = operation_named(text_of(object_annotation(stored, RUN_OPERATION))),
        .unlocked = object_annotation(stored, RUN_UNLOCKED) != NULL,
        .journaled = object_annotation(stored, RUN_JOURNALED) != NULL,
    };
    for (size_t i = 0; i < ARRAY_LENGTH(strings); i++) {
        const char **field = (const char **)((char *)&run + strings[i].offset);
        *field = arena_strdup(arena, object_annotation(stored, strings[i].annotation));
    }
    for (size_t state = 0; state < ARRAY_LENGTH(state_names); state++) {
        if (string_equal(object_annotation(stored, RUN_STATE), state_names[state]))
            run.state = state;
    }
    int64_t round;
    if (text_to_integer(&round, text_of(object_annotation(stored, RUN_ROUND))) && round > 0 && round < INT_MAX)
        run.round = (int)round;
    return run;
}

void run_to_annotations(json_object *stored, const struct run *run)
{
    if (!run->id)
        return;
    object_set_annotation(stored, RUN_OPERATION, operation_name(run->operation));
    object_set_annotation(stored, RUN_STATE, state_names[run->state]);
    for (size_t i = 0; i < ARRAY_LENGTH(strings); i++) {
        const char *field = *(const char *const *)((const char *)run + strings[i].offset);
        if (field)
            object_set_annotation(stored, strings[i].annotation, field);
    }
    if (run->unlocked)
        object_set_annotation(stored, RUN_UNLOCKED, "true");
    if (run->journaled)
        object_set_annotation(stored, RUN_JOURNALED, "true");
    if (run->round) {
        cleanup_free char *round = xprintf("%d", run->round);
        object_set_annotation(stored, RUN_ROUND, round);
    }
}
