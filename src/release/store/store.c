#include "release/store/store.h"

#include "base/encoding.h"
#include "kube/fetch.h"
#include "release/store/run.h"
#include "value/fields.h"

#include <inttypes.h>
#include <limits.h>

/* Keeps a selector short enough for a URL. */
#define MOST_NAMES_SELECTED 256

bool store_label_is_reserved(struct text key)
{
    static const char *const reserved[] = { "name", "owner", "status", "version", "createdAt", "modifiedAt" };
    for (size_t i = 0; i < ARRAY_LENGTH(reserved); i++) {
        if (text_is(key, reserved[i]))
            return true;
    }
    return false;
}

struct kube_ref store_ref(struct arena *arena, const struct cluster *cluster, const struct revision *revision)
{
    const char *name = arena_printf(arena, "sh.helm.release.v1.%s.v%d", revision->name, revision->number);
    return (struct kube_ref){ cluster->record_type, revision->namespace, name };
}

static int corrupt(struct kube_ref ref, struct error **error)
{
    error_wrap(error, "the release record in %s %s/%s is corrupt", ref.type->kind, ref.namespace, ref.name);
    if (error)
        (*error)->code = ERROR_CORRUPT;
    return error_add(error, "; restore that %s from a backup, or delete it to forget the revision", ref.type->kind);
}

static void read_identity(struct revision *revision, struct arena *arena, json_object *stored)
{
    revision->uid = arena_strdup(arena, object_uid(stored));
    revision->resource_version = arena_strdup(arena, object_get_string(stored, "metadata.resourceVersion", ""));
}

static int read_metadata(struct revision *revision, struct arena *arena, json_object *stored, struct error **error)
{
    int64_t number;
    if (!object_label(stored, "name") || !text_to_integer(&number, text_of(object_label(stored, "version"))) ||
        number < 1 || number >= INT_MAX)
        return error_set(error, "its name or version label is missing or malformed");

    revision->name = arena_strdup(arena, object_label(stored, "name"));
    revision->namespace = arena_strdup(arena, object_namespace(stored));
    revision->number = (int)number;
    revision->status = revision_status_named(text_of(object_label(stored, "status")));
    revision->created_at = arena_strdup(arena, object_label(stored, "createdAt"));
    revision->modified_at = arena_strdup(arena, object_label(stored, "modifiedAt"));
    revision->run = run_from_annotations(arena, stored);
    read_identity(revision, arena, stored);

    revision->labels = NULL;
    json_object_object_foreach(object_get(stored, "metadata.labels"), key, label) {
        if (store_label_is_reserved(text_of(key)))
            continue;
        revision->labels = revision->labels ? revision->labels : map_new(arena);
        map_set(revision->labels, arena_text(arena, text_of(key)), object_to_value(arena, label));
    }
    return 0;
}

static int compare_releases(const void *a, const void *b)
{
    const struct revision *first = *(struct revision *const *)a, *second = *(struct revision *const *)b;
    int order = strcmp(first->namespace, second->namespace);
    order = order ? order : strcmp(first->name, second->name);
    return order ? order : first->number - second->number;
}

int store_list(struct revisions *out, struct arena *arena, struct cluster *cluster, const char *namespace,
               const char *selector, struct error **error)
{
    struct kube_request request = {
        .verb = KUBE_LIST,
        .ref = { cluster->record_type, namespace },
        .labels = selector && *selector ? arena_printf(arena, "owner=helm,%s", selector) : "owner=helm",
        .metadata_only = true,
    };
    cleanup_object json_object *list = NULL;
    *out = (struct revisions){ 0 };
    if (kube_call(&list, cluster->client, &request, error) < 0)
        return -1;

    int result = 0;
    array_each(stored, object_get(list, "items")) {
        struct revision *revision = arena_make(arena, struct revision);
        struct error *failure = NULL;
        if (read_metadata(revision, arena, stored, &failure) == 0) {
            vector_push(arena, out, revision);
            continue;
        }
        corrupt((struct kube_ref){ cluster->record_type, object_namespace(stored), object_name(stored) }, &failure);
        result = error_take(error, &failure);
    }
    vector_sort(out, compare_releases);
    return result;
}

int store_history(struct revisions *out, struct arena *arena, struct cluster *cluster, const char *name,
                  struct error **error)
{
    if (release_name_check(name, error) < 0)
        return -1;
    return store_list(out, arena, cluster, cluster->namespace, arena_printf(arena, "name=%s", name), error);
}

