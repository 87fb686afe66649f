/* gzip.h: gzip streams in memory. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum gzip_effort { GZIP_FAST = 1, GZIP_SMALL = 9 };

bool gzip_is_compressed(struct text bytes);
void gzip_compress(struct buffer *out, struct text bytes, enum gzip_effort effort);

/* Fails as soon as the result would pass `limit` bytes. */
int gzip_decompress(struct buffer *out, struct text bytes, size_t limit, struct error **error);
