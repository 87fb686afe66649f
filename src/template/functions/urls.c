/* urlParse and urlJoin, with the leniency and the complaints of Go's net/url, which are not libcurl's. */
#include "base/quote.h"
#include "template/functions/family.h"

#include <arpa/inet.h>

/* What each part may hold unescaped, besides letters and digits. */
#define UNRESERVED "-_.~"
#define KEPT_IN_USER UNRESERVED "$&+,;="
#define KEPT_IN_PATH KEPT_IN_USER "/:@"
#define KEPT_IN_FRAGMENT KEPT_IN_PATH "?!()*"
#define KEPT_IN_HOST KEPT_IN_USER ":!'()*[]<>\""
#define ACCEPTED_IN_USER KEPT_IN_USER ":!'()*%@"

enum part { SCHEME, HOST, PATH, QUERY, OPAQUE, FRAGMENT, USERINFO, HOSTNAME, PART_COUNT };

static const char *const part_names[PART_COUNT] = { "scheme", "host",     "path",     "query",
                                                    "opaque", "fragment", "userinfo", "hostname" };

/* The host, path and fragment are decoded. */
struct url {
    struct text parts[PART_COUNT];
};

static bool is_among(char byte, struct text others)
{
    return ascii_is_alphanumeric(byte) || text_contains_byte(others, byte);
}

/* Ends *text before its first `separator`, and returns what came after that. */
static struct text cut(struct text *text, char separator)
{
    struct text after = *text;
    text_split(text, &after, separator);
    return after;
}

static size_t find_last(struct text text, char byte)
{
    for (size_t i = text.length; i > 0; i--)
        if (text.data[i - 1] == byte)
            return i - 1;
    return TEXT_NOT_FOUND;
}

static void add_escaped(struct buffer *out, struct text text, struct text kept)
{
    for (size_t i = 0; i < text.length; i++) {
        if (is_among(text.data[i], kept))
            buffer_add_byte(out, text.data[i]);
        else
            buffer_printf(out, "%%%02X", (uint8_t)text.data[i]);
    }
}

/* A host may escape nothing in ASCII but the percent sign. */
static int unescape(struct text *text, struct arena *arena, bool is_host, struct error **error)
{
    cleanup_buffer struct buffer out = { 0 };
    for (size_t i = 0; i < text->length; i++) {
        int byte = (uint8_t)text->data[i];
        if (byte == '%') {
            struct text escape = text_slice(*text, i, MIN(i + 3, text->length));
            bool valid = escape.length == 3 && ascii_digit_value(escape.data[1], 16) >= 0 &&
                         ascii_digit_value(escape.data[2], 16) >= 0;
            byte = valid ? ascii_digit_value(escape.data[1], 16) * 16 + ascii_digit_value(escape.data[2], 16) : 0;
            if (!valid || (is_host && byte < 0x80 && byte != '%'))
                return error_set(error, "invalid URL escape %s", quote_text(arena, escape));
            i += 2;
        } else if (is_host && byte < 0x80 && !is_among((char)byte, TEXT(KEPT_IN_HOST))) {
            return error_set(error, "invalid character %s in host name",
                             quote_text(arena, text_slice(*text, i, i + 1)));
        }
        buffer_add_byte(&out, (char)byte);
    }
    *text = buffer_finish(&out, arena);
    return 0;
}

static int check_port(struct text port, struct arena *arena, struct error **error)
{
    struct text rest = port;
    if (text_take(&rest, TEXT(":")))
        text_take_digits(&rest);
    return rest.length ? error_set(error, "invalid port %s after host", quote_text(arena, port)) : 0;
}

static int check_ipv6(struct text address, struct arena *arena, struct error **error)
{
    struct text written = address;
    struct in6_addr parsed;
    cut(&address, '%');
    if (inet_pton(AF_INET6, arena_string(arena, address), &parsed) == 1)
        return 0;
    if (inet_pton(AF_INET, arena_string(arena, address), &parsed) == 1)
        return error_set(error, "invalid IP-literal");
    return error_set(error, "invalid host: ParseAddr(%s): unable to parse IP", quote_text(arena, written));
}

