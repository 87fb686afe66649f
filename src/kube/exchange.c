#include "kube/exchange.h"

#include "http/retry.h"
#include "kube/fault.h"
#include "kube/grace.h"
#include "kube/status.h"

#define MAX_REPLY_SIZE (1024 * MIB)

static void attempt(void *context);

static void schedule(struct kube_exchange *exchange, void (*step)(void *context), int64_t due)
{
    exchange->timer.fire = step;
    timer_start(&exchange->timer, exchange->client->loop, due);
}

/* When --qps lets the next request go. A client that has been idle may first send a burst. */
static int64_t take_turn(struct kube_client *client, int64_t now)
{
    client->next_turn = MAX(client->next_turn, (double)now) + client->spacing;
    return (int64_t)(client->next_turn - client->spacing * (double)client->slots);
}

/* Streams count too, so that everything fits on one HTTP/2 connection, but they never take more than half. */
static size_t usable_slots(const struct kube_client *client)
{
    return MIN(client->window, client->slots - MIN(client->open_streams, client->slots / 2));
}

static void fill_slots(struct kube_client *client)
{
    while (client->slots_taken < usable_slots(client) && !TAILQ_EMPTY(&client->queue)) {
        struct kube_exchange *exchange = TAILQ_FIRST(&client->queue);
        TAILQ_REMOVE(&client->queue, exchange, queue_link);
        exchange->queued = false;
        exchange->has_slot = true;
        client->slots_taken++;

        int64_t now = clock_monotonic(), turn = take_turn(client, now);
        if (turn > now)
            schedule(exchange, attempt, turn);
        else
            attempt(exchange);
    }
}

static void leave_line(struct kube_exchange *exchange)
{
    if (exchange->queued)
        TAILQ_REMOVE(&exchange->client->queue, exchange, queue_link);
    if (exchange->has_slot)
        exchange->client->slots_taken--;
    exchange->queued = exchange->has_slot = false;
}

/* An exchange keeps its slot between attempts, so that a server in trouble is not sent more instead. It is then
 * first in line, as there may be fewer slots by now. */
static void join_line(void *context)
{
    struct kube_exchange *exchange = context;
    struct kube_client *client = exchange->client;
    if (exchange->receive) {
        attempt(exchange);
    } else if (exchange->has_slot) {
        leave_line(exchange);
        exchange->queued = true;
        TAILQ_INSERT_HEAD(&client->queue, exchange, queue_link);
    } else {
        exchange->queued = true;
        TAILQ_INSERT_TAIL(&client->queue, exchange, queue_link);
    }
    fill_slots(client);
}

/* It gives its slot up, so that writes which the gate holds do not keep reads waiting. */
static void wait_for_wake(struct kube_exchange *exchange)
{
    leave_line(exchange);
    exchange->timer.fire = join_line;
    timer_start_on_wake(&exchange->timer, exchange->client->loop);
}

void kube_exchange_cancel(struct kube_exchange *exchange)
{
    struct kube_client *client = exchange->client;
    if (!client)
        return;
    http_cancel(steal_pointer(&exchange->transfer));
    timer_stop(&exchange->timer);
    error_clear(&exchange->failure);
    leave_line(exchange);
    LIST_REMOVE(exchange, link);
    client->open_streams -= exchange->receive != NULL;
    exchange->client = NULL;
    fill_slots(client);
}

static void finish(struct kube_exchange *exchange, struct kube_answer *answer)
{
    answer->repeated = exchange->attempts.uncertain;
    kube_exchange_cancel(exchange);
    exchange->done(answer, exchange->context);
    error_clear(&answer->error);
}

static void deliver_failure(void *context)
{
    struct kube_exchange *exchange = context;
    finish(exchange, &(struct kube_answer){ .error = steal_pointer(&exchange->failure) });
}

static void fail(struct kube_exchange *exchange, enum error_code code, const char *message)
{
    error_record(&exchange->failure, code, "%s", message);
    leave_line(exchange);
    schedule(exchange, deliver_failure, AT_ONCE);
}

void kube_exchange_abandon(struct kube_exchange *exchange, const char *why)
{
    if (exchange->failure)
        return;
    http_cancel(steal_pointer(&exchange->transfer));
    fail(exchange, ERROR_INTERRUPTED, why);
}

static bool is_stopped(const struct kube_exchange *exchange)
{
    return exchange->batch && exchange->batch->stopped;
}

static void on_bytes(struct text bytes, void *context)
{
    struct kube_exchange *exchange = context;
    if (exchange->receive)
        exchange->receive(bytes, exchange->context);
    else
        json_items_add(exchange->items, bytes);
}

/* Some proxies mark the end of a reply only by closing the connection, and then a cut looks like success. */
static void check_for_truncation(struct http_response *response)
{
    struct text body = text_trim(response->body);
    bool is_json = !body.length || text_has_prefix(body, TEXT("{"));
    if (!response->fault && (response->status == 200 || response->status == 201) && is_json &&
        !text_has_suffix(body, TEXT("}")) && !http_header(response, "Content-Length", 0)) {
        response->fault = HTTP_CUT;
        error_record(&response->error, ERROR_FAILED, "the reply was cut short");
    }
}

