#include "release/recovery/edits.h"

#include "kube/string_data.h"
#include "release/objects/references.h"
#include "value/compare.h"

static bool has_applied(struct arena *arena, const struct run *run, const struct progress *progress)
{
    return progress_find(progress, hook_run_id(arena, run, "apply"), APPLIED_STEP, NULL) != NULL;
}

static bool is_last_hook(const struct run *run, const struct hook_call *call)
{
    return string_equal(call->event, hook_event_after(run->operation));
}

bool edits_last_hooks_began(const struct run *run, const struct progress *progress, const struct hook_calls *hooks)
{
    vector_each(call, hooks) {
        if (is_last_hook(run, call) &&
            (progress_find_hook(progress, call->stamp) || hook_has_stamp(call->resource->live, call->stamp)))
            return true;
    }
    return false;
}

/* Until when the run or its hooks were at work. A run that was cancelled noted that in its journal. After a kill, a
 * hook may have gone on to its end, or be going still. */
static struct moment end_of_work(const struct situation *situation, const struct revision *revision)
{
    struct moment end = situation->progress.stored;
    if (revision->run.state == RUN_ENDED) {
        text_to_integer(&end.seconds, text_of(revision->modified_at));
        text_to_integer(&end.version, text_of(revision->resource_version));
    }
    if (revision->run.state != RUN_UNDER_WAY && end.version)
        return end;
    vector_each(call, &situation->hooks) {
        json_object *live = call->resource->live;
        if (!is_last_hook(&revision->run, call) || !hook_has_stamp(live, call->stamp) ||
            step_result_is_final(progress_find_hook(&situation->progress, call->stamp)))
            continue;
        struct moment ended = hook_is_running(live) ? (struct moment){ INT64_MAX, INT64_MAX } : moment_of(live);
        end = (struct moment){ MAX(end.seconds, ended.seconds), MAX(end.version, ended.version) };
    }
    return end;
}

static bool was_written_after(json_object *live, struct moment end)
{
    int64_t edited = 0;
    array_each(entry, object_get(live, "metadata.managedFields")) {
        int64_t time = moment_of_entry(entry);
        if (!string_equal(object_get_string(entry, "manager", ""), "helm") &&
            !string_equal(object_get_string(entry, "subresource", ""), "status"))
            edited = MAX(edited, time);
    }
    /* Taking a field out leaves no entry, and only an object without a status can be told by its version alone. */
    bool is_newer = moment_of(live).version > end.version;
    return edited > end.seconds || (is_newer && (edited == end.seconds || !object_get(live, "status")));
}

static bool holds(json_object *live, json_object *object)
{
    cleanup_object json_object *restored = string_data_restored(live, object);
    return compare_holds(restored, object);
}

static bool runs_other_images(json_object *live, json_object *object)
{
    array_each(wanted, object_get(object_pod_template(object), "spec.containers")) {
        array_each(present, object_get(object_pod_template(live), "spec.containers")) {
            if (string_equal(object_get_string(wanted, "name", ""), object_get_string(present, "name", "")) &&
                !text_has_suffix(object_text(object_get(present, "image")), object_text(object_get(wanted, "image"))))
                return true;
        }
    }
    return false;
}

/* Whenever it happened, no hook is taken to have put back an earlier revision's pods, or to have changed an image. */
static bool was_undone(const struct resource *resource, const struct resource *before)
{
    json_object *pods = object_pod_template(resource->object), *live_pods = object_pod_template(resource->live);
    if (!pods || compare_holds(live_pods, pods))
        return false;
    return runs_other_images(resource->live, resource->object) ||
           (before && object_pod_template(before->object) &&
            compare_holds(live_pods, object_pod_template(before->object)));
}

struct resources edits_after_run(struct arena *arena, const struct situation *situation, const struct contents *target,
                                 const struct contents_list *earlier)
{
    const struct run *run = &target->revision->run;
    struct resources edited = { 0 };
    if (run->state != RUN_ENDED && !has_applied(arena, run, &situation->progress) &&
        !edits_last_hooks_began(run, &situation->progress, &situation->hooks))
        return edited;

    struct moment end = end_of_work(situation, target->revision);
    struct table before = { 0 };
    if (earlier->count)
        contents_index(&before, arena, &earlier->items[0].resources);
    vector_each(each, &target->resources) {
        const struct resource *resource = *each;
        json_object *live = resource->live;
        bool may_expire = object_get(resource->object, "spec.ttlSecondsAfterFinished");
        if (live ? object_is_being_deleted(live) || was_undone(resource, table_get(&before, text_of(resource->key))) ||
                       (was_written_after(live, end) && !holds(live, resource->object))
                 : !may_expire)
            vector_push(arena, &edited, *each);
    }
    return edited;
}
