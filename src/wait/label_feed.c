#include "wait/label_feed.h"

#include "base/table.h"

/* Keeps a URL within what proxies accept, and the cost of finding an object's subscriber constant. */
#define MOST_SELECTORS_UNITED 64

struct label_stream {
    struct label_feed *feed;
    struct kube_ref collection;
    const char *fields;
    VECTOR(struct subscription *) subscriptions;
    size_t serving;
    struct kube_watch *watch;
};

struct label_feed {
    struct arena *arena;
    struct kube_client *client;
    const struct warnings *warnings;
    VECTOR(struct label_stream *) collected;
    struct table collected_by_shape;
    struct strings refused; /* the plurals that have been warned about */
};

struct label_feed *label_feed_new(struct arena *arena, struct kube_client *client, const struct warnings *warnings)
{
    struct label_feed *feed = arena_make(arena, struct label_feed);
    *feed = (struct label_feed){ .arena = arena, .client = client, .warnings = warnings };
    return feed;
}

static void warn_of_refusal(struct label_feed *feed, const char *plural)
{
    if (strings_contain(&feed->refused, plural))
        return;
    vector_push(feed->arena, &feed->refused, plural);
    warnings_add(feed->warnings, "you may not list %s, so some logs and causes of delay cannot be shown", plural);
}

static void on_change(enum kube_change change, json_object *object, const struct error *error, void *context)
{
    struct label_stream *stream = context;
    if (error_is(error, ERROR_FORBIDDEN))
        warn_of_refusal(stream->feed, stream->collection.type->plural);
    vector_each(each, &stream->subscriptions) {
        struct subscription *subscription = *each;
        if (subscription->stream != stream || (object && !selector_claims(&subscription->selector, object)))
            continue;
        subscription->complete |= !object;
        subscription->broken = change == KUBE_BROKEN;
        subscription->notify(object, change == KUBE_REMOVED, subscription->context);
    }
}

void label_feed_subscribe(struct label_feed *feed, struct subscription *subscription, struct kube_ref collection,
                          const char *labels, const char *fields)
{
    struct arena *arena = feed->arena;
    subscription->selector = selector_parse(arena, labels ? labels : "");
    struct text key = text_of(arena_printf(arena, "%s %s %s %s", collection.type->plural, collection.namespace,
                                           selector_shape(arena, &subscription->selector), fields ? fields : ""));
    struct label_stream *stream = table_get(&feed->collected_by_shape, key);
    if (!stream || stream->subscriptions.count == MOST_SELECTORS_UNITED) {
        stream = arena_make(arena, struct label_stream);
        *stream = (struct label_stream){ .feed = feed, .collection = collection, .fields = fields };
        table_set(arena, &feed->collected_by_shape, key, stream);
        vector_push(arena, &feed->collected, stream);
    }
    vector_push(arena, &stream->subscriptions, subscription);
    stream->serving++;
    subscription->stream = stream;
    subscription->started = true;
}

static void start_stream(struct label_feed *feed, struct label_stream *stream)
{
    /* These are most of the size of a pod or ReplicaSet. It is their status that explains their owner's. */
    static const char *const unused[] = { "metadata.managedFields", "spec.template",
                                          "spec.containers",        "spec.initContainers",
                                          "spec.affinity",          "spec.tolerations",
                                          "spec.securityContext",   NULL };
    const struct selector *selectors[MOST_SELECTORS_UNITED];
    size_t count = 0;
    vector_each(subscription, &stream->subscriptions)
        if ((*subscription)->stream == stream)
            selectors[count++] = &(*subscription)->selector;
    if (!count)
        return;
    const char *labels = selector_unite(feed->arena, selectors, count);
    struct kube_watch_request request = {
        .ref = stream->collection,
        .labels = *labels ? labels : NULL,
        .fields = stream->fields,
        .omitted = unused,
        .notify = on_change,
        .context = stream,
    };
    stream->watch = kube_watch_start(feed->client, &request);
}

void label_feed_dispatch(struct label_feed *feed)
{
    vector_each(stream, &feed->collected)
        start_stream(feed, *stream);
    feed->collected.count = 0;
    feed->collected_by_shape = (struct table){ 0 };
}

void subscription_cancel(struct subscription *subscription)
{
    struct label_stream *stream = steal_pointer(&subscription->stream);
    if (stream && --stream->serving == 0 && stream->watch)
        kube_watch_stop(steal_pointer(&stream->watch));
}
