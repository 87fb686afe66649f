#include "kube/watch.h"

#include "base/memory.h"
#include "kube/client_private.h"
#include "kube/feed.h"
#include "kube/path.h"

/* One feed, the objects that it has shown, and the watches that share it. Watches come and go from inside callbacks,
 * so starting or stopping one only marks it, and `tidy` does the rest. */
struct stream {
    struct arena *arena;
    struct kube_client *client;
    struct kube_task task;
    struct kube_feed_request request;
    struct kube_feed *feed;
    const char *const *omitted;
    json_object *objects; /* by "namespace/name" */
    bool synced;
    enum { STREAM_WHOLE, STREAM_AHEAD, STREAM_TAKEN_OVER } start;
    json_object *expected;  /* STREAM_TAKEN_OVER: the new object, for as long as the stream is behind its creation */
    bool has_lost_track;    /* as when a list has come in place of changes, from before that creation or after */
    struct strings removed; /* STREAM_AHEAD: the UIDs of what has gone, such as an earlier object of that name */
    struct error *failure;
    TAILQ_HEAD(, kube_watch) watches;
    struct timer tidy;
    LIST_ENTRY(stream) link;
};

enum watch_state { WATCH_NEW, WATCH_FOLLOWING, WATCH_BROKEN, WATCH_STOPPED };

struct kube_watch {
    struct stream *stream;
    struct loop *loop;
    enum watch_state state;
    void (*notify)(enum kube_change change, json_object *object, const struct error *error, void *context);
    void *context;
    TAILQ_ENTRY(kube_watch) link;
};

static void tell(struct kube_watch *watch, enum kube_change change, json_object *object)
{
    if (watch->state != WATCH_FOLLOWING || !watch->notify || (watch->stream->expected && change != KUBE_BROKEN))
        return;
    if (change == KUBE_BROKEN)
        watch->state = WATCH_BROKEN;
    watch->notify(change, object, change == KUBE_BROKEN ? watch->stream->failure : NULL, watch->context);
}

static void tell_all(struct stream *stream, enum kube_change change, json_object *object)
{
    for (struct kube_watch *watch = TAILQ_FIRST(&stream->watches); watch; watch = TAILQ_NEXT(watch, link))
        tell(watch, change, object);
}

static char *key_of(json_object *object)
{
    return xprintf("%s/%s", object_namespace(object), object_name(object));
}

static const char *version_of(json_object *object)
{
    return object_get_string(object, "metadata.resourceVersion", "");
}

static void keep(struct stream *stream, json_object *object)
{
    cleanup_free char *key = key_of(object);
    for (const char *const *path = stream->omitted; path && *path; path++)
        object_remove(object, *path);
    json_object_object_add(stream->objects, key, json_object_get(object));
}

static void on_change(enum kube_change change, json_object *object, void *context)
{
    struct stream *stream = context;
    if (stream->expected && string_equal(object_uid(object), object_uid(stream->expected)))
        json_object_put(steal_pointer(&stream->expected));
    if (stream->start == STREAM_AHEAD && change == KUBE_REMOVED)
        vector_push(stream->arena, &stream->removed, arena_strdup(stream->arena, object_uid(object)));
    if (change == KUBE_REMOVED) {
        cleanup_free char *key = key_of(object);
        json_object_object_del(stream->objects, key);
    } else {
        keep(stream, object);
    }
    tell_all(stream, change, object);
}

/* Tells the watches only how the list differs from what they know. */
static void on_list(json_object *items, void *context)
{
    struct stream *stream = context;
    if (stream->start == STREAM_AHEAD || stream->expected) {
        stream->has_lost_track = true;
        timer_start(&stream->tidy, stream->client->loop, AT_ONCE);
        return;
    }
    cleanup_object json_object *before = stream->objects;
    stream->objects = json_object_new_object();
    array_each(item, items)
        keep(stream, item);

    json_object_object_foreach(before, old_key, old) {
        json_object *present = object_member(stream->objects, old_key);
        if (!present || !string_equal(object_uid(present), object_uid(old)))
            tell_all(stream, KUBE_REMOVED, old);
    }
    json_object_object_foreach(stream->objects, key, object) {
        json_object *earlier = object_member(before, key);
        if (!earlier || !string_equal(version_of(earlier), version_of(object)))
            tell_all(stream, KUBE_CHANGED, object);
    }
    if (!stream->synced) {
        stream->synced = true;
        tell_all(stream, KUBE_SYNCED, NULL);
    }
}

static void on_broken(const struct error *error, void *context)
{
    struct stream *stream = context;
    error_record(&stream->failure, error->code, "%s", error->message);
    tell_all(stream, KUBE_BROKEN, NULL);
}

static void catch_up(struct kube_watch *watch)
{
    struct stream *stream = watch->stream;
    watch->state = WATCH_FOLLOWING;
    json_object_object_foreach(stream->objects, key, object) {
        (void)key;
        tell(watch, KUBE_CHANGED, object);
    }
    if (stream->synced)
        tell(watch, KUBE_SYNCED, NULL);
    if (stream->failure)
        tell(watch, KUBE_BROKEN, NULL);
}

static void free_stopped_watches(struct stream *stream)
{
    for (struct kube_watch *watch = TAILQ_FIRST(&stream->watches), *next; watch; watch = next) {
        next = TAILQ_NEXT(watch, link);
        if (watch->state == WATCH_STOPPED) {
            TAILQ_REMOVE(&stream->watches, watch, link);
            free(watch);
        }
    }
}

