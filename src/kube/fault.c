#include "kube/fault.h"

#include "http/retry.h"
#include "kube/status.h"

#define FIRST_SILENCE SECONDS(15)
#define SHORTEST_SILENCE SECONDS(2)
#define LONGEST_SILENCE SECONDS(65) /* the server ends a request by itself after a minute */
/* A server that has just started refuses everyone until it has read its tokens and roles. */
#define WARM_UP SECONDS(5)
/* A quota goes on counting an object until a controller has seen that it is gone. */
#define QUOTA_LAG SECONDS(5)

#define SMALLEST_WINDOW ((size_t)4)
#define MAX_FAILURES_UNANSWERED 7
#define MAX_PLUGIN_FAILURES 10
#define MAX_REFUSALS 20
#define REFUSAL_PATIENCE SECONDS(20)
#define REFUSAL_PATIENCE_FOR_EXTRAS SECONDS(2)
#define MAX_REFUSALS_DISPENSABLE 6
#define MAX_REJECTIONS 2

/* The API server reports these mistakes in a request as errors of its own, with status 500. */
static const char *const lasting_errors[] = {
    "failed to create typed patch object",
    "failed to create typed live object",
    "failed to create manager for existing fields",
    "unable to convert unstructured object",
    "request is too large",
    "larger than max",
};

static bool is_lasting(const char *message)
{
    for (size_t i = 0; i < ARRAY_LENGTH(lasting_errors); i++) {
        if (strstr(message, lasting_errors[i]))
            return true;
    }
    return false;
}

/* Patience runs from the start of an outage, so that a thousand queued requests do not each wait it out in turn. */
static int64_t within_patience(struct kube_exchange *exchange, int64_t pause)
{
    struct kube_client *client = exchange->client;
    int64_t now = clock_monotonic();
    if (!exchange->attempts.first_failure)
        exchange->attempts.first_failure = now;

    int64_t since = MIN(exchange->attempts.first_failure, client->failing_since ? client->failing_since : now);
    int64_t left = client->patience - (now - since);
    return left > 0 ? MIN(pause, left) : NEVER;
}

static bool may_retry_fault(struct kube_exchange *exchange, enum http_fault fault)
{
    struct kube_client *client = exchange->client;
    bool had_longest_wait = kube_fault_silence(exchange) == LONGEST_SILENCE;
    exchange->attempts.silences += fault == HTTP_SILENT;
    if (fault == HTTP_UNREACHABLE)
        client->last_unreachable = clock_monotonic();
    if (fault == HTTP_REFUSED || fault == HTTP_UNTRUSTED || (fault == HTTP_SILENT && exchange->receive))
        return false;
    if (client->has_answered)
        return true;
    if (fault == HTTP_SILENT)
        return exchange->attempts.silences == 1 && !had_longest_wait;
    return fault == HTTP_CUT && exchange->attempts.failures < MAX_FAILURES_UNANSWERED;
}

/* A 500 that the server explains, such as a webhook that is down, seldom mends itself, so it is not waited out.
 * Trouble in etcd does. */
static bool may_retry_refusal(struct kube_exchange *exchange, int status, json_object *refusal)
{
    const char *message = object_get_string(refusal, "message", "");
    if (status == 429)
        return true;
    if (exchange->dispensable)
        return ++exchange->attempts.refusals < MAX_REFUSALS_DISPENSABLE;
    if (status != 500 || !refusal)
        return true;
    if (is_lasting(message))
        return false;
    if (strstr(message, "etcdserver"))
        return true;
    bool can_give_way = exchange->is_extra && kube_status_is_webhook_failure(refusal);
    int64_t patience = can_give_way ? REFUSAL_PATIENCE_FOR_EXTRAS : REFUSAL_PATIENCE;
    return ++exchange->attempts.refusals < MAX_REFUSALS && clock_monotonic() - exchange->attempts.first < patience;
}

static bool may_quota_lag(const struct kube_exchange *exchange, json_object *refusal)
{
    const int64_t deleted = exchange->client->last_deletion;
    return deleted && clock_monotonic() - deleted < QUOTA_LAG && !exchange->is_extra &&
           strstr(object_get_string(refusal, "message", ""), "exceeded quota");
}

