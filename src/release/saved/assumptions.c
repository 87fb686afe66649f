#include "release/saved/assumptions.h"

#include "base/encoding.h"
#include "release/objects/difference.h"
#include "value/compare.h"
#include "value/json.h"

#define MOST_NAMED 20

/* The cluster */

int assumptions_check_cluster(const struct assumptions *assumed, const struct cluster_identity *now,
                              struct error **error)
{
    static const char *const verdicts[CLUSTER_MARKS] = {
        [MARK_KUBE_SYSTEM] = "",
        [MARK_NAMESPACE] = ", or its namespace has been made anew",
        [MARK_ACCOUNT] = ", or its namespace has been made anew",
        [MARK_ADDRESS] = ", or for another address of this one",
    };
    for (size_t mark = 0; mark < CLUSTER_MARKS; mark++) {
        const char *then = assumed->cluster.marks[mark];
        /* The last revision's UID, which is checked next, is surer than an address. */
        if (!*then || !*now->marks[mark] || (mark == MARK_ADDRESS && assumed->last.number))
            continue;
        if (string_equal(then, now->marks[mark]))
            return 0;
        return error_set(error, "the plan was made for another cluster%s; check --kube-context and KUBECONFIG",
                         verdicts[mark]);
    }
    return 0;
}

/* The release */

struct assumed_revision assume_revision(const struct revision *last)
{
    if (!last)
        return (struct assumed_revision){ 0, "", STATUS_UNKNOWN, "" };
    /* A plan takes a pending revision for a failed one, and marks it so before it stores its own. */
    return (struct assumed_revision){ last->number, last->uid,
                                      revision_status_is_pending(last->status) ? STATUS_FAILED : last->status,
                                      last->run.holder && last->run.state != RUN_ENDED ? last->run.holder : "" };
}

int assumptions_check_revision(const struct assumptions *assumed, const struct revision *last, struct error **error)
{
    const struct assumed_revision *then = &assumed->last, now = assume_revision(last);
    if (now.number > then->number)
        return error_set(error, "the release has a newer revision: %d, which is %s", now.number,
                         revision_status_name(last->status));
    if (now.number != then->number || !string_equal(now.uid, then->uid))
        return error_set(error,
                         "the release no longer has the revision %d that the plan started from, or this is "
                         "another cluster",
                         then->number);
    if (last && (now.status != then->status || (*now.holder && !string_equal(now.holder, then->holder))))
        return error_set(error, "another run has worked on revision %d, which is now %s", now.number,
                         revision_status_name(last->status));
    return 0;
}

/* Steps. Saved files hold these ids and digests, so how they are made is part of the format. */

struct changes {
    struct arena *arena;
    struct strings lines;
};

static void add_json(struct buffer *out, struct arena *arena, json_object *field)
{
    buffer_add_byte(out, ' ');
    json_write(out, field ? object_to_value(arena, field) : VALUE_NONE, 0, NULL);
}

static json_object *item_at(json_object *array, size_t position)
{
    return position < array_length(array) ? json_object_array_get_idx(array, position) : NULL;
}

static void list_changes(struct changes *changes, const char *path, json_object *before, json_object *after,
                         json_object *stated);

/* What runs, and with which means and rights, is worth a review whoever fills it in. */
static bool always_counts(const char *key)
{
    static const char *const keys[] = { "image", "command", "resources", "securityContext", "serviceAccountName" };
    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++) {
        if (string_equal(key, keys[i]))
            return true;
    }
    return false;
}

static void list_member(struct changes *changes, const char *path, const char *key, json_object *before,
                        json_object *after, json_object *stated)
{
    json_object *old = object_member(before, key), *new = object_member(after, key);
    if (!compare_equal(old, new))
        list_changes(changes, arena_printf(changes->arena, "%s.%zu:%s", path, strlen(key), key), old, new,
                     always_counts(key) ? new : object_member(stated, key));
}

/* Adds a line for each field that changes, and none for those around it, which others may go on changing. Of a new
 * value that the manifest has not `stated`, only its presence counts: a port that the server picks, or a time that a
 * webhook adds, is different in each dry run. */
static void list_changes(struct changes *changes, const char *path, json_object *before, json_object *after,
                         json_object *stated)
{
    size_t known = changes->lines.count;
    if (compare_equal(before, after))
        return;
    if (object_is_map(after) && (!before || object_is_map(before))) {
        json_object_object_foreach(after, key, member) {
            if (member)
                list_member(changes, path, key, before, after, stated);
        }
        if (before) {
            json_object_object_foreach(before, old_key, old_member) {
                if (old_member && !object_member(after, old_key))
                    list_member(changes, path, old_key, before, after, stated);
            }
        }
    } else if (object_is_array(after) && (!before || object_is_array(before))) {
        for (size_t i = 0; i < MAX(array_length(before), array_length(after)); i++)
            list_changes(changes, arena_printf(changes->arena, "%s[%zu]", path, i), item_at(before, i),
                         item_at(after, i), item_at(stated, i));
    }
    if (changes->lines.count > known)
        return;
    struct buffer line = { 0 };
    buffer_add_string(&line, path);
    add_json(&line, changes->arena, before);
    if (stated || !after)
        add_json(&line, changes->arena, after);
    vector_push(changes->arena, &changes->lines, buffer_finish(&line, changes->arena).data);
}

