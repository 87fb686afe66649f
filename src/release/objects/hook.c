#include "release/objects/hook.h"

#include "base/encoding.h"
#include "base/memory.h"
#include "ready/ready.h"
#include "release/objects/ownership.h"

/* Seconds by which the clocks of Helm's machine and of the server may differ. */
#define CLOCK_SKEW 2

static const char *const events[][2] = {
    [OPERATION_INSTALL] = { "pre-install", "post-install" },
    [OPERATION_UPGRADE] = { "pre-upgrade", "post-upgrade" },
    [OPERATION_ROLLBACK] = { "pre-rollback", "post-rollback" },
    [OPERATION_UNINSTALL] = { "pre-delete", "post-delete" },
    [OPERATION_TEST] = { "test", NULL },
};

const char *hook_event_before(enum operation_kind kind)
{
    return events[kind][0];
}

const char *hook_event_after(enum operation_kind kind)
{
    return events[kind][1];
}

static int compare_calls(const void *a, const void *b)
{
    const struct manifest_hook *first = &((const struct hook_call *)a)->resource->hook->definition;
    const struct manifest_hook *second = &((const struct hook_call *)b)->resource->hook->definition;
    if (first->weight != second->weight)
        return first->weight < second->weight ? -1 : 1;
    return text_compare(text_of(first->name), text_of(second->name));
}

/* The server could choose the suffix, but then a create whose reply is lost could not be repeated, and a run that
 * resumes could not find its hook. Like the server's, ours leaves the name short enough for a label. */
static const char *generated_name(struct arena *arena, const struct resource *resource, const char *stamp)
{
    cleanup_buffer struct buffer digest = { 0 };
    sha256_hex(&digest, text_of(stamp));
    return arena_printf(arena, "%.57s%.6s", object_get_string(resource->object, "metadata.generateName", ""),
                        buffer_string(&digest));
}

const char *hook_run_id(struct arena *arena, const struct run *run, const char *event)
{
    if (run->round && !string_equal(event, hook_event_before(run->operation)))
        return arena_printf(arena, "%s.%d", run->id, run->round);
    return run->id ? run->id : "";
}

struct hook_calls hook_calls_for(struct arena *arena, const struct contents *contents, const char *event,
                                 const struct run *run)
{
    const char *run_id = hook_run_id(arena, run, event);
    struct hook_calls calls = { 0 };
    vector_each(each, &contents->hooks) {
        /* As in Helm, a hook that names the event twice runs twice. */
        vector_each(named, &(*each)->hook->definition.events) {
            if (!string_equal(*named, event))
                continue;
            struct hook_call call = { *each, event, arena_printf(arena, "%s/%s/%zu", run_id, event, calls.count) };
            if (!*(*each)->ref.name)
                call.resource = resource_renamed(arena, *each, generated_name(arena, *each, call.stamp));
            vector_push(arena, &calls, call);
        }
    }
    vector_sort(&calls, compare_calls);
    return calls;
}

struct hook_calls hook_calls_of_run(struct arena *arena, const struct contents *contents, const struct run *run)
{
    const char *reached[] = { hook_event_before(run->operation), hook_event_after(run->operation),
                              operation_deploys(run->operation) ? HOOK_EVENT_FAILURE : NULL };
    struct hook_calls all = { 0 };
    for (size_t i = 0; i < ARRAY_LENGTH(reached) && reached[i]; i++) {
        struct hook_calls calls = hook_calls_for(arena, contents, reached[i], run);
        vector_each(call, &calls)
            vector_push(arena, &all, *call);
    }
    return all;
}

bool hook_has_stamp(json_object *live, const char *stamp)
{
    return live && string_equal(object_annotation(live, HOOK_STAMP), stamp);
}

bool hook_is_from_run(json_object *live, const struct run *run)
{
    const char *stamp = object_annotation(live, HOOK_STAMP);
    return stamp && run->id && text_is((struct text){ stamp, strcspn(stamp, "./") }, run->id);
}

void hook_mark(json_object *object, const char *stamp, const struct revision *revision)
{
    cleanup_free char *release = xprintf("%s/%s", revision->namespace, revision->name);
    object_set_annotation(object, HOOK_STAMP, stamp);
    object_set_annotation(object, HOOK_RELEASE, release);
}

bool hook_is_foreign(json_object *live, const struct revision *revision)
{
    cleanup_free char *release = xprintf("%s/%s", revision->namespace, revision->name);
    const char *marked = object_annotation(live, HOOK_RELEASE);
    return (marked && !string_equal(marked, release)) || ownership_of(live, revision) == OWNER_OTHER_RELEASE;
}

bool hook_came_from(json_object *live, const struct hook *hook, const struct revision *revision)
{
    if (!hook_is_declared(live) || hook_is_foreign(live, revision))
        return false;
    if (object_annotation(live, HOOK_RELEASE) || hook_is_from_run(live, &revision->run))
        return true;
    /* Helm leaves no mark, but its record says when the hook ran. */
    struct timestamp created;
    return hook->last_run.started.set && hook->last_run.completed.set &&
           timestamp_parse(&created, object_text(object_get(live, "metadata.creationTimestamp"))) &&
           created.seconds >= hook->last_run.started.seconds - CLOCK_SKEW &&
           created.seconds <= hook->last_run.completed.seconds + CLOCK_SKEW;
}

bool hook_has_policy(const struct resource *resource, const char *policy)
{
    const struct strings *policies = &resource->hook->definition.delete_policies;
    if (resource_is_definition(resource))
        return false;
    return policies->count ? strings_contain(policies, policy) : string_equal(policy, "before-hook-creation");
}

bool hook_is_declared(json_object *live)
{
    /* The items of a List that is a hook have only our stamp. */
    return object_annotation(live, HOOK_ANNOTATION) || object_annotation(live, HOOK_STAMP);
}

bool hook_is_running(json_object *live)
{
    return ready_runs_to_end(object_get_string(live, "apiVersion", ""), object_kind(live)) &&
           !ready_has_finished(live) && !object_get_bool(live, "spec.suspend", false);
}

bool hook_has_ttl(json_object *object)
{
    return object_is(object, "batch", "Job") && json_object_is_type(object_get(object, HOOK_TTL_FIELD), json_type_int);
}

const char *hook_given_name(const struct resource *hook)
{
    const char *prefix = object_get_string(hook->object, "metadata.generateName", NULL);
    return prefix && !*hook->hook->definition.name ? prefix : hook->ref.name;
}

bool hook_is_called(const struct resource *hook, const char *name)
{
    cleanup_free char *label = xprintf("%s/%s", object_kind(hook->object), hook_given_name(hook));
    return string_equal(name, hook_given_name(hook)) || text_equal_ignoring_case(text_of(name), text_of(label));
}