static int parse_host(struct url *url, struct arena *arena, struct text host, struct error **error)
{
    size_t bracket = find_last(host, '[');
    size_t port_start = find_last(host, bracket == 0 ? ']' : ':');
    if (bracket == 0 && port_start++ == TEXT_NOT_FOUND)
        return error_set(error, "missing ']' in host");
    if (bracket != 0 && bracket != TEXT_NOT_FOUND)
        return error_set(error, "invalid IP-literal");
    /* Other schemes may list several hosts, each with a port. */
    if (bracket != 0 && (text_is(url->parts[SCHEME], "http") || text_is(url->parts[SCHEME], "https")))
        port_start = text_find(host, TEXT(":"));

    struct text port = text_from(host, MIN(port_start, host.length));
    if (check_port(port, arena, error) < 0 || unescape(&host, arena, true, error) < 0)
        return -1;
    url->parts[HOST] = host;
    url->parts[HOSTNAME] = text_slice(host, bracket == 0, host.length - port.length - (bracket == 0));
    return bracket == 0 ? check_ipv6(url->parts[HOSTNAME], arena, error) : 0;
}

/* Leaves it escaped in the one standard way. */
static int parse_userinfo(struct url *url, struct arena *arena, struct text user, struct error **error)
{
    for (size_t i = 0; i < user.length; i++)
        if (!is_among(user.data[i], TEXT(ACCEPTED_IN_USER)))
            return error_set(error, "net/url: invalid userinfo");
    bool has_password = text_contains_byte(user, ':');
    struct text password = cut(&user, ':');
    if (unescape(&user, arena, false, error) < 0 || unescape(&password, arena, false, error) < 0)
        return -1;
    cleanup_buffer struct buffer out = { 0 };
    add_escaped(&out, user, TEXT(KEPT_IN_USER));
    buffer_add_repeated(&out, ':', has_password);
    add_escaped(&out, password, TEXT(KEPT_IN_USER));
    url->parts[USERINFO] = buffer_finish(&out, arena);
    return 0;
}

static int take_authority(struct url *url, struct arena *arena, struct text *rest, struct error **error)
{
    struct text authority = *rest;
    cut(&authority, '/');
    *rest = text_from(*rest, authority.length);
    size_t at = find_last(authority, '@');
    if (parse_host(url, arena, at == TEXT_NOT_FOUND ? authority : text_from(authority, at + 1), error) < 0)
        return -1;
    return at == TEXT_NOT_FOUND ? 0 : parse_userinfo(url, arena, text_slice(authority, 0, at), error);
}

static struct text take_scheme(struct arena *arena, struct text *rest)
{
    size_t length = 0;
    while (length < rest->length && is_among(rest->data[length], TEXT("+-.")))
        length++;
    if (length == rest->length || rest->data[length] != ':' || !ascii_is_letter(rest->data[0]))
        return TEXT("");
    char *scheme = arena_string(arena, text_slice(*rest, 0, length));
    for (size_t i = 0; i < length; i++)
        scheme[i] = ascii_lower(scheme[i]);
    *rest = text_from(*rest, length + 1);
    return text_of(scheme);
}

static bool first_segment_has_colon(struct text path)
{
    cut(&path, '/');
    return text_contains_byte(path, ':');
}

static int parse_before_fragment(struct url *url, struct arena *arena, struct text rest, struct error **error)
{
    for (size_t i = 0; i < rest.length; i++)
        if ((uint8_t)rest.data[i] < ' ' || rest.data[i] == 0x7F)
            return error_set(error, "net/url: invalid control character in URL");
    if (text_has_prefix(rest, TEXT(":")))
        return error_set(error, "missing protocol scheme");
    url->parts[SCHEME] = take_scheme(arena, &rest);
    url->parts[QUERY] = cut(&rest, '?');
    bool has_scheme = url->parts[SCHEME].length > 0;
    if (has_scheme && !text_has_prefix(rest, TEXT("/"))) {
        url->parts[OPAQUE] = rest;
        return 0;
    }
    if (first_segment_has_colon(rest))
        return error_set(error, "first path segment in URL cannot contain colon");
    if ((has_scheme || !text_has_prefix(rest, TEXT("///"))) && text_take(&rest, TEXT("//")) &&
        take_authority(url, arena, &rest, error) < 0)
        return -1;
    url->parts[PATH] = rest;
    return unescape(&url->parts[PATH], arena, false, error);
}

