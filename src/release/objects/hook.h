/* hook.h: which hooks an event runs, in what order and under what names, and what their annotations ask for. Pure. */
#pragma once

#include "release/objects/contents.h"

/* On every hook that we create: "RUN/EVENT/POSITION". It tells a hook of this very step from any other's leftover. */
#define HOOK_STAMP "hookrun/run"
/* On a Job whose ttlSecondsAfterFinished is held back until its result is stored: the seconds. */
#define HOOK_HELD_TTL "hookrun/ttl-seconds-after-finished"

/* One running of one hook object. */
struct hook_call {
    struct resource *resource; /* with a name of its own if the manifest has only a generateName */
    const char *stamp;
};

struct hook_calls {
    struct hook_call *items;
    size_t count, capacity;
};

/* The names of an operation's two events. Either may be NULL. */
const char *hook_event_before(enum operation_kind kind);
const char *hook_event_after(enum operation_kind kind);

/* The hooks of `event` by weight, then name. The same run always gets the same stamps and generated names. */
struct hook_calls hook_calls_for(struct arena *arena, const struct contents *contents, const char *event,
                                 const char *run_id);

/* Whether `stamp`, which may be NULL, was made by this run. */
bool hook_stamp_is_from(const char *stamp, const char *run_id);

/* Whether the hook has this delete policy, given or by default. A CRD has none: its instances would go with it. */
bool hook_has_policy(const struct resource *resource, const char *policy);

/* Whether a live object says that it is a hook. */
bool hook_is_declared(json_object *live);
/* Whether a live Job or Pod is running, or may yet run. */
bool hook_is_running(json_object *live);
