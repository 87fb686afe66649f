#include "kube/feed.h"

#include "base/encoding.h"
#include "base/memory.h"
#include "http/retry.h"
#include "kube/exchange.h"
#include "kube/path.h"

/* The server ends a watch after between this long and twice as long. */
#define WATCH_SECONDS 300
/* It sends a bookmark every minute, so a longer silence means that the connection is dead. */
#define LONGEST_SILENCE SECONDS(75)
#define SHORTEST_SILENCE SECONDS(2)
/* A watch that lasted this long did work, and the next one starts without a pause. */
#define HEALTHY_LIFETIME 500

/* Far more than any object that etcd can hold. */
#define LONGEST_EVENT (64 * MIB)
#define FIRST_POLL_INTERVAL 100
#define LONGEST_POLL_INTERVAL SECONDS(1)

struct kube_feed {
    struct kube_client *client;
    struct kube_feed_request request;
    struct buffer fields, version;

    struct kube_batch lists;
    bool may_not_list, may_not_watch;
    struct timer next_list;
    int64_t poll_interval;

    struct kube_exchange watch;
    struct buffer path, unread;
    struct shared_strings strings;
    int64_t opened;
    unsigned failures, silences;
};

static void set_version(struct kube_feed *feed, const char *version)
{
    feed->version.length = 0;
    buffer_add_string(&feed->version, version);
}

/* A silent watch is noticed in time to save the command. A kind without a watch cache gets no bookmarks, so each
 * silence lets the next be longer. Events are known to be such a kind, and only explain what other watches show. */
static int64_t allowed_silence(const struct kube_feed *feed)
{
    if (string_equal(feed->request.ref.type->plural, kube_events.plural))
        return SECONDS(2 * WATCH_SECONDS) + LONGEST_SILENCE;
    int64_t first = MAX(MIN(feed->client->patience / 2, LONGEST_SILENCE), SHORTEST_SILENCE);
    return first << MIN(feed->silences, 3U);
}

static void start_watch(struct kube_feed *feed, int64_t pause)
{
    struct error *failure = NULL;
    struct buffer *path = &feed->path;
    path->length = feed->unread.length = 0;
    if (kube_path(path, &(struct kube_ref){ feed->request.ref.type, feed->request.ref.namespace }, &failure) < 0) {
        kube_exchange_refuse(&feed->watch, feed->client, failure);
        return;
    }
    buffer_printf(path, "?watch=true&allowWatchBookmarks=true&timeoutSeconds=%d",
                  WATCH_SECONDS + (int)random_below(WATCH_SECONDS));
    kube_path_add_query(path, "resourceVersion", buffer_string(&feed->version));
    kube_path_add_query(path, "labelSelector", feed->request.labels);
    kube_path_add_query(path, "fieldSelector", buffer_string(&feed->fields));

    feed->opened = clock_deadline(pause);
    feed->watch.path = buffer_string(path);
    feed->watch.silence = allowed_silence(feed);
    kube_exchange_start_after(&feed->watch, feed->client, pause);
}

static void list_after(struct kube_feed *feed, int64_t pause)
{
    timer_start(&feed->next_list, feed->client->loop, clock_deadline(pause));
}

static void on_list(struct kube_reply *reply, void *context)
{
    struct kube_feed *feed = context;
    if (reply->status == 403 && feed->request.ref.name && !feed->may_not_list) {
        feed->may_not_list = feed->may_not_watch = true;
        list_after(feed, 0);
        return;
    }
    if (reply->error && !(feed->may_not_list && reply->status == 404)) {
        feed->request.broken(reply->error, feed->request.context);
        return;
    }

    cleanup_object json_object *single = json_object_new_array();
    if (feed->may_not_list && reply->object)
        json_object_array_add(single, json_object_get(reply->object));
    feed->request.listed(feed->may_not_list ? single : object_get(reply->object, "items"), feed->request.context);

    set_version(feed, object_get_string(reply->object, "metadata.resourceVersion", ""));
    if (feed->may_not_watch) {
        list_after(feed, feed->poll_interval);
        feed->poll_interval = MIN(feed->poll_interval * 3 / 2, LONGEST_POLL_INTERVAL);
    } else {
        start_watch(feed, 0);
    }
}

