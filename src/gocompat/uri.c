#include "gocompat/uri.h"

#include "base/path.h"
#include "gocompat/quote.h"

#include <arpa/inet.h>

/* Cuts *text at its first `delimiter`, and returns what followed that. */
static struct text cut_tail(struct text *text, struct text delimiter)
{
    size_t at = text_find(*text, delimiter);
    if (at == TEXT_NOT_FOUND)
        return (struct text){ 0 };
    struct text tail = text_from(*text, at + delimiter.length);
    text->length = at;
    return tail;
}

/* The length of `text` up to and including its last `byte`; 0 if it has none. */
static size_t through_last(struct text text, char byte)
{
    while (text.length && text.data[text.length - 1] != byte)
        text.length--;
    return text.length;
}

/* How many leading bytes are letters, digits or among `others`. */
static size_t word_span(struct text text, const char *others)
{
    size_t length = 0;
    while (length < text.length && text.data[length] &&
           (ascii_is_alphanumeric(text.data[length]) || strchr(others, text.data[length])))
        length++;
    return length;
}

/* Only the web's schemes are held to one port: others may list several hosts, each with its own. */
static void split_authority(struct uri *uri)
{
    size_t host_start = through_last(uri->authority, '@');
    if (host_start)
        uri->userinfo = text_slice(uri->authority, 0, host_start - 1);
    uri->hostname = uri->host = text_from(uri->authority, host_start);

    bool is_bracketed = text_take(&uri->hostname, TEXT("["));
    size_t end = through_last(uri->hostname, is_bracketed ? ']' : ':');
    if (!end)
        return;
    end = is_bracketed || !uri_is_web(*uri) ? end - 1 : text_find(uri->hostname, TEXT(":"));
    uri->port = text_from(uri->hostname, end + is_bracketed);
    uri->hostname.length = end;
}

struct uri uri_split(struct text reference)
{
    struct uri uri = { .path = reference };
    uri.fragment = cut_tail(&uri.path, TEXT("#"));
    uri.query = cut_tail(&uri.path, TEXT("?"));
    size_t length = word_span(uri.path, "+-.");
    if (length && ascii_is_letter(uri.path.data[0]) && text_has_prefix(text_from(uri.path, length), TEXT(":"))) {
        uri.scheme = text_slice(uri.path, 0, length);
        uri.path = text_from(uri.path, length + 1);
    }
    if ((uri.scheme.data || !text_has_prefix(uri.path, TEXT("///"))) && text_take(&uri.path, TEXT("//"))) {
        uri.authority = text_slice(uri.path, 0, MIN(text_find(uri.path, TEXT("/")), uri.path.length));
        uri.path = text_from(uri.path, uri.authority.length);
        split_authority(&uri);
    }
    return uri;
}

bool uri_path_looks_like_scheme(struct text path)
{
    return text_find(path, TEXT(":")) < text_find(path, TEXT("/"));
}

static struct uri inherit(struct arena *arena, struct uri base, struct uri uri)
{
    if (uri_is_opaque(base))
        return base;
    uri.scheme = base.scheme;
    if (uri.authority.data)
        return uri;
    uri.authority = base.authority;
    if (!uri.path.length) {
        uri.path = base.path;
        uri.query = uri.query.data ? uri.query : base.query;
    } else if (uri.path.data[0] != '/') {
        struct text folder = text_slice(base.path, 0, through_last(base.path, '/'));
        uri.path = text_of(arena_printf(arena, "%.*s/%.*s", TEXT_ARG(folder), TEXT_ARG(uri.path)));
    }
    return uri;
}

const char *uri_resolve(struct arena *arena, const char *base, struct text reference)
{
    struct uri uri = uri_split(reference);
    if (!uri.scheme.data)
        uri = inherit(arena, uri_split(text_of(base)), uri);

    cleanup_buffer struct buffer out = { 0 };
    buffer_printf(&out, "%.*s:", TEXT_ARG(uri.scheme));
    if (uri_is_opaque(uri)) {
        buffer_add(&out, uri.path);
    } else {
        buffer_printf(&out, "//%.*s%s", TEXT_ARG(uri.authority), uri.path.length ? path_clean(arena, uri.path) : "");
        if (text_has_suffix(uri.path, TEXT("/")) && !text_has_suffix(buffer_text(&out), TEXT("/")))
            buffer_add_byte(&out, '/');
    }
    if (uri.query.data)
        buffer_printf(&out, "?%.*s", TEXT_ARG(uri.query));
    return buffer_finish(&out, arena).data;
}

