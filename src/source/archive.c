#include "source/archive.h"

#include "base/encoding.h"
#include "base/file.h"
#include "chart/chart.h"

#define ALGORITHM "sha256:"
#define DIGIT_COUNT 64

int archive_read(struct archive *out, struct arena *arena, const char *path, struct error **error)
{
    if (folder_exists(path))
        return error_set(
            error, "%s is a folder, and unpacked charts cannot be verified or pushed: see 'hookrun package'", path);
    *out = (struct archive){ .file_name = arena_string(arena, path_base(text_of(path))) };
    if (file_read(&out->bytes, arena, path, CHART_UNPACKED_LIMIT, error) < 0)
        return -1;

    const char *beside = arena_printf(arena, "%s" PROVENANCE_SUFFIX, path);
    if (file_exists(beside))
        return file_read(&out->provenance, arena, beside, CHART_FILE_LIMIT, error);
    out->why_unsigned = arena_printf(arena, "%s does not exist", beside);
    return 0;
}

int archive_write(const char *path, const struct archive *archive, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    struct file_change files[] = {
        { path, archive->bytes, 0644 },
        { arena_printf(arena, "%s" PROVENANCE_SUFFIX, path), archive->provenance, 0644 },
    };
    return file_write_together(&(struct file_changes){ files, archive->provenance.length ? 2 : 1 }, error);
}

static struct text digits_of(const char *digest)
{
    struct text digits = text_of(digest);
    text_take(&digits, TEXT(ALGORITHM));
    return digits;
}

const char *digest_of(struct arena *arena, struct text bytes)
{
    cleanup_buffer struct buffer digest = { 0 };
    buffer_add_string(&digest, ALGORITHM);
    sha256_hex(&digest, bytes);
    return buffer_finish(&digest, arena).data;
}

bool digest_is_valid(const char *digest)
{
    struct text rest = digits_of(digest);
    return text_take_span(&rest, TEXT("0123456789abcdef")).length == DIGIT_COUNT && !rest.length;
}

bool digest_equal(const char *a, const char *b)
{
    return text_equal_ignoring_case(digits_of(a), digits_of(b));
}

int digest_verify(struct text bytes, const char *digest, const char *what, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    const char *actual = digest_of(arena, bytes);
    if (digest_equal(actual, digest))
        return 0;
    return error_set_code(error, ERROR_CORRUPT, "digest mismatch: %s should be " ALGORITHM "%.*s, but is %s", what,
                          TEXT_ARG(digits_of(digest)), actual);
}

static const char *cache_path(const struct source_client *client, const char *digest)
{
    const char *digits = digits_of(digest).data;
    return arena_printf(client->arena, "%s/%.2s/%s.chart", client->content_cache, digits, digits);
}

bool archive_cache_find(struct text *out, const struct source_client *client, const char *digest)
{
    return digest_is_valid(digest) &&
           file_read(out, client->arena, cache_path(client, digest), CHART_UNPACKED_LIMIT, NULL) == 0 &&
           digest_verify(*out, digest, "the cached chart", NULL) == 0;
}

int archive_accept(struct text bytes, const struct source_client *client, const char *digest, const char *what,
                   struct error **error)
{
    if (digest_verify(bytes, digest, what, error) < 0)
        return -1;
    file_write(cache_path(client, digest), bytes, 0600, NULL);
    return 0;
}
