#include "http/handle.h"

#include "base/memory.h"
#include "http/legacy.h"
#include "http/trust.h"
#include "http/url.h"

#include <ctype.h>

#define DEFAULT_CONNECT_TIMEOUT SECONDS(10)
#define KEEPALIVE_IDLE_SECONDS 15L
#define KEEPALIVE_INTERVAL_SECONDS 5L

/* libcurl only reads these lists, so they can live in the arena. */
static void list_add(struct arena *arena, struct curl_slist **list, const char *string)
{
    while (*list)
        list = &(*list)->next;
    *list = arena_make(arena, struct curl_slist);
    (*list)->data = arena_strdup(arena, string);
}

static int check_headers(const struct curl_slist *headers, struct error **error)
{
    for (; headers; headers = headers->next) {
        const char *line = headers->data;
        for (const char *byte = line; *byte; byte++) {
            if (iscntrl((unsigned char)*byte) && *byte != '\t')
                return error_set(error, "the value for the %.*s header holds a line break or other control character",
                                 (int)strcspn(line, ":\r\n"), line);
        }
    }
    return 0;
}

/* libcurl has each option for TLS twice. */
struct tls_options {
    CURLoption authorities, authorities_file, authorities_folder, certificate, key, version, check_chain, check_name;
};

static const struct tls_options for_server = {
    CURLOPT_CAINFO_BLOB, CURLOPT_CAINFO,     CURLOPT_CAPATH,         CURLOPT_SSLCERT_BLOB,
    CURLOPT_SSLKEY_BLOB, CURLOPT_SSLVERSION, CURLOPT_SSL_VERIFYPEER, CURLOPT_SSL_VERIFYHOST,
};
static const struct tls_options for_proxy = {
    CURLOPT_PROXY_CAINFO_BLOB, CURLOPT_PROXY_CAINFO,     CURLOPT_PROXY_CAPATH,         CURLOPT_PROXY_SSLCERT_BLOB,
    CURLOPT_PROXY_SSLKEY_BLOB, CURLOPT_PROXY_SSLVERSION, CURLOPT_PROXY_SSL_VERIFYPEER, CURLOPT_PROXY_SSL_VERIFYHOST,
};

/* False if this libcurl does not know the option. */
static bool set_blob(CURL *handle, CURLoption option, struct text text)
{
    struct curl_blob blob = { .data = (void *)text.data, .len = text.length, .flags = CURL_BLOB_COPY };
    return !text.length || curl_easy_setopt(handle, option, &blob) == CURLE_OK;
}

/* Reading the system's authorities takes longer than most commands, so it is done only if they are needed. */
static void set_authorities(CURL *handle, const struct tls_options *options, const struct http_tls *tls)
{
    struct text authorities = tls->authorities;
    if (!authorities.length && !tls->insecure && !trust_system_authorities(&authorities))
        return; /* libcurl may know of a place that we do not */
    const bool is_set = set_blob(handle, options->authorities, authorities);
    curl_easy_setopt(handle, options->authorities_file, is_set ? NULL : legacy_authorities_file(authorities));
    curl_easy_setopt(handle, options->authorities_folder, NULL);
}