/* One record on its way. */
struct loading {
    struct revision *revision;
    struct arena *arena;
    enum record_depth depth;
    bool exists;
};

static int read_record(const struct loading *loading, const struct kube_type *type, json_object *object,
                       struct error **error)
{
    struct text stored = object_text(object_get(object, "data.release"));
    cleanup_buffer struct buffer unwrapped = { 0 };
    if (type == &kube_secrets) {
        if (base64_decode(&unwrapped, stored, error) < 0)
            return -1;
        stored = buffer_text(&unwrapped);
    }
    if (stored.length == 0)
        return error_set(error, "its \"release\" key is missing or empty");
    if (read_metadata(loading->revision, loading->arena, object, error) < 0)
        return -1;
    return record_decode(loading->revision, loading->arena, stored, loading->depth, error);
}

static void on_record(struct kube_fetch *fetch, json_object *object)
{
    struct loading *loading = fetch->context;
    loading->exists = true;
    if (read_record(loading, fetch->ref.type, object, &fetch->error) == 0)
        return;
    loading->revision->description = NULL;
    corrupt(fetch->ref, &fetch->error);
}

static int check_loaded(struct kube_fetch *fetch, struct error **error)
{
    const struct loading *loading = fetch->context;
    if (fetch->error)
        return error_take(error, &fetch->error);
    /* A release that has just been uninstalled is no reason for a list of others to fail. */
    if (loading->exists || loading->depth == RECORD_SUMMARY)
        return 0;
    return error_set_code(error, ERROR_NOT_FOUND, "revision %d of release %s is gone: there is no %s %s",
                          loading->revision->number, loading->revision->name, fetch->ref.type->kind, fetch->ref.name);
}

/* A selector that takes in all of `releases` and little else. */
static const char *selector_of(struct arena *arena, const struct revisions *releases)
{
    struct strings names = { 0 }, statuses = { 0 };
    int oldest = INT_MAX, newest = 0;
    vector_each(each, releases) {
        if (names.count <= MOST_NAMES_SELECTED && !strings_contain(&names, (*each)->name))
            vector_push(arena, &names, (*each)->name);
        if (!strings_contain(&statuses, revision_status_name((*each)->status)))
            vector_push(arena, &statuses, revision_status_name((*each)->status));
        oldest = MIN(oldest, (*each)->number);
        newest = MAX(newest, (*each)->number);
    }
    const char *named = arena_printf(arena, ",name in (%s)", strings_join(arena, &names, ","));
    return arena_printf(arena, "owner=helm,status in (%s),version>%d,version<%d%s", strings_join(arena, &statuses, ","),
                        oldest - 1, newest + 1, names.count <= MOST_NAMES_SELECTED ? named : "");
}

int store_load(const struct revisions *releases, struct arena *arena, struct cluster *cluster, enum record_depth depth,
               struct error **error)
{
    cleanup_arena struct arena *scratch = arena_new();
    struct revisions wanted = { 0 };
    struct kube_fetch *fetches = arena_calloc(scratch, releases->count, sizeof *fetches);
    vector_each(each, releases) {
        if ((*each)->loaded)
            continue;
        struct loading *loading = arena_make(scratch, struct loading);
        *loading = (struct loading){ *each, arena, depth };
        fetches[wanted.count] = (struct kube_fetch){ store_ref(scratch, cluster, *each), .expected = true,
                                                     .arrived = on_record, .context = loading };
        vector_push(scratch, &wanted, *each);
    }
    if (wanted.count == 0)
        return 0;

    kube_fetch_all(cluster->client, fetches, wanted.count, selector_of(scratch, &wanted));
    int result = 0;
    for (size_t i = 0; i < wanted.count; i++) {
        struct error *failure = NULL;
        if (check_loaded(&fetches[i], &failure) < 0)
            result = error_take(error, &failure);
    }
    return result;
}

void store_summarize(struct revisions *releases, struct arena *arena, struct cluster *cluster,
                     struct error **unreadable)
{
    struct error *failure = NULL;
    if (store_load(releases, arena, cluster, RECORD_SUMMARY, &failure) < 0)
        error_take(unreadable, &failure);
    size_t kept = 0;
    vector_each(each, releases) {
        if ((*each)->description)
            releases->items[kept++] = *each;
    }
    releases->count = kept;
}

