/* urlParse and urlJoin. In their map the host, the path and the fragment are decoded. */
#include "base/encoding.h"
#include "gocompat/uri.h"
#include "template/functions/family.h"

enum part { SCHEME, HOST, PATH, QUERY, OPAQUE, FRAGMENT, USERINFO, HOSTNAME, PART_COUNT };

static const char *const part_names[PART_COUNT] = { "scheme", "host",     "path",     "query",
                                                    "opaque", "fragment", "userinfo", "hostname" };

/* Escaped in the one standard way. */
static struct text normal_userinfo(struct arena *arena, struct text written)
{
    cleanup_buffer struct buffer out = { 0 };
    size_t colon = MIN(text_find(written, TEXT(":")), written.length);
    url_encode_except(&out, uri_decode(arena, text_slice(written, 0, colon)), TEXT(URI_KEPT_IN_USER));
    if (colon < written.length) {
        buffer_add_byte(&out, ':');
        url_encode_except(&out, uri_decode(arena, text_from(written, colon + 1)), TEXT(URI_KEPT_IN_USER));
    }
    return buffer_finish(&out, arena);
}

FUNCTION(url_to_map)
{
    struct arena *arena = call->arena;
    struct uri uri;
    if (uri_parse(&uri, arena, call_text(call, 0), error) < 0)
        return error_wrap(error, "unable to parse url");
    const struct text parts[PART_COUNT] = {
        [SCHEME] = text_of(arena_lower(arena, uri.scheme)),
        [USERINFO] = normal_userinfo(arena, uri.userinfo),
        [HOST] = uri_decode(arena, uri.host),
        [HOSTNAME] = uri_decode(arena, uri.hostname),
        [PATH] = uri_is_opaque(uri) ? TEXT("") : uri_decode(arena, uri.path),
        [OPAQUE] = uri_is_opaque(uri) ? uri.path : TEXT(""),
        [QUERY] = uri.query,
        [FRAGMENT] = uri_decode(arena, uri.fragment),
    };
    struct map *map = map_new(arena);
    for (size_t i = 0; i < PART_COUNT; i++)
        map_set(map, text_of(part_names[i]), value_string(parts[i]));
    return give(result, value_map(map));
}

static int read_parts(struct text *parts, struct arena *arena, const struct map *map, struct error **error)
{
    for (size_t i = 0; i <= USERINFO; i++) {
        const struct value *found = map_find(map, text_of(part_names[i]));
        if (found && found->kind == VALUE_NIL)
            return error_set(error, NIL_DEREFERENCE);
        if (found && found->kind != VALUE_STRING)
            return error_set(error, "unable to parse %s key, must be of type string, but %s found", part_names[i],
                             value_kind_name(*found));
        parts[i] = found ? value_text(*found) : TEXT("");
    }
    if (!parts[USERINFO].length)
        return 0;
    struct uri sample;
    if (uri_parse(&sample, arena, text_of(arena_printf(arena, "proto://%.*s@host", TEXT_ARG(parts[USERINFO]))), error) <
        0)
        return error_wrap(error, "unable to parse userinfo in dict");
    parts[USERINFO] = normal_userinfo(arena, sample.userinfo);
    return 0;
}

static void add_authority_and_path(struct buffer *out, const struct text *parts)
{
    if (parts[HOST].length || parts[USERINFO].length || (parts[SCHEME].length && parts[PATH].length))
        buffer_add(out, TEXT("//"));
    buffer_add(out, parts[USERINFO]);
    buffer_add_repeated(out, '@', parts[USERINFO].length > 0);
    url_encode_except(out, parts[HOST], TEXT(URI_KEPT_IN_HOST));
    if (parts[HOST].length && parts[PATH].length && parts[PATH].data[0] != '/')
        buffer_add_byte(out, '/');
    if (!out->length && uri_path_looks_like_scheme(parts[PATH]))
        buffer_add(out, TEXT("./"));
    url_encode_except(out, parts[PATH], text_is(parts[PATH], "*") ? TEXT("*") : TEXT(URI_KEPT_IN_PATH));
}

FUNCTION(url_from_map)
{
    struct text parts[PART_COUNT];
    if (read_parts(parts, call->arena, call->arguments[0].map, error) < 0)
        return -1;
    cleanup_buffer struct buffer out = { 0 };
    buffer_add(&out, parts[SCHEME]);
    buffer_add_repeated(&out, ':', parts[SCHEME].length > 0);
    if (parts[OPAQUE].length)
        buffer_add(&out, parts[OPAQUE]);
    else
        add_authority_and_path(&out, parts);
    buffer_add_repeated(&out, '?', parts[QUERY].length > 0);
    buffer_add(&out, parts[QUERY]);
    buffer_add_repeated(&out, '#', parts[FRAGMENT].length > 0);
    url_encode_except(&out, parts[FRAGMENT], TEXT(URI_KEPT_IN_FRAGMENT));
    return give_buffer(result, call, &out);
}

const struct template_function template_url_functions[] = {
    { "urlJoin", url_from_map, { ARG_MAP } },
    { "urlParse", url_to_map, { ARG_STRING } },
    { 0 },
};