static bool may_retry_denial(struct kube_exchange *exchange, int status, json_object *refusal)
{
    struct kube_client *client = exchange->client;
    if (client->last_unreachable && clock_monotonic() - client->last_unreachable < WARM_UP)
        return true;
    if (status == 403)
        return may_quota_lag(exchange, refusal);
    bool may_change = kube_credentials_reject(client->credentials, exchange->credential);
    return (may_change || client->has_accepted) && exchange->attempts.rejections++ < MAX_REJECTIONS;
}

/* If connections do not last as long as a busy server takes to answer, nothing gets through until less is asked at
 * once. A request that is lost twice is the sign of that. */
static void adjust_window(struct kube_exchange *exchange, const struct http_response *response)
{
    struct kube_client *client = exchange->client;
    if (!response->fault)
        client->window = MIN(client->window + 1, client->slots);
    else if (http_is_passing_fault(response) && !exchange->receive && ++exchange->attempts.losses > 1)
        client->window = MAX(client->window / 2, SMALLEST_WINDOW);
}

static void note_outcome(struct kube_exchange *exchange, const struct http_response *response, bool failed)
{
    struct kube_client *client = exchange->client;
    client->has_answered |= response->status != 0;
    client->has_accepted |= response->status / 100 == 2;
    if (exchange->gated && string_equal(exchange->method, "DELETE") && response->status / 100 == 2)
        client->last_deletion = clock_monotonic();
    exchange->attempts.failures++;
    exchange->attempts.uncertain |= failed && response->sent && response->status != 429;
    if (!failed && !exchange->receive && !exchange->is_list)
        client->latency = MAX(client->latency, clock_monotonic() - exchange->attempts.latest);
    if (!failed)
        client->failing_since = 0;
    else if (!client->failing_since && !exchange->dispensable)
        client->failing_since = clock_monotonic();
}

int64_t kube_fault_judge(struct kube_exchange *exchange, const struct http_response *response, json_object *refusal)
{
    int status = response->status;
    bool stream_began = exchange->receive && status / 100 == 2;
    bool denied = kube_status_is_denial(refusal);
    bool failed = !stream_began && !denied && (response->fault || http_is_passing_fault(response));
    note_outcome(exchange, response, failed);
    adjust_window(exchange, response);

    bool again;
    if (failed)
        again =
            response->fault ? may_retry_fault(exchange, response->fault) : may_retry_refusal(exchange, status, refusal);
    else
        again = !denied && (status == 401 || status == 403) && may_retry_denial(exchange, status, refusal);
    if (again)
        return within_patience(exchange, http_retry_delay(response, exchange->attempts.failures));

    /* The fault was this request's own, and is not to cost later ones their patience. */
    exchange->client->failing_since = 0;
    return NEVER;
}

/* One that has worked before has probably met a fault of its own. */
int64_t kube_fault_judge_plugin(struct kube_exchange *exchange)
{
    if (!exchange->client->has_accepted || ++exchange->attempts.refusals >= MAX_PLUGIN_FAILURES)
        return NEVER;
    return within_patience(exchange, http_backoff(++exchange->attempts.failures));
}

/* A dead connection and a slow server sound alike. So the first attempt is given up early, though not sooner than this
 * server is known to need, and the next has all the time there is. Lists are often slow, and until the server has
 * answered there is no connection that is old enough to suspect. */
int64_t kube_fault_silence(const struct kube_exchange *exchange)
{
    const struct kube_client *client = exchange->client;
    int64_t first =
        MIN(client->timeout / 2, exchange->is_list || !client->has_answered ? LONGEST_SILENCE : FIRST_SILENCE);
    if (exchange->silence)
        first = MIN(first, exchange->silence);
    first = MAX(MAX(first, SHORTEST_SILENCE), 2 * client->latency);
    return MIN(exchange->attempts.silences ? MAX(client->timeout, 2 * first) : first, LONGEST_SILENCE);
}
