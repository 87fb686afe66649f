#include "source/oci/oci.h"

#include "base/buffer.h"
#include "source/archive.h"

#define SCHEME TEXT("oci://")
#define LOWER_AND_DIGITS "abcdefghijklmnopqrstuvwxyz0123456789"
#define LETTERS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ" LOWER_AND_DIGITS

bool oci_is_reference(const char *text)
{
    return text_has_prefix(text_of(text), SCHEME);
}

static struct text take_host(struct text *rest)
{
    return text_take_span(rest, TEXT(LETTERS_AND_DIGITS "-_.:[]"));
}

/* No step may start with a dot, so none can lead out of the registry's API. */
static bool is_valid_path(struct text path)
{
    for (struct text step; text_split(&step, &path, '/');) {
        if (!text_take_span(&step, TEXT(LOWER_AND_DIGITS)).length)
            return false;
    }
    return true;
}

int oci_reference_parse(struct oci_reference *out, struct arena *arena, const char *text, struct error **error)
{
    struct text rest = text_of(text);
    text_take(&rest, SCHEME);
    *out = (struct oci_reference){ .host = arena_string(arena, take_host(&rest)) };
    bool is_valid = *out->host && text_take(&rest, TEXT("/"));

    struct text path = text_take_span(&rest, TEXT(LOWER_AND_DIGITS "-_./"));
    out->path = arena_string(arena, path);
    is_valid &= is_valid_path(path);
    if (text_take(&rest, TEXT(":"))) {
        const char *written = arena_string(arena, text_take_span(&rest, TEXT(LETTERS_AND_DIGITS "-_.+")));
        out->tag = oci_tag_of_version(arena, written);
        is_valid &= *written && *written != '.';
    }
    if (is_valid && text_take(&rest, TEXT("@"))) {
        out->digest = arena_string(arena, rest);
        if (!text_has_prefix(rest, TEXT("sha256:")) || !digest_is_valid(out->digest))
            return error_set(error, "invalid digest in an OCI reference: write @sha256: and 64 hex digits");
        return 0;
    }
    /* The text is not repeated, since someone may have put a password in it. */
    if (!is_valid || rest.length)
        return error_set(error, "invalid OCI reference: write oci://HOST/PATH[:TAG][@DIGEST], with PATH in lower case");
    return 0;
}

int oci_reference_join(struct oci_reference *out, struct arena *arena, const char *url, const char *name,
                       struct error **error)
{
    const char *slash = text_has_suffix(text_of(url), TEXT("/")) ? "" : "/";
    return oci_reference_parse(out, arena, arena_printf(arena, "%s%s%s", url, slash, name), error);
}

int oci_host_parse(const char **out, struct arena *arena, const char *text, struct error **error)
{
    struct text rest = text_of(text);
    if (!text_take(&rest, SCHEME) && !text_take(&rest, TEXT("https://")))
        text_take(&rest, TEXT("http://"));
    *out = arena_string(arena, take_host(&rest));
    if (!**out || (rest.length && rest.data[0] != '/'))
        return error_set(error, "invalid registry: write HOST or HOST:PORT");
    return 0;
}

bool oci_is_docker_hub(const char *host)
{
    return string_equal(host, "docker.io") || string_equal(host, "index.docker.io") ||
           string_equal(host, "registry-1.docker.io");
}

static const char *replace(struct arena *arena, struct text text, struct text old, struct text replacement)
{
    cleanup_buffer struct buffer out = { 0 };
    buffer_add_replacing(&out, text, old, replacement);
    return buffer_finish(&out, arena).data;
}

const char *oci_tag_of_version(struct arena *arena, const char *version)
{
    return replace(arena, text_of(version), TEXT("+"), TEXT("_"));
}

const char *oci_version_of_tag(struct arena *arena, struct text tag)
{
    return replace(arena, tag, TEXT("_"), TEXT("+"));
}

static void take_parameter_value(struct buffer *out, struct text *rest)
{
    const bool is_quoted = text_take(rest, TEXT("\""));
    while (rest->length && !text_take(rest, is_quoted ? TEXT("\"") : TEXT(","))) {
        if (is_quoted && rest->length > 1)
            text_take(rest, TEXT("\\"));
        buffer_add_byte(out, rest->data[0]);
        *rest = text_from(*rest, 1);
    }
}

const char *oci_challenge_parameter(struct arena *arena, const char *challenge, const char *name)
{
    cleanup_buffer struct buffer value = { 0 };
    for (struct text rest = text_of(challenge);; value.length = 0) {
        text_take_span(&rest, TEXT(", \t"));
        struct text word = text_take_span(&rest, TEXT(LETTERS_AND_DIGITS "-_"));
        if (!word.length)
            return NULL;
        if (!text_take(&rest, TEXT("=")))
            continue; /* it was the scheme */
        take_parameter_value(&value, &rest);
        if (text_equal_ignoring_case(word, text_of(name)))
            return buffer_finish(&value, arena).data;
    }
}

const char *oci_next_page(struct arena *arena, const char *links)
{
    for (struct text rest = text_of(links), link, target; text_split(&link, &rest, '<');) {
        if (text_split(&target, &link, '>') && text_find(link, TEXT("next")) != TEXT_NOT_FOUND)
            return arena_string(arena, target);
    }
    return NULL;
}
