#include "http/url.h"

#include "base/encoding.h"
#include "base/process.h"
#include "gocompat/uri.h"
#include "http/libcurl.h"

#include <arpa/inet.h>
#include <sys/socket.h>

DEFINE_CLEANUP(CURLU, curl_url_cleanup)

static const char *get_part(struct arena *arena, CURLU *parsed, CURLUPart which, unsigned flags)
{
    char *part = NULL;
    curl_url_get(parsed, which, &part, flags);
    const char *copy = arena_strdup(arena, part);
    curl_free(part);
    return copy;
}

/* Go reads the user and password up to the last @, and escapes what a path may not hold; libcurl refuses both. A query
 * changes as little as it can, since it may be signed. */
static const char *escape(struct arena *arena, const char *text)
{
    const struct uri uri = uri_split(text_of(text));
    cleanup_buffer struct buffer out = { 0 };
    if (uri.userinfo.data) {
        buffer_add(&out, (struct text){ text, (size_t)(uri.userinfo.data - text) });
        url_encode_except(&out, uri.userinfo, TEXT("-._~:%"));
        text = uri.userinfo.data + uri.userinfo.length;
    }
    buffer_add(&out, (struct text){ text, (size_t)(uri.path.data - text) });
    url_encode_except(&out, uri.path, TEXT(URI_KEPT_IN_PATH "%!'()*[]"));
    url_encode_except(&out, text_of(uri.path.data + uri.path.length), TEXT(URI_KEPT_IN_HOST "%/@?#\\^`{|}"));
    return buffer_finish(&out, arena).data;
}

static int refuse(CURLUcode code, struct error **error)
{
    return error_set(error, "not a valid URL (%s)",
                     code == CURLUE_BAD_PORT_NUMBER ? "its port is no number up to 65535"
                                                    : "write SCHEME://HOST[:PORT][/PATH]");
}

int url_parse(struct url *out, struct arena *arena, const char *text, struct error **error)
{
    CLEANUP(curl_url_cleanup) CURLU *parsed = curl_url();
    text = escape(arena, text);
    CURLUcode code = curl_url_set(parsed, CURLUPART_URL, text, CURLU_NON_SUPPORT_SCHEME | CURLU_PATH_AS_IS);
    if (code != CURLUE_OK)
        return refuse(code, error);

    const char *written_port = get_part(arena, parsed, CURLUPART_PORT, 0);
    *out = (struct url){
        .whole = text,
        .scheme = get_part(arena, parsed, CURLUPART_SCHEME, 0),
        .user = get_part(arena, parsed, CURLUPART_USER, CURLU_URLDECODE),
        .password = get_part(arena, parsed, CURLUPART_PASSWORD, CURLU_URLDECODE),
        .host = get_part(arena, parsed, CURLUPART_HOST, 0),
        .port = get_part(arena, parsed, CURLUPART_PORT, CURLU_DEFAULT_PORT),
        .path = get_part(arena, parsed, CURLUPART_PATH, 0),
        .query = get_part(arena, parsed, CURLUPART_QUERY, 0),
    };
    if (!out->host || !*out->host)
        return error_set(error, "not a valid URL (it names no host)");
    out->authority = written_port ? arena_printf(arena, "%s:%s", out->host, written_port) : out->host;
    return 0;
}

bool url_is_http(const struct url *url)
{
    return string_equal(url->scheme, "https") || string_equal(url->scheme, "http");
}

bool url_may_get_credentials(const char *url, const char *home)
{
    cleanup_arena struct arena *arena = arena_new();
    struct url to, from;
    if (url_parse(&to, arena, url, NULL) < 0 || url_parse(&from, arena, home, NULL) < 0 ||
        !text_equal_ignoring_case(text_of(to.host), text_of(from.host)))
        return false;
    if (string_equal(to.scheme, from.scheme))
        return string_equal(to.port, from.port);
    return string_equal(from.scheme, "http") && string_equal(to.scheme, "https");
}