static void on_response(struct http_response *response, void *context)
{
    struct kube_exchange *exchange = context;
    exchange->transfer = NULL;
    if (exchange->items && response->status / 100 == 2)
        response->body = buffer_text(&exchange->items->envelope);
    if (!exchange->receive)
        check_for_truncation(response);

    if (!response->fault && !http_is_passing_fault(response))
        kube_grace_note_answer(exchange->client->grace);

    cleanup_object json_object *refusal = kube_status_parse(response);
    int64_t pause = kube_fault_judge(exchange, response, refusal);
    if (pause != NEVER && !is_stopped(exchange)) {
        schedule(exchange, join_line, clock_deadline(pause));
        return;
    }

    struct kube_answer answer = {
        .status = response->fault && !exchange->receive ? 0 : response->status,
        .body = response->body,
        .refusal = refusal,
        .silent = response->fault == HTTP_SILENT,
    };
    kube_status_warn(exchange, response);
    kube_status_check(exchange, response, refusal, &answer.error);
    finish(exchange, &answer);
}

static void send_request(struct kube_exchange *exchange)
{
    const struct kube_config *config = exchange->client->config;
    cleanup_arena struct arena *scratch = arena_new();
    struct http_request request = {
        .method = exchange->method,
        .url = arena_printf(scratch, "%s%s", config->server, exchange->path),
        .authorization = exchange->credential->authorization,
        .body = exchange->body,
        .tls = config->tls,
        .proxy = config->proxy,
        .compressed = config->compress && !exchange->receive,
        .limit = MAX_REPLY_SIZE,
        .silence = exchange->receive ? exchange->silence : kube_fault_silence(exchange),
        .receive = exchange->receive || exchange->items ? on_bytes : NULL,
        .done = on_response,
        .context = exchange,
    };
    request.tls.certificate = exchange->credential->certificate;
    request.tls.key = exchange->credential->key;

    vector_push(scratch, &request.headers,
                arena_printf(scratch, "Accept: %s", exchange->accept ? exchange->accept : "application/json"));
    if (exchange->content_type)
        vector_push(scratch, &request.headers, arena_printf(scratch, "Content-Type: %s", exchange->content_type));
    vector_each(header, &config->impersonation)
        vector_push(scratch, &request.headers, *header);
    if (exchange->items)
        exchange->start_over(exchange->context);
    exchange->attempts.latest = clock_monotonic();
    exchange->transfer = http_start(exchange->client->loop, &request);
}

static void attempt_with_credential(struct kube_exchange *exchange)
{
    struct kube_client *client = exchange->client;
    cleanup_error struct error *failure = NULL;
    if (kube_credentials_get(&exchange->credential, client->credentials, client->is_shared, &failure) < 0) {
        int64_t pause = kube_fault_judge_plugin(exchange);
        if (pause == NEVER)
            fail(exchange, ERROR_FAILED, failure->message);
        else
            schedule(exchange, join_line, clock_deadline(pause));
    } else if (exchange->credential) {
        send_request(exchange);
    } else {
        wait_for_wake(exchange);
    }
}

static void attempt(void *context)
{
    struct kube_exchange *exchange = context;
    struct kube_client *client = exchange->client;
    enum kube_gate gate = exchange->gated && client->gate ? client->gate(client->gate_context) : KUBE_GATE_OPEN;
    if (!exchange->attempts.first)
        exchange->attempts.first = clock_monotonic();
    if (is_stopped(exchange))
        fail(exchange, ERROR_INTERRUPTED, "interrupted");
    else if (kube_grace_is_over(client->grace))
        fail(exchange, ERROR_INTERRUPTED, "not sent, because the cluster has stopped answering since the signal");
    else if (gate == KUBE_GATE_SHUT)
        fail(exchange, ERROR_FAILED, "not sent, because this run no longer holds the release's lock");
    else if (gate == KUBE_GATE_WAIT)
        wait_for_wake(exchange);
    else
        attempt_with_credential(exchange);
}

static void enlist(struct kube_exchange *exchange, struct kube_client *client)
{
    exchange->client = client;
    exchange->attempts = (struct kube_attempts){ 0 };
    exchange->timer.context = exchange;
    LIST_INSERT_HEAD(&client->exchanges, exchange, link);
    client->open_streams += exchange->receive != NULL;
}

void kube_exchange_start_after(struct kube_exchange *exchange, struct kube_client *client, int64_t pause)
{
    enlist(exchange, client);
    if (pause)
        schedule(exchange, join_line, clock_deadline(pause));
    else
        join_line(exchange);
}

void kube_exchange_start(struct kube_exchange *exchange, struct kube_client *client)
{
    kube_exchange_start_after(exchange, client, 0);
}

void kube_exchange_refuse(struct kube_exchange *exchange, struct kube_client *client, struct error *failure)
{
    enlist(exchange, client);
    exchange->failure = failure;
    schedule(exchange, deliver_failure, AT_ONCE);
}

void kube_batch_stop(struct kube_client *client, struct kube_batch *batch)
{
    batch->stopped = true;
    for (struct kube_exchange *each = LIST_FIRST(&client->exchanges); each; each = LIST_NEXT(each, link)) {
        if (each->batch == batch && !each->transfer && !each->failure)
            fail(each, ERROR_INTERRUPTED, "interrupted");
    }
    fill_slots(client);
}
