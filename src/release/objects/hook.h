/* hook.h: which hooks an event runs, in what order and under what names, and what their annotations ask for. Pure. */
#pragma once

#include "release/objects/contents.h"

/* On every hook that we create: "RUN/EVENT/POSITION". It tells a hook of this very step from any other's leftover. */
#define HOOK_STAMP "hookrun/run"
/* On every hook that we create: "NAMESPACE/RELEASE". */
#define HOOK_RELEASE "hookrun/release"
/* On a Job whose ttlSecondsAfterFinished is held back until its result is stored: the seconds. */
#define HOOK_HELD_TTL "hookrun/ttl-seconds-after-finished"
#define HOOK_TTL_FIELD "spec.ttlSecondsAfterFinished"

/* One running of one hook object. */
struct hook_call {
    struct resource *resource; /* with a name of its own if the manifest has only a generateName */
    const char *event, *stamp;
};

struct hook_calls {
    struct hook_call *items;
    size_t count, capacity;
};

/* The names of an operation's two events. Either may be NULL. */
const char *hook_event_before(enum operation_kind kind);
const char *hook_event_after(enum operation_kind kind);

/* The hooks of `event` by weight, then name. The same run always gets the same stamps and generated names, until it
 * begins another round, which is a new run to the hooks that come after the objects. */
struct hook_calls hook_calls_for(struct arena *arena, const struct contents *contents, const char *event,
                                 const struct run *run);
/* Those of all the events that the run's operation can reach, in order. */
struct hook_calls hook_calls_of_run(struct arena *arena, const struct contents *contents, const struct run *run);

/* The id by which the run goes in what it does for `event`. */
const char *hook_run_id(struct arena *arena, const struct run *run, const char *event);

/* Whether a live object has this stamp; and whether it has any of this run's, from whichever round. */
bool hook_has_stamp(json_object *live, const char *stamp);
bool hook_is_from_run(json_object *live, const struct run *run);

/* Marks an object as a hook of the release. */
void hook_mark(json_object *object, const char *stamp, const struct revision *revision);
/* Whether a live object was provably made as `hook`, by `revision` or an earlier one of the release. */
bool hook_came_from(json_object *live, const struct hook *hook, const struct revision *revision);
/* Whether it was provably made as a hook of some other release. */
bool hook_is_foreign(json_object *live, const struct revision *revision);

/* Whether the hook has this delete policy, given or by default. A CRD has none: its instances would go with it. */
bool hook_has_policy(const struct resource *resource, const char *policy);

/* Whether a live object says that it is a hook. */
bool hook_is_declared(json_object *live);
/* Whether a live Job or Pod is running, or may yet run. */
bool hook_is_running(json_object *live);
/* Whether an object is a Job that would be removed some time after its end. */
bool hook_has_ttl(json_object *object);
/* Its name in the chart, which for one with a generateName is that. */
const char *hook_given_name(const struct resource *hook);
/* Whether the user can mean it by `name`: that name, or "Kind/name". */
bool hook_is_called(const struct resource *hook, const char *name);