static void list(void *context)
{
    struct kube_feed *feed = context;
    struct kube_request request = {
        .verb = feed->may_not_list ? KUBE_GET : KUBE_LIST,
        .ref = feed->request.ref,
        .labels = feed->request.labels,
        .fields = buffer_string(&feed->fields),
        .batch = &feed->lists,
        .done = on_list,
        .context = feed,
    };
    if (!feed->may_not_list)
        request.ref.name = NULL;
    kube_send(feed->client, &request);
}

/* Returns false if the watch cannot go on from here, as when the server has forgotten our version. */
static bool read_event(struct kube_feed *feed, struct text line)
{
    if (!text_trim(line).length)
        return true;
    cleanup_object json_object *event = object_read(line, &feed->strings);
    const char *type = object_get_string(event, "type", "ERROR");
    json_object *object = object_get_map(event, "object");
    if (!object || string_equal(type, "ERROR"))
        return false;

    set_version(feed, object_get_string(object, "metadata.resourceVersion", ""));
    feed->failures = feed->silences = 0;
    if (!string_equal(type, "BOOKMARK"))
        feed->request.changed(string_equal(type, "DELETED") ? KUBE_REMOVED : KUBE_CHANGED, object,
                              feed->request.context);
    return true;
}

static int64_t pause_after_watch(struct kube_feed *feed)
{
    if (clock_monotonic() - feed->opened >= HEALTHY_LIFETIME)
        feed->failures = 0;
    return feed->failures++ ? http_backoff(feed->failures - 1) : 0;
}

static void start_over(struct kube_feed *feed)
{
    kube_exchange_cancel(&feed->watch);
    list_after(feed, pause_after_watch(feed));
}

static void on_bytes(struct text bytes, void *context)
{
    struct kube_feed *feed = context;
    for (size_t end; (end = text_find(bytes, TEXT("\n"))) != TEXT_NOT_FOUND; bytes = text_from(bytes, end + 1)) {
        buffer_add(&feed->unread, text_slice(bytes, 0, end));
        if (!read_event(feed, buffer_text(&feed->unread))) {
            start_over(feed);
            return;
        }
        feed->unread.length = 0;
    }
    buffer_add(&feed->unread, bytes);
    if (feed->unread.length > LONGEST_EVENT)
        start_over(feed);
}

static void on_watch_end(struct kube_answer *answer, void *context)
{
    struct kube_feed *feed = context;
    if (answer->status == 403 || answer->status == 405) {
        feed->may_not_watch = true;
        list_after(feed, 0);
    } else if (answer->status == 410) {
        list_after(feed, pause_after_watch(feed));
    } else if (answer->silent) {
        /* Should it be watches alone that something in between holds back, a list still shows what happened. */
        feed->silences++;
        list_after(feed, 0);
    } else if (answer->status == 200) {
        start_watch(feed, pause_after_watch(feed));
    } else {
        kube_ref_wrap(&answer->error, "watching", &feed->request.ref);
        feed->request.broken(answer->error, feed->request.context);
    }
}

static void add_name_selector(struct buffer *fields, const char *name)
{
    buffer_printf(fields, "%smetadata.name=", fields->length ? "," : "");
    for (; *name; name++) {
        if (strchr("\\,=", *name))
            buffer_add_byte(fields, '\\');
        buffer_add_byte(fields, *name);
    }
}

struct kube_feed *kube_feed_start(struct kube_client *client, const struct kube_feed_request *request)
{
    struct kube_feed *feed = xmalloc(sizeof(*feed));
    *feed = (struct kube_feed){
        .client = client,
        .request = *request,
        .next_list = { .fire = list, .context = feed },
        .poll_interval = FIRST_POLL_INTERVAL,
        .watch = { .receive = on_bytes, .done = on_watch_end, .context = feed },
    };
    buffer_add_string(&feed->fields, request->fields);
    if (request->ref.name)
        add_name_selector(&feed->fields, request->ref.name);

    if (request->version) {
        set_version(feed, request->version);
        start_watch(feed, 0);
    } else {
        list(feed);
    }
    return feed;
}

void kube_feed_stop(struct kube_feed *feed)
{
    kube_batch_drop(feed->client, &feed->lists);
    kube_exchange_cancel(&feed->watch);
    timer_stop(&feed->next_list);
    buffer_free(&feed->fields);
    buffer_free(&feed->version);
    buffer_free(&feed->path);
    buffer_free(&feed->unread);
    shared_strings_free(&feed->strings);
    free(feed);
}
