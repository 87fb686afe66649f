#include "release/objects/hook.h"

#include "base/encoding.h"
#include "ready/ready.h"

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

struct hook_calls hook_calls_for(struct arena *arena, const struct contents *contents, const char *event,
                                 const char *run_id)
{
    struct hook_calls calls = { 0 };
    vector_each(each, &contents->hooks) {
        /* As in Helm, a hook that names the event twice runs twice. */
        vector_each(named, &(*each)->hook->definition.events) {
            if (!string_equal(*named, event))
                continue;
            const char *stamp = arena_printf(arena, "%s/%s/%zu", run_id ? run_id : "", event, calls.count);
            const char *name = *(*each)->ref.name ? (*each)->ref.name : generated_name(arena, *each, stamp);
            vector_push(arena, &calls, (struct hook_call){ resource_renamed(arena, *each, name), stamp });
        }
    }
    vector_sort(&calls, compare_calls);
    return calls;
}

bool hook_stamp_is_from(const char *stamp, const char *run_id)
{
    return stamp && run_id && text_is((struct text){ stamp, strcspn(stamp, "/") }, run_id);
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