int url_resolve(const char **out, struct arena *arena, const char *base, const char *reference, struct error **error)
{
    CLEANUP(curl_url_cleanup) CURLU *parsed = curl_url();
    CURLUcode code = curl_url_set(parsed, CURLUPART_URL, escape(arena, base), 0);
    if (code == CURLUE_OK)
        code = curl_url_set(parsed, CURLUPART_URL, escape(arena, reference), CURLU_NON_SUPPORT_SCHEME);
    if (code != CURLUE_OK)
        return refuse(code, error);
    *out = get_part(arena, parsed, CURLUPART_URL, 0);
    return 0;
}

const char *url_label(struct arena *arena, const struct url *url)
{
    return arena_printf(arena, "%s://%s%s", url->scheme, url->authority, string_equal(url->path, "/") ? "" : url->path);
}

struct address {
    unsigned char bytes[16];
    int64_t bits;
};

static bool address_parse(struct address *out, struct text text)
{
    char string[INET6_ADDRSTRLEN] = "";
    if (text_has_prefix(text, TEXT("[")) && text_has_suffix(text, TEXT("]")))
        text = text_slice(text, 1, text.length - 1);
    if (text.length >= sizeof(string))
        return false;
    memcpy(string, text.data, text.length);
    out->bits = strchr(string, ':') ? 128 : 32;
    return inet_pton(out->bits == 128 ? AF_INET6 : AF_INET, string, out->bytes) == 1;
}

/* `network` is an address, with or without a prefix length. */
static bool network_holds(struct text network, struct text host)
{
    struct address base, address;
    size_t slash = MIN(text_find(network, TEXT("/")), network.length);
    if (!address_parse(&base, text_slice(network, 0, slash)) || !address_parse(&address, host) ||
        base.bits != address.bits)
        return false;

    int64_t prefix = base.bits;
    if (slash < network.length && !text_to_integer(&prefix, text_from(network, slash + 1)))
        return false;
    for (int64_t bit = 0; bit < MIN(prefix, base.bits); bit++) {
        if ((base.bytes[bit / 8] ^ address.bytes[bit / 8]) & (0x80 >> bit % 8))
            return false;
    }
    return true;
}

bool url_is_loopback(const struct url *url)
{
    struct text host = text_of(url->host);
    return text_equal_ignoring_case(host, TEXT("localhost")) || network_holds(TEXT("127.0.0.0/8"), host) ||
           network_holds(TEXT("::1"), host);
}

/* "example.com" holds itself and what is under it; ".example.com" and "*.example.com" only the latter. */
static bool domain_holds(struct text domain, struct text host)
{
    if (text_has_prefix(domain, TEXT("*.")))
        domain = text_from(domain, 1);
    if (domain.length == 0 || domain.length > host.length)
        return false;
    size_t start = host.length - domain.length;
    return text_equal_ignoring_case(text_from(host, start), domain) &&
           (start == 0 || domain.data[0] == '.' || host.data[start - 1] == '.');
}

static bool exemption_holds(struct text exemption, const struct url *url)
{
    struct text host = text_of(url->host), port = text_of(url->port);
    if (text_is(exemption, "*") || network_holds(exemption, host))
        return true;
    if (exemption.length > port.length && text_has_suffix(exemption, port) &&
        exemption.data[exemption.length - port.length - 1] == ':')
        exemption.length -= port.length + 1;
    return domain_holds(exemption, host);
}

static const char *either_variable(const char *upper, const char *lower)
{
    const char *value = environment_get(upper);
    if (!value)
        value = environment_get(lower);
    return value ? value : "";
}

const char *url_proxy(const struct url *url)
{
    const char *proxy = string_equal(url->scheme, "https") ? either_variable("HTTPS_PROXY", "https_proxy")
                                                           : either_variable("HTTP_PROXY", "http_proxy");
    if (!*proxy || url_is_loopback(url))
        return "";
    for (struct text rest = text_of(either_variable("NO_PROXY", "no_proxy")), part; text_split(&part, &rest, ',');) {
        if (exemption_holds(text_trim(part), url))
            return "";
    }
    return proxy;
}