static int parse(struct url *out, struct arena *arena, struct text text, struct error **error)
{
    struct text start = text;
    *out = (struct url){ .parts[FRAGMENT] = cut(&start, '#') };
    if (parse_before_fragment(out, arena, start, error) < 0)
        return error_wrap(error, "parse %s", quote_text(arena, start));
    if (unescape(&out->parts[FRAGMENT], arena, false, error) < 0)
        return error_wrap(error, "parse %s", quote_text(arena, text));
    return 0;
}

FUNCTION(url_parse)
{
    struct url url;
    if (parse(&url, call->arena, call_text(call, 0), error) < 0)
        return error_wrap(error, "unable to parse url");
    struct map *map = map_new(call->arena);
    for (size_t i = 0; i < PART_COUNT; i++)
        map_set(map, text_of(part_names[i]), value_string(url.parts[i]));
    return give(result, value_map(map));
}

static int read_parts(struct url *out, struct arena *arena, const struct map *map, struct error **error)
{
    for (size_t i = 0; i <= USERINFO; i++) {
        const struct value *found = map_find(map, text_of(part_names[i]));
        if (found && found->kind == VALUE_NIL)
            return error_set(error, NIL_DEREFERENCE);
        if (found && found->kind != VALUE_STRING)
            return error_set(error, "unable to parse %s key, must be of type string, but %s found", part_names[i],
                             value_kind_name(*found));
        out->parts[i] = found ? value_text(*found) : TEXT("");
    }
    if (!out->parts[USERINFO].length)
        return 0;
    struct url sample;
    if (parse(&sample, arena, text_of(arena_printf(arena, "proto://%.*s@host", TEXT_ARG(out->parts[USERINFO]))),
              error) < 0)
        return error_wrap(error, "unable to parse userinfo in dict");
    out->parts[USERINFO] = sample.parts[USERINFO];
    return 0;
}

static void add_authority_and_path(struct buffer *out, const struct text *parts)
{
    if (parts[HOST].length || parts[USERINFO].length || (parts[SCHEME].length && parts[PATH].length))
        buffer_add(out, TEXT("//"));
    buffer_add(out, parts[USERINFO]);
    buffer_add_repeated(out, '@', parts[USERINFO].length > 0);
    add_escaped(out, parts[HOST], TEXT(KEPT_IN_HOST));
    if (parts[HOST].length && parts[PATH].length && parts[PATH].data[0] != '/')
        buffer_add_byte(out, '/');
    if (!out->length && first_segment_has_colon(parts[PATH]))
        buffer_add(out, TEXT("./"));
    add_escaped(out, parts[PATH], text_is(parts[PATH], "*") ? TEXT("*") : TEXT(KEPT_IN_PATH));
}

FUNCTION(url_join)
{
    struct url url;
    if (read_parts(&url, call->arena, call->arguments[0].map, error) < 0)
        return -1;
    cleanup_buffer struct buffer out = { 0 };
    buffer_add(&out, url.parts[SCHEME]);
    buffer_add_repeated(&out, ':', url.parts[SCHEME].length > 0);
    if (url.parts[OPAQUE].length)
        buffer_add(&out, url.parts[OPAQUE]);
    else
        add_authority_and_path(&out, url.parts);
    buffer_add_repeated(&out, '?', url.parts[QUERY].length > 0);
    buffer_add(&out, url.parts[QUERY]);
    buffer_add_repeated(&out, '#', url.parts[FRAGMENT].length > 0);
    add_escaped(&out, url.parts[FRAGMENT], TEXT(KEPT_IN_FRAGMENT));
    return give_buffer(result, call, &out);
}

const struct template_function template_url_functions[] = {
    { "urlJoin", url_join, { ARG_MAP } },
    { "urlParse", url_parse, { ARG_STRING } },
    { 0 },
};
