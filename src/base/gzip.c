#include "base/gzip.h"

#include "base/memory.h"

#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif
#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WINDOW (16 + MAX_WBITS) /* zlib's way of asking for the gzip wrapper */

bool gzip_is_compressed(struct text bytes)
{
    return text_has_prefix(bytes, TEXT("\x1f\x8b\x08"));
}

void gzip_compress(struct buffer *out, struct text bytes, enum gzip_effort effort)
{
    z_stream stream = { .next_in = (const Bytef *)bytes.data, .avail_in = (uInt)bytes.length };
    if (deflateInit2(&stream, (int)effort, Z_DEFLATED, GZIP_WINDOW, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        must_allocate(NULL);
    stream.avail_out = (uInt)deflateBound(&stream, bytes.length);
    stream.next_out = (Bytef *)buffer_reserve(out, stream.avail_out);
    deflate(&stream, Z_FINISH);
    out->length += stream.total_out;
    deflateEnd(&stream);
}

/* A gzip stream ends with its unpacked size. It may lie, so it only sizes the first allocation. */
static size_t claimed_size(struct text bytes)
{
    size_t size = 0;
    for (size_t i = 1; i <= 4 && i <= bytes.length; i++)
        size = size << 8 | (unsigned char)bytes.data[bytes.length - i];
    return size;
}

static int inflate_all(struct buffer *out, z_stream *stream, size_t limit, struct error **error)
{
    for (size_t start = out->length;;) {
        stream->next_out = (Bytef *)buffer_reserve(out, 1);
        size_t room = MIN(out->capacity - out->length - 1, 4 * MIB);
        stream->avail_out = (uInt)room;
        int status = inflate(stream, Z_NO_FLUSH);
        out->length += room - stream->avail_out;

        if (out->length - start > limit)
            return error_set(error, "it unpacks to more than the limit of %.0f MiB", (double)limit / (double)MIB);
        if (status == Z_STREAM_END &&
            !gzip_is_compressed((struct text){ (const char *)stream->next_in, stream->avail_in }))
            return 0;
        if (status == Z_STREAM_END)
            inflateReset(stream); /* Another member follows. */
        else if (status == Z_BUF_ERROR)
            return error_set(error, "gzip: the data is cut short");
        else if (status != Z_OK)
            return error_set(error, "gzip: %s", stream->msg ? stream->msg : "the data is damaged");
    }
}

/* libdeflate takes a third of zlib's time, but cannot go on where its room ends. So it gets only the usual case, one
 * sound member that fits, and zlib does the rest and finds the words for what is wrong. */
static bool inflate_at_once(UNUSED struct buffer *out, UNUSED struct text bytes, UNUSED size_t room)
{
    bool is_whole = false;
#ifdef HAVE_LIBDEFLATE
    struct libdeflate_decompressor *decompressor = must_allocate(libdeflate_alloc_decompressor());
    size_t read, written;
    is_whole = libdeflate_gzip_decompress_ex(decompressor, bytes.data, bytes.length, buffer_reserve(out, room), room,
                                             &read, &written) == LIBDEFLATE_SUCCESS &&
               read == bytes.length;
    libdeflate_free_decompressor(decompressor);
    out->length += is_whole ? written : 0;
#endif
    return is_whole;
}

int gzip_decompress(struct buffer *out, struct text bytes, size_t limit, struct error **error)
{
    size_t expected = MIN(MIN(claimed_size(bytes), bytes.length * 64), limit);
    buffer_reserve(out, expected + 1);
    if (expected && inflate_at_once(out, bytes, expected))
        return 0;

    z_stream stream = { .next_in = (const Bytef *)bytes.data, .avail_in = (uInt)bytes.length };
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        must_allocate(NULL);
    int result = inflate_all(out, &stream, limit, error);
    inflateEnd(&stream);
    return result;
}