int store_get(struct revision **out, struct arena *arena, struct cluster *cluster, const char *name, int revision,
              struct error **error)
{
    struct revisions history;
    if (store_history(&history, arena, cluster, name, error) < 0)
        return -1;
    *out = revision ? revisions_find(&history, revision) : revisions_last(&history);
    if (history.count == 0)
        return store_not_found(cluster, name, error);
    if (!*out)
        return store_no_revision(&history, revision, error);
    return store_load(&(struct revisions){ out, 1 }, arena, cluster, RECORD_WHOLE, error);
}

int store_no_revision(const struct revisions *history, int revision, struct error **error)
{
    const struct revision *first = history->items[0], *last = revisions_last(history);
    error_set_code(error, ERROR_NOT_FOUND, "release: not found: %s has no revision %d; ", last->name, revision);
    if (first == last)
        return error_add(error, "its only revision is %d", last->number);
    return error_add(error, "`hookrun history %s` lists those that it has, from %d to %d", last->name, first->number,
                     last->number);
}

int store_not_found(const struct cluster *cluster, const char *name, struct error **error)
{
    return error_set_code(error, ERROR_NOT_FOUND,
                          "release: not found: namespace %s has no release named \"%s\"; "
                          "`hookrun list -A` lists the releases of every namespace, and -n chooses one",
                          cluster->namespace, name);
}

struct map *store_labels(struct arena *arena, const struct revision *revision)
{
    struct map *labels = revision->labels ? map_clone(arena, revision->labels) : map_new(arena);
    fields_put_string(labels, "owner", "helm");
    fields_put_string(labels, "name", revision->name);
    fields_put_string(labels, "status", revision_status_name(revision->status));
    fields_put_string(labels, "version", arena_printf(arena, "%d", revision->number));
    fields_put_string(labels, "createdAt", revision->created_at);
    fields_put_string(labels, "modifiedAt", revision->modified_at);
    return labels;
}

static void write_labels(json_object *stored, struct arena *arena, struct revision *revision)
{
    const char *now = arena_printf(arena, "%" PRId64, timestamp_now().seconds);
    revision->created_at = revision->uid ? NULL : now;
    revision->modified_at = revision->uid ? now : NULL;
    const struct map *labels = store_labels(arena, revision);
    map_each(label, labels)
        object_set_label(stored, arena_string(arena, label->key), arena_string(arena, value_text(label->value)));
}

static int write_record(json_object *stored, const struct kube_type *type, const struct revision *revision,
                        struct error **error)
{
    cleanup_buffer struct buffer encoded = { 0 }, wrapped = { 0 };
    if (record_encode(&encoded, revision, error) < 0)
        return -1;
    if (type == &kube_secrets) {
        base64_encode(&wrapped, buffer_text(&encoded));
        object_set_string(stored, "type", "helm.sh/release.v1");
    }
    object_set_string(stored, "data.release", buffer_string(type == &kube_secrets ? &wrapped : &encoded));
    return 0;
}

/* The server has conflicts of its own too, as over a quota's counter. */
static bool has_changed(struct cluster *cluster, struct kube_ref ref, const struct revision *revision)
{
    cleanup_object json_object *live = NULL;
    if (kube_call(&live, cluster->client, &(struct kube_request){ KUBE_GET, ref, .metadata_only = true }, NULL) < 0)
        return false;
    return !revision->uid ||
           !string_equal(object_get_string(live, "metadata.resourceVersion", ""), revision->resource_version);
}

int store_save(struct revision *revision, struct arena *arena, struct cluster *cluster, struct error **error)
{
    struct kube_ref ref = store_ref(arena, cluster, revision);
    cleanup_object json_object *stored = cluster_new_object(ref), *saved = NULL;
    if (revision->uid)
        object_set_string(stored, "metadata.resourceVersion", revision->resource_version);
    write_labels(stored, arena, revision);
    run_to_annotations(stored, &revision->run);
    if (write_record(stored, ref.type, revision, error) < 0)
        return -1;

    struct kube_request request = { revision->uid ? KUBE_UPDATE : KUBE_CREATE, ref, stored, .metadata_only = true };
    if (kube_call(&saved, cluster->client, &request, error) == 0) {
        read_identity(revision, arena, saved);
        return 0;
    }
    if (error && error_is(*error, ERROR_CONFLICT) && has_changed(cluster, ref, revision))
        error_add(error, "; something else, perhaps Helm, is working on this release");
    return error_wrap(error, "storing revision %d as %s", revision->number, revision_status_name(revision->status));
}
