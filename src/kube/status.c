#include "kube/status.h"

#include "base/utf8.h"
#include "gocompat/duration.h"
#include "http/url.h"
#include "secrets/conceal.h"

#include <errno.h>

#define MAX_MESSAGE_LENGTH (4 * KIB)
#define MAX_FOREIGN_LENGTH 200

json_object *kube_status_parse(const struct http_response *response)
{
    cleanup_object json_object *status = NULL;
    if (response->status < 400 || object_parse(&status, response->body, NULL) < 0)
        return NULL;
    return string_equal(object_kind(status), "Status") ? steal_pointer(&status) : NULL;
}

/* The server's messages often quote the request. */
static struct text without_secrets(struct arena *arena, const struct kube_exchange *exchange, struct text message)
{
    struct mask *mask = mask_new_strict(arena);
    const char *authorization = exchange->credential->authorization;
    if (authorization)
        mask_add_value(mask, text_of(strchr(authorization, ' ') + 1));

    struct buffer unquoted = { 0 }, masked = { 0 };
    if (exchange->secret) {
        cleanup_object json_object *request = NULL;
        object_parse(&request, exchange->body, NULL);
        mask_add_data(mask, request);
        conceal_quoted_objects(&unquoted, message);
        message = buffer_finish(&unquoted, arena);
    }
    mask_apply(&masked, mask, message);
    return buffer_finish(&masked, arena);
}

static const char *make_safe(struct arena *arena, const struct kube_exchange *exchange, struct text text, size_t limit)
{
    text = without_secrets(arena, exchange, text);
    struct buffer out = { 0 };
    utf8_add_printable(&out, utf8_cut(text, limit));
    if (text.length > limit)
        buffer_add_string(&out, "...");
    return buffer_finish(&out, arena).data;
}

/* A proxy or load balancer has no Status to send. Its first line is quoted, unless that is the start of a web page. */
static const char *describe_refusal(struct arena *arena, const struct kube_exchange *exchange,
                                    const struct http_response *response, json_object *refusal)
{
    struct text message = text_trim(text_of(object_get_string(refusal, "message", "")));
    if (message.length)
        return make_safe(arena, exchange, message, MAX_MESSAGE_LENGTH);

    struct text body = text_trim(response->body), line = TEXT("");
    if (!text_has_prefix(body, TEXT("<")) && !text_has_prefix(body, TEXT("{")))
        text_split(&line, &body, '\n');
    return arena_printf(arena, "%s answered HTTP %d%s%s", exchange->client->config->server, response->status,
                        line.length ? ": " : "", make_safe(arena, exchange, text_trim(line), MAX_FOREIGN_LENGTH));
}

static int explain_denial(const struct kube_exchange *exchange, struct error **error)
{
    const struct kube_config *config = exchange->client->config;
    if (exchange->credential->authorization || exchange->credential->certificate.length)
        return error_set(error,
                         "the cluster at %s did not accept the credentials of %s (401 Unauthorized); they may "
                         "have expired: log in again",
                         config->server, config->origin);
    bool is_plain = text_has_prefix(text_of(config->server), TEXT("http://"));
    return error_set(error, "the cluster at %s wants credentials (401 Unauthorized), %s %s", config->server,
                     is_plain ? "which are sent only over https; correct the server in" : "and there are none in",
                     config->origin);
}

static const char *advice_for(int status, const char *message)
{
    if (status == 403 && strstr(message, "system:anonymous"))
        return " (403 Forbidden); no credentials were accepted: check the kubeconfig's user";
    if (status == 403 && strstr(message, " cannot "))
        return " (403 Forbidden); ask the cluster's administrator for this right";
    if (status == 403 && strstr(message, "answered HTTP"))
        return " (Forbidden); check this user's rights";
    if (status == 409 && strstr(message, "Apply failed with"))
        return "; --force-conflicts takes these fields over";
    return "";
}

bool kube_status_is_denial(json_object *refusal)
{
    const char *message = object_get_string(refusal, "message", "");
    return strstr(message, "denied the request") || strstr(message, "denied request");
}

bool kube_status_is_webhook_failure(json_object *refusal)
{
    return strstr(object_get_string(refusal, "message", ""), "failed calling webhook");
}

