#include "http/handle.h"

#include "base/memory.h"
#include "base/process.h"
#include "http/url.h"

#include <ctype.h>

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

static void set_blob(CURL *handle, CURLoption option, struct text text)
{
    struct curl_blob blob = { .data = (void *)text.data, .len = text.length, .flags = CURL_BLOB_COPY };
    if (text.length)
        curl_easy_setopt(handle, option, &blob);
}

static void set_tls(CURL *handle, const struct http_tls *tls)
{
    /* Reading the system's bundle takes longer than most commands. */
    if (tls->authorities.length || tls->insecure) {
        curl_easy_setopt(handle, CURLOPT_CAINFO, NULL);
        curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
    } else {
        const char *file = environment_get("SSL_CERT_FILE"), *folder = environment_get("SSL_CERT_DIR");
        if (file) {
            curl_easy_setopt(handle, CURLOPT_CAINFO, file);
            curl_easy_setopt(handle, CURLOPT_PROXY_CAINFO, file);
        }
        if (folder)
            curl_easy_setopt(handle, CURLOPT_CAPATH, folder);
    }
    set_blob(handle, CURLOPT_CAINFO_BLOB, tls->authorities);
    set_blob(handle, CURLOPT_SSLCERT_BLOB, tls->certificate);
    set_blob(handle, CURLOPT_SSLKEY_BLOB, tls->key);
    curl_easy_setopt(handle, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, tls->insecure ? 0L : 1L);
    curl_easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, tls->insecure ? 0L : 2L);
}

static void set_proxy(CURL *handle, struct arena *arena, const char *proxy, const struct http_tls *tls)
{
    /* To Go, and so to Helm's users, socks5 means that the proxy resolves names. */
    if (text_has_prefix(text_of(proxy), TEXT("socks5://")))
        proxy = arena_printf(arena, "socks5h%s", proxy + strlen("socks5"));
    curl_easy_setopt(handle, CURLOPT_PROXY, proxy);
    curl_easy_setopt(handle, CURLOPT_NOPROXY, "");
    curl_easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);

    /* Go also checks an https proxy as it checks the server. */
    if (text_has_prefix(text_of(proxy), TEXT("https://"))) {
        set_blob(handle, CURLOPT_PROXY_CAINFO_BLOB, tls->authorities);
        curl_easy_setopt(handle, CURLOPT_PROXY_SSL_VERIFYPEER, tls->insecure ? 0L : 1L);
        curl_easy_setopt(handle, CURLOPT_PROXY_SSL_VERIFYHOST, tls->insecure ? 0L : 2L);
    }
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

static void set_manners(CURL *handle, bool secure)
{
    curl_easy_setopt(handle, CURLOPT_USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    /* Wait to learn whether a connection that is being made can be shared. Only TLS can bring HTTP/2. */
    curl_easy_setopt(handle, CURLOPT_PIPEWAIT, (long)secure);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT);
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
        curl_easy_setopt(handle, CURLOPT_URL, request->url);
    }
    if (check_headers(headers, error) < 0)
        return -1;

    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, request->compressed ? "gzip" : NULL);
    set_method(handle, request);
    set_manners(handle, secure);
    set_tls(handle, &request->tls);
    set_proxy(handle, arena, request->proxy ? request->proxy : url_proxy(&url), &request->tls);
    return 0;
}