static void set_tls(CURL *handle, const struct tls_options *options, const struct http_tls *tls)
{
    set_authorities(handle, options, tls);
    set_blob(handle, options->certificate, tls->certificate);
    set_blob(handle, options->key, tls->key);
    curl_easy_setopt(handle, options->version, (long)CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(handle, options->check_chain, tls->insecure ? 0L : 1L);
    curl_easy_setopt(handle, options->check_name, tls->insecure ? 0L : 2L);
}

/* A proxy's URL means what it means to Go, and so to Helm's users: the scheme is http unless it is given, the port is
 * the scheme's, a SOCKS proxy resolves names, and an https proxy is trusted and shown what the server would be. */
static int set_proxy(CURL *handle, struct arena *arena, const char *proxy, const struct http_tls *tls,
                     struct error **error)
{
    curl_easy_setopt(handle, CURLOPT_PROXY, "");
    if (!*proxy)
        return 0;
    struct url url;
    if (url_parse(&url, arena, strstr(proxy, "://") ? proxy : arena_printf(arena, "http://%s", proxy), error) < 0)
        return error_wrap(error, "the proxy");

    int64_t port = 0;
    text_to_integer(&port, text_of(url.port));
    const char *scheme = string_equal(url.scheme, "socks5") ? "socks5h" : url.scheme;
    curl_easy_setopt(handle, CURLOPT_PROXY, arena_printf(arena, "%s%s", scheme, strstr(url.whole, "://")));
    curl_easy_setopt(handle, CURLOPT_PROXYPORT, (long)port);
    curl_easy_setopt(handle, CURLOPT_NOPROXY, "");
    curl_easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    if (string_equal(scheme, "https"))
        set_tls(handle, &for_proxy, tls);
    return 0;
}

/* libcurl verifies the URL's host, so the name goes there, and the connection is steered to the real address. */
static void set_server_name(CURL *handle, struct arena *arena, const struct url *url, const char *name)
{
    struct curl_slist *route = NULL;
    list_add(arena, &route, arena_printf(arena, "::%s:%s", url->host, url->port));
    curl_easy_setopt(handle, CURLOPT_CONNECT_TO, route);

    bool is_ipv6 = strchr(name, ':') != NULL;
    curl_easy_setopt(handle, CURLOPT_URL,
                     arena_printf(arena, "https://%s%s%s:%s%s%s%s", is_ipv6 ? "[" : "", name, is_ipv6 ? "]" : "",
                                  url->port, url->path, url->query ? "?" : "", url->query ? url->query : ""));
}

static void set_method(CURL *handle, const struct http_request *request)
{
    if (request->body.length) {
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.length);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request->body.data);
    }
    if (string_equal(request->method, "HEAD"))
        curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
    else
        curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
}

static void set_manners(CURL *handle, bool secure, int64_t connect_timeout)
{
    curl_easy_setopt(handle, CURLOPT_USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    /* Wait to learn whether a connection that is being made can be shared. Only TLS can bring HTTP/2. */
    curl_easy_setopt(handle, CURLOPT_PIPEWAIT, (long)secure);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS,
                     (long)(connect_timeout ? connect_timeout : DEFAULT_CONNECT_TIMEOUT));
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPIDLE, KEEPALIVE_IDLE_SECONDS);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPINTVL, KEEPALIVE_INTERVAL_SECONDS);
}

int handle_configure(CURL *handle, struct arena *arena, const struct http_request *request, struct error **error)
{
    struct url url;
    if (url_parse(&url, arena, request->url, error) < 0)
        return -1;
    if (!url_is_http(&url))
        return error_set(error, "the URL's scheme is %s, not http or https", url.scheme);
    bool secure = string_equal(url.scheme, "https");

    struct curl_slist *headers = NULL;
    vector_each(header, &request->headers)
        list_add(arena, &headers, *header);
    if (request->authorization)
        list_add(arena, &headers, arena_printf(arena, "Authorization: %s", request->authorization));
    if (request->body.length)
        list_add(arena, &headers, "Expect:"); /* spares the round trip of 100-continue */
    if (secure && request->tls.server_name) {
        list_add(arena, &headers, arena_printf(arena, "Host: %s", url.authority));
        set_server_name(handle, arena, &url, request->tls.server_name);
    } else {
        curl_easy_setopt(handle, CURLOPT_URL, url.whole);
    }
    if (check_headers(headers, error) < 0)
        return -1;

    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, request->compressed ? "gzip" : NULL);
    set_method(handle, request);
    set_manners(handle, secure, request->connect_timeout);
    if (secure)
        set_tls(handle, &for_server, &request->tls);
    return set_proxy(handle, arena, request->proxy ? request->proxy : url_proxy(&url), &request->tls, error);
}