static enum error_code code_of(int status, json_object *refusal)
{
    if (status == 403)
        return ERROR_FORBIDDEN;
    if (kube_status_is_denial(refusal) || kube_status_is_webhook_failure(refusal))
        return ERROR_REJECTED;
    switch (status) {
    case 404:
        return ERROR_NOT_FOUND;
    case 409:
        return ERROR_CONFLICT;
    case 400:
    case 405:
    case 413:
    case 422:
        return ERROR_REJECTED;
    default:
        return ERROR_FAILED;
    }
}

static int explain_refusal(struct arena *arena, const struct kube_exchange *exchange,
                           const struct http_response *response, json_object *refusal, struct error **error)
{
    if (response->status == 401 && !kube_status_is_denial(refusal))
        return explain_denial(exchange, error);
    const char *message = describe_refusal(arena, exchange, response, refusal);
    return error_set_code(error, code_of(response->status, refusal), "%s%s", message,
                          advice_for(response->status, message));
}

static const char *describe_route(struct arena *arena, const struct kube_config *config)
{
    struct url proxy;
    if (!*config->proxy)
        return config->server;
    if (url_parse(&proxy, arena, config->proxy, NULL) < 0)
        return arena_printf(arena, "%s through a proxy", config->server);
    return arena_printf(arena, "%s through the proxy %s", config->server, proxy.authority);
}

static int explain_fault(struct arena *arena, const struct kube_client *client, const struct http_response *response,
                         struct error **error)
{
    const char *route = describe_route(arena, client->config), *origin = client->config->origin;
    const char *cause = response->error->message;
    if (response->fault == HTTP_UNTRUSTED)
        return error_set(error,
                         "cannot trust the cluster at %s: %s; check the certificate authority and server "
                         "name in %s",
                         route, cause, origin);
    if (response->fault == HTTP_REFUSED)
        return error_set(error, "cannot talk to the cluster at %s: %s; check %s", route, cause, origin);
    if (string_equal(cause, strerror(EMFILE)))
        return error_set(error, "out of file descriptors for a connection to %s; raise `ulimit -n`", route);
    if (response->fault == HTTP_SILENT)
        return error_set(error, "the cluster at %s took the request, but did not answer in time", route);
    if (client->has_answered)
        return error_set(error, "lost the cluster at %s: %s", route, cause);
    return error_set(error, "cluster unreachable at %s: %s; check that it is running, and the server in %s", route,
                     cause, origin);
}

int kube_status_check(const struct kube_exchange *exchange, const struct http_response *response, json_object *refusal,
                      struct error **error)
{
    if (!response->fault && response->status / 100 == 2)
        return 0;

    cleanup_arena struct arena *arena = arena_new();
    if (response->fault)
        explain_fault(arena, exchange->client, response, error);
    else
        explain_refusal(arena, exchange, response, refusal, error);

    int64_t spent = exchange->attempts.first_failure ? clock_monotonic() - exchange->attempts.first_failure : 0;
    if (spent >= SECONDS(1) && (response->fault || response->status >= 429))
        return error_add(error, " (tried %u times in %s)", exchange->attempts.failures, duration_label(spent).text);
    return -1;
}

/* A header is a list of: code agent "text". Only code 299 is meant for the user. */
static void warn_of_header(const struct kube_exchange *exchange, const char *header)
{
    cleanup_arena struct arena *arena = arena_new();
    for (const char *quote; (quote = strchr(header, '"'));) {
        bool is_for_user = text_has_prefix(text_of(header + strspn(header, ", ")), TEXT("299 "));
        cleanup_buffer struct buffer text = { 0 };
        for (header = quote + 1; *header && *header != '"'; header++) {
            if (*header == '\\' && header[1])
                header++;
            buffer_add_byte(&text, *header);
        }
        if (*header)
            header++;
        if (is_for_user && text.length)
            kube_warn(exchange->client, make_safe(arena, exchange, buffer_text(&text), MAX_MESSAGE_LENGTH));
    }
}

void kube_status_warn(const struct kube_exchange *exchange, const struct http_response *response)
{
    const char *header;
    for (size_t i = 0; (header = http_header(response, "Warning", i)); i++)
        warn_of_header(exchange, header);
}