/* The byte that an escape at the start of `text` stands for; -1 if there is none. */
static int escaped_byte(struct text text)
{
    if (text.length < 3 || text.data[0] != '%')
        return -1;
    int high = ascii_digit_value(text.data[1], 16), low = ascii_digit_value(text.data[2], 16);
    return high < 0 || low < 0 ? -1 : high * 16 + low;
}

struct text uri_decode(struct arena *arena, struct text text)
{
    cleanup_buffer struct buffer out = { 0 };
    while (text.length) {
        int byte = escaped_byte(text);
        buffer_add_byte(&out, byte < 0 ? text.data[0] : (char)byte);
        text = text_from(text, byte < 0 ? 1 : 3);
    }
    return buffer_finish(&out, arena);
}

static int refuse_escape(struct arena *arena, struct text rest, struct error **error)
{
    return error_set(error, "invalid URL escape %s", quote_text(arena, text_slice(rest, 0, MIN(rest.length, 3))));
}

static int check_escapes(struct arena *arena, struct text text, struct error **error)
{
    for (; text.length; text = text_from(text, 1))
        if (text.data[0] == '%' && escaped_byte(text) < 0)
            return refuse_escape(arena, text, error);
    return 0;
}

/* A host may escape nothing in ASCII but the percent sign. */
static int check_host_characters(struct arena *arena, struct text host, struct error **error)
{
    for (; host.length; host = text_from(host, 1)) {
        struct text character = text_slice(host, 0, 1);
        if (host.data[0] == '%' && escaped_byte(host) < 0x80 && escaped_byte(host) != '%')
            return refuse_escape(arena, host, error);
        if ((uint8_t)host.data[0] < 0x80 && !word_span(character, URI_KEPT_IN_HOST "%"))
            return error_set(error, "invalid character %s in host name", quote_text(arena, character));
    }
    return 0;
}

static int check_ipv6(struct arena *arena, struct text written, struct error **error)
{
    struct text address = written;
    struct in6_addr parsed;
    cut_tail(&address, TEXT("%"));
    if (inet_pton(AF_INET6, arena_string(arena, address), &parsed) == 1)
        return 0;
    if (inet_pton(AF_INET, arena_string(arena, address), &parsed) == 1)
        return error_set(error, "invalid IP-literal");
    return error_set(error, "invalid host: ParseAddr(%s): unable to parse IP", quote_text(arena, written));
}

static int check_host(struct arena *arena, const struct uri *uri, struct error **error)
{
    bool is_bracketed = text_has_prefix(uri->host, TEXT("["));
    if (text_contains_byte(text_from(uri->host, is_bracketed), '['))
        return error_set(error, "invalid IP-literal");
    if (is_bracketed && !uri->port.data)
        return error_set(error, "missing ']' in host");

    struct text rest = uri->port;
    if (text_take(&rest, TEXT(":")))
        text_take_digits(&rest);
    if (rest.length)
        return error_set(error, "invalid port %s after host", quote_text(arena, uri->port));
    if (check_host_characters(arena, uri->host, error) < 0)
        return -1;
    return is_bracketed ? check_ipv6(arena, uri_decode(arena, uri->hostname), error) : 0;
}

static int check_userinfo(struct arena *arena, struct text userinfo, struct error **error)
{
    if (word_span(userinfo, URI_KEPT_IN_USER ":!'()*%@") < userinfo.length)
        return error_set(error, "net/url: invalid userinfo");
    struct text password = cut_tail(&userinfo, TEXT(":"));
    return check_escapes(arena, userinfo, error) < 0 ? -1 : check_escapes(arena, password, error);
}

/* `written` is the reference without its fragment. */
static int check_parts(struct arena *arena, const struct uri *uri, struct text written, struct error **error)
{
    for (size_t i = 0; i < written.length; i++)
        if ((uint8_t)written.data[i] < ' ' || written.data[i] == 0x7F)
            return error_set(error, "net/url: invalid control character in URL");
    if (text_has_prefix(written, TEXT(":")))
        return error_set(error, "missing protocol scheme");
    if (uri_is_opaque(*uri))
        return 0;
    if (uri_path_looks_like_scheme(uri->path))
        return error_set(error, "first path segment in URL cannot contain colon");
    if (check_host(arena, uri, error) < 0 || check_userinfo(arena, uri->userinfo, error) < 0)
        return -1;
    return check_escapes(arena, uri->path, error);
}

int uri_parse(struct uri *out, struct arena *arena, struct text reference, struct error **error)
{
    struct text start = reference;
    cut_tail(&start, TEXT("#"));
    *out = uri_split(reference);
    if (check_parts(arena, out, start, error) < 0)
        return error_wrap(error, "parse %s", quote_text(arena, start));
    if (check_escapes(arena, out->fragment, error) < 0)
        return error_wrap(error, "parse %s", quote_text(arena, reference));
    return 0;
}
