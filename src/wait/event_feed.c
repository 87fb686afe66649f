#include "wait/event_feed.h"

#include "base/table.h"
#include "kube/watch.h"

#define MOST_NARROW_STREAMS 24
#define MOST_EVENTS_KEPT 16 /* about one object */

/* Every pod that starts brings these six, and they explain no delay. */
#define NOT_ROUTINE                                                                                                \
    "reason!=ScalingReplicaSet,reason!=SuccessfulCreate,reason!=Scheduled,reason!=Pulled,reason!=Created,reason!=" \
    "Started"

struct event_stream {
    struct event_feed *feed;
    struct kube_watch *watch;
    VECTOR(struct event_topic *) topics; /* all that it has served */
    size_t serving;
    bool narrow, complete;
};

struct event_feed {
    struct arena *arena;
    struct kube_client *client;
    const struct warnings *warnings;
    void (*changed)(void *follower);
    struct table topics;       /* by the UID of their object */
    struct table wide_streams; /* by namespace and kind */
    size_t narrow_streams;
    bool refused;
};

struct event_feed *event_feed_new(struct arena *arena, struct kube_client *client, const struct warnings *warnings,
                                  void (*changed)(void *follower))
{
    struct event_feed *feed = arena_make(arena, struct event_feed);
    *feed = (struct event_feed){ .arena = arena, .client = client, .warnings = warnings, .changed = changed };
    return feed;
}

static void release_events(void *context)
{
    struct event_topic *topic = context;
    vector_each(event, &topic->events)
        json_object_put(*event);
}

/* A wide stream may tell of a pod before anyone asks about it, so a topic is made for whatever turns up. */
static struct event_topic *find_topic(struct event_feed *feed, const char *uid)
{
    struct event_topic *topic = table_get(&feed->topics, text_of(uid));
    if (!topic) {
        topic = arena_make(feed->arena, struct event_topic);
        topic->feed = feed;
        table_set(feed->arena, &feed->topics, arena_text(feed->arena, text_of(uid)), topic);
        arena_defer(feed->arena, release_events, topic);
    }
    return topic;
}

static void forget_event(struct event_topic *topic, size_t index)
{
    json_object **events = topic->events.items;
    json_object_put(events[index]);
    topic->events.count--;
    memmove((void *)&events[index], (void *)&events[index + 1], (topic->events.count - index) * sizeof(*events));
}

static void tell_followers(const struct event_topic *topic)
{
    vector_each(follower, &topic->followers)
        topic->feed->changed(*follower);
}

static void record_event(struct event_feed *feed, json_object *event)
{
    struct event_topic *topic = find_topic(feed, object_get_string(event, "involvedObject.uid", ""));
    for (size_t i = topic->events.count; i-- > 0;)
        if (string_equal(object_uid(topic->events.items[i]), object_uid(event)))
            forget_event(topic, i);
    if (topic->events.count == MOST_EVENTS_KEPT)
        forget_event(topic, 0);
    vector_push(feed->arena, &topic->events, json_object_get(event));
    tell_followers(topic);
}

static void on_change(enum kube_change change, json_object *event, const struct error *error, void *context)
{
    struct event_stream *stream = context;
    struct event_feed *feed = stream->feed;
    if (change == KUBE_CHANGED)
        record_event(feed, event);
    if (event)
        return;
    if (error_is(error, ERROR_FORBIDDEN) && !feed->refused) {
        feed->refused = true;
        warnings_add(feed->warnings, "you may not list events, so some causes of delay cannot be shown");
    }
    stream->complete = true;
    vector_each(topic, &stream->topics)
        if ((*topic)->stream == stream)
            tell_followers(*topic);
}

static void start_stream(struct event_stream *stream, json_object *object)
{
    static const char *const unused[] = { "metadata.managedFields", "source", "reportingComponent", "reportingInstance",
                                          NULL };
    cleanup_buffer struct buffer fields = { 0 };
    if (stream->narrow)
        buffer_printf(&fields, "involvedObject.uid=%s", object_uid(object));
    else
        buffer_printf(&fields, "involvedObject.kind=%s," NOT_ROUTINE, object_kind(object));

    const char *namespace = object_namespace(object);
    struct kube_watch_request request = {
        .ref = { &kube_events, *namespace ? namespace : "default" },
        .fields = buffer_string(&fields),
        .omitted = unused,
        .notify = on_change,
        .context = stream,
    };
    stream->complete = stream->feed->refused;
    if (!stream->complete)
        stream->watch = kube_watch_start(stream->feed->client, &request);
}

static struct event_stream *choose_stream(struct event_feed *feed, json_object *object)
{
    struct text key = text_of(arena_printf(feed->arena, "%s %s", object_namespace(object), object_kind(object)));
    struct event_stream *stream = table_get(&feed->wide_streams, key);
    if (stream && stream->serving)
        return stream;
    stream = arena_make(feed->arena, struct event_stream);
    *stream = (struct event_stream){ .feed = feed, .narrow = feed->narrow_streams < MOST_NARROW_STREAMS };
    if (stream->narrow)
        feed->narrow_streams++;
    else
        table_set(feed->arena, &feed->wide_streams, key, stream);
    start_stream(stream, object);
    return stream;
}

struct event_topic *event_feed_follow(struct event_feed *feed, json_object *object, void *follower)
{
    struct event_topic *topic = find_topic(feed, object_uid(object));
    vector_push(feed->arena, &topic->followers, follower);
    if (!topic->stream) {
        topic->stream = choose_stream(feed, object);
        topic->stream->serving++;
        vector_push(feed->arena, &topic->stream->topics, topic);
    }
    return topic;
}

void event_topic_drop(struct event_topic *topic, const void *follower)
{
    size_t left = 0;
    vector_each(each, &topic->followers)
        if (*each != follower)
            topic->followers.items[left++] = *each;
    topic->followers.count = left;
    if (left)
        return;

    struct event_stream *stream = steal_pointer(&topic->stream);
    if (!stream || --stream->serving > 0)
        return;
    if (stream->narrow)
        topic->feed->narrow_streams--;
    if (stream->watch)
        kube_watch_stop(steal_pointer(&stream->watch));
}

bool event_topic_is_complete(const struct event_topic *topic)
{
    return !topic->stream || topic->stream->complete;
}