static const char *digest_of(struct arena *arena, const struct preview_step *shown)
{
    cleanup_arena struct arena *scratch = arena_new();
    cleanup_object json_object *before = difference_copy_without_noise(shown->before),
                               *after = difference_copy_without_noise(shown->after);
    struct changes changes = { scratch };
    list_changes(&changes, "", before, after, shown->resource->object);
    strings_sort(&changes.lines);
    struct buffer digest = { 0 };
    sha256_hex(&digest, text_of(strings_join(scratch, &changes.lines, "\n")));
    return buffer_finish(&digest, arena).data;
}

static const char *id_of(struct arena *arena, const struct preview_step *shown, struct table *uses)
{
    const struct resource *resource = shown->resource;
    enum action action = shown->step->action;
    const char *verb = action == ACTION_APPLY ? "apply" : action == ACTION_DELETE ? "delete" : "run";
    const char *id =
        arena_printf(arena, "%s/%s/%.*s/%s/%s/%s", shown->step->phase->name, verb,
                     TEXT_ARG(object_group(resource->object)), object_kind(resource->object),
                     resource->ref.namespace ? resource->ref.namespace : "", preview_name(arena, resource));
    size_t *count = table_get(uses, text_of(id));
    if (!count) {
        count = arena_make(arena, size_t);
        table_set(arena, uses, text_of(id), count);
    }
    return ++*count > 1 ? arena_printf(arena, "%s#%zu", id, *count) : id;
}

static struct assumed_step assume_step(struct arena *arena, const struct preview_step *shown, struct table *uses)
{
    const struct resource *resource = shown->resource;
    /* A Job that was a hook may go by its TTL at any moment. */
    bool is_fleeting =
        shown->step->action == ACTION_DELETE && resource_is_task(resource) && hook_is_declared(resource->live);
    /* These are applied before the run is on record, so one that was killed just then has left no other trace. */
    bool is_early = string_equal(shown->step->phase->name, "crds");
    bool has_diff = shown->action == PREVIEW_UPDATE || (shown->action == PREVIEW_DELETE && !is_fleeting);
    return (struct assumed_step){ id_of(arena, shown, uses), preview_action_name(shown->action),
                                  has_diff ? digest_of(arena, shown) : "", shown->destroys != NULL,
                                  is_fleeting || is_early };
}

/* Waiting changes nothing, and --create-namespace means the same whether or not it is needed. */
struct assumed_steps assume_steps(struct arena *arena, const struct preview *preview)
{
    struct assumed_steps steps = { 0 };
    struct table uses = { 0 };
    vector_each(phase, &preview->phases) {
        vector_each(shown, &phase->steps) {
            if (shown->action != PREVIEW_WAIT && shown->step->action != ACTION_CREATE_NAMESPACE)
                vector_push(arena, &steps, assume_step(arena, shown, &uses));
        }
    }
    return steps;
}

/* "Kind/name (PHASE)" */
static const char *label_of(struct arena *arena, const char *id)
{
    struct text rest = text_of(id), parts[5] = { 0 };
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++)
        text_split(&parts[i], &rest, '/');
    return arena_printf(arena, "%.*s/%.*s (%.*s)", TEXT_ARG(parts[3]), TEXT_ARG(rest), TEXT_ARG(parts[0]));
}

/* NULL if it is the same. Either may be NULL. */
static const char *compare_steps(struct arena *arena, const struct assumed_step *then, const struct assumed_step *now)
{
    if (!then)
        return arena_printf(arena, "not in the plan, now %s", now->action);
    if (then->may_lapse && (!now || string_equal(now->action, preview_action_name(PREVIEW_UNCHANGED))))
        return NULL;
    if (!now || !string_equal(then->action, now->action))
        return arena_printf(arena, "%s in the plan, now %s", then->action, now ? now->action : "no step");
    if (now->destroys && !then->destroys)
        return "it would now destroy data";
    return string_equal(then->digest, now->digest) ? NULL : "its diff is not the one in the plan";
}

static void note_difference(struct strings *lines, struct arena *arena, const struct assumed_step *then,
                            const struct assumed_step *now)
{
    const char *difference = compare_steps(arena, then, now);
    if (difference)
        vector_push(arena, lines, arena_printf(arena, "%s: %s", label_of(arena, (then ? then : now)->id), difference));
}

int assumptions_check_steps(const struct assumptions *assumed, const struct assumed_steps *now, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    struct table unmatched = { 0 };
    struct strings lines = { 0 };
    vector_each(step, now)
        table_set(arena, &unmatched, text_of(step->id), step);
    vector_each(step, &assumed->steps) {
        note_difference(&lines, arena, step, table_get(&unmatched, text_of(step->id)));
        table_set(arena, &unmatched, text_of(step->id), NULL);
    }
    vector_each(step, now) {
        if (table_get(&unmatched, text_of(step->id)))
            note_difference(&lines, arena, NULL, step);
    }
    if (lines.count == 0)
        return 0;
    error_set(error, "the cluster has changed since the plan was made:");
    for (size_t i = 0; i < MIN(lines.count, MOST_NAMED); i++)
        error_add(error, "\n  %s", lines.items[i]);
    return lines.count > MOST_NAMED ? error_add(error, "\n  and %zu more", lines.count - MOST_NAMED) : -1;
}