static void stream_free(void *context)
{
    struct stream *stream = context;
    free_stopped_watches(stream);
    kube_feed_stop(stream->feed);
    timer_stop(&stream->tidy);
    kube_task_end(&stream->task);
    LIST_REMOVE(stream, link);
    error_clear(&stream->failure);
    json_object_put(stream->objects);
    json_object_put(stream->expected);
    arena_free(stream->arena);
}

/* Goes on from an object that a write or read has returned. */
static void start_from(struct stream *stream, json_object *known)
{
    stream->request.version = arena_strdup(stream->arena, version_of(known));
    stream->synced = true;
    on_change(KUBE_CHANGED, known, stream);
}

static void tidy(void *context)
{
    struct stream *stream = context;
    if (stream->expected && stream->has_lost_track && !stream->failure) {
        cleanup_object json_object *known = json_object_get(stream->expected);
        kube_feed_stop(stream->feed);
        start_from(stream, known);
        stream->feed = kube_feed_start(stream->client, &stream->request);
    }
    for (struct kube_watch *watch = TAILQ_FIRST(&stream->watches); watch; watch = TAILQ_NEXT(watch, link)) {
        if (watch->state == WATCH_NEW)
            catch_up(watch);
    }
    free_stopped_watches(stream);
    if (TAILQ_EMPTY(&stream->watches))
        stream_free(stream);
}

static struct stream *stream_new(struct kube_client *client, const struct kube_watch_request *request,
                                 const char *ahead_from)
{
    struct arena *arena = arena_new();
    struct stream *stream = arena_make(arena, struct stream);
    *stream = (struct stream){
        .arena = arena,
        .client = client,
        .task = { .release = stream_free, .context = stream },
        .request = {
            .ref = kube_ref_copy(arena, &request->ref),
            .labels = arena_strdup(arena, request->labels),
            .fields = arena_strdup(arena, request->fields),
            .listed = on_list,
            .changed = on_change,
            .broken = on_broken,
            .context = stream,
        },
        .omitted = request->omitted,
        .objects = json_object_new_object(),
        .tidy = { .fire = tidy, .context = stream },
    };
    TAILQ_INIT(&stream->watches);
    if (*version_of(request->known))
        start_from(stream, request->known);
    if (ahead_from) {
        stream->request.version = arena_strdup(arena, ahead_from);
        stream->start = STREAM_AHEAD;
        stream->synced = true;
    }
    LIST_INSERT_HEAD(&client->streams, stream, link);
    kube_task_begin(client, &stream->task);
    stream->feed = kube_feed_start(client, &stream->request);
    return stream;
}

/* Of an object that has come and gone already, a watch must learn from a stream of its own. */
static bool can_be_taken_over(const struct stream *stream, json_object *known)
{
    return stream->start == STREAM_AHEAD && !stream->has_lost_track &&
           !strings_contain(&stream->removed, object_uid(known));
}

static bool serves(const struct stream *stream, const struct kube_watch_request *request)
{
    const struct kube_ref *ours = &stream->request.ref, *wanted = &request->ref;
    bool is_of_use = request->known ? can_be_taken_over(stream, request->known) : stream->start == STREAM_WHOLE;
    return is_of_use && !stream->failure && stream->omitted == request->omitted && !ours->name == !wanted->name &&
           string_equal(ours->name, wanted->name) && string_equal(ours->type->plural, wanted->type->plural) &&
           string_equal(ours->type->api_version, wanted->type->api_version) &&
           (!ours->type->namespaced || string_equal(ours->namespace, wanted->namespace)) &&
           string_equal(stream->request.labels, request->labels) &&
           string_equal(stream->request.fields, request->fields);
}

static struct kube_watch *watch_new(struct stream *stream, const struct kube_watch_request *request)
{
    struct kube_watch *watch = xmalloc(sizeof(*watch));
    *watch = (struct kube_watch){
        .stream = stream, .loop = stream->client->loop, .notify = request->notify, .context = request->context
    };
    TAILQ_INSERT_TAIL(&stream->watches, watch, link);
    timer_start(&stream->tidy, watch->loop, AT_ONCE);
    return watch;
}

static void take_over(struct stream *stream, json_object *known)
{
    cleanup_free char *key = key_of(known);
    stream->start = STREAM_TAKEN_OVER;
    if (!string_equal(object_uid(object_member(stream->objects, key)), object_uid(known)))
        stream->expected = json_object_get(known);
}

struct kube_watch *kube_watch_start(struct kube_client *client, const struct kube_watch_request *request)
{
    struct stream *stream = LIST_FIRST(&client->streams);
    while (stream && !serves(stream, request))
        stream = LIST_NEXT(stream, link);
    if (stream && request->known)
        take_over(stream, request->known);
    return watch_new(stream ? stream : stream_new(client, request, NULL), request);
}

struct kube_watch *kube_watch_ahead(struct kube_client *client, struct kube_ref ref, const char *version)
{
    const struct kube_watch_request request = { ref };
    return watch_new(stream_new(client, &request, version), &request);
}

void kube_watch_stop(struct kube_watch *watch)
{
    if (!watch)
        return;
    watch->state = WATCH_STOPPED;
    timer_start(&watch->stream->tidy, watch->loop, AT_ONCE);
}
