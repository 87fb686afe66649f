#include "chart/schema/uri.h"

#include "base/file.h"
#include "base/quote.h"
#include "base/unicode.h"
#include "value/number.h"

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
    if (text_has_prefix(uri.path, TEXT("//"))) {
        struct text rest = text_from(uri.path, 2);
        uri.authority = text_slice(rest, 0, MIN(text_find(rest, TEXT("/")), rest.length));
        uri.path = text_from(rest, uri.authority.length);
    }
    return uri;
}

/* Such as urn:example:a, which has no path to resolve against. */
static bool is_opaque(struct uri uri)
{
    return uri.scheme.data && !uri.authority.data && !text_has_prefix(uri.path, TEXT("/"));
}

static struct uri inherit(struct arena *arena, struct uri base, struct uri uri)
{
    if (is_opaque(base))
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
    if (is_opaque(uri)) {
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
    uint64_t byte;
    bool valid =
        text.length >= 3 && text.data[0] == '%' && number_parse_uint(&byte, text_slice(text, 1, 3), 16) == NUMBER_OK;
    return valid ? (int)byte : -1;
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

static const char *escape_fault(struct arena *arena, struct text text)
{
    for (; text.length; text = text_from(text, 1))
        if (text.data[0] == '%' && escaped_byte(text) < 0)
            return arena_printf(arena, "invalid URL escape %s",
                                quote_text(arena, text_slice(text, 0, MIN(text.length, 3))));
    return NULL;
}

static const char *port_fault(struct arena *arena, struct text port)
{
    for (size_t i = 0; i < port.length; i++)
        if (i == 0 ? port.data[i] != ':' : !ascii_is_digit(port.data[i]))
            return arena_printf(arena, "invalid port %s after host", quote_text(arena, port));
    return NULL;
}

static const char *bracketed_host_fault(struct arena *arena, struct text host)
{
    struct text address = text_from(host, 1), port = cut_tail(&address, TEXT("]"));
    if (!port.data)
        return "missing ']' in host";
    cut_tail(&address, TEXT("%25"));
    struct in6_addr parsed;
    if (inet_pton(AF_INET6, arena_string(arena, address), &parsed) != 1)
        return arena_printf(arena, "invalid host: ParseAddr(%s): unable to parse IP", quote_text(arena, address));
    return port_fault(arena, port);
}

static const char *authority_fault(struct arena *arena, struct text authority)
{
    struct text user = text_slice(authority, 0, through_last(authority, '@')), host = text_from(authority, user.length);
    if (word_span(user, "-._:~!$&'()*+,;=%@") < user.length)
        return "net/url: invalid userinfo";
    if (text_has_prefix(host, TEXT("[")))
        return bracketed_host_fault(arena, host);
    const char *fault = port_fault(arena, text_from(host, MIN(text_find(host, TEXT(":")), host.length)));
    for (; !fault && host.length; host = text_from(host, 1))
        if ((unsigned char)host.data[0] < 0x80 && !word_span(text_slice(host, 0, 1), "-._:~!$&'()*+,;=%]<>\""))
            fault = arena_printf(arena, "invalid character %s in host name", quote_text(arena, text_slice(host, 0, 1)));
    return fault ? fault : escape_fault(arena, authority);
}

static const char *fault_before_fragment(struct arena *arena, struct text reference)
{
    for (size_t i = 0; i < reference.length; i++)
        if ((unsigned char)reference.data[i] < ' ' || reference.data[i] == 0x7F)
            return "net/url: invalid control character in URL";
    if (text_has_prefix(reference, TEXT(":")))
        return "missing protocol scheme";
    struct uri uri = uri_split(reference);
    if (is_opaque(uri))
        return NULL;
    if (text_find(uri.path, TEXT(":")) < text_find(uri.path, TEXT("/")))
        return "first path segment in URL cannot contain colon";
    const char *fault = uri.authority.data ? authority_fault(arena, uri.authority) : NULL;
    return fault ? fault : escape_fault(arena, uri.path);
}

const char *uri_fault(struct arena *arena, struct text reference)
{
    struct text shown = reference, fragment = cut_tail(&shown, TEXT("#"));
    const char *fault = fault_before_fragment(arena, shown);
    if (!fault) {
        fault = escape_fault(arena, fragment);
        shown = reference;
    }
    return fault ? arena_printf(arena, "parse %s: %s", quote_text(arena, shown), fault) : NULL;
}

void pointer_add(struct buffer *out, struct text step)
{
    buffer_add_byte(out, '/');
    for (size_t i = 0; i < step.length; i++) {
        if (step.data[i] == '~' || step.data[i] == '/')
            buffer_add_string(out, step.data[i] == '~' ? "~0" : "~1");
        else
            buffer_add_byte(out, step.data[i]);
    }
}

struct text pointer_unescape(struct arena *arena, struct text step)
{
    cleanup_buffer struct buffer out = { 0 };
    while (step.length) {
        bool is_slash = text_has_prefix(step, TEXT("~1")), is_escape = is_slash || text_has_prefix(step, TEXT("~0"));
        buffer_add_byte(&out, is_slash ? '/' : step.data[0]);
        step = text_from(step, is_escape ? 2 : 1);
    }
    return buffer_finish(&out, arena);
}
