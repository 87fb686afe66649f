/* encoding.h: bytes as base64, hex and URL components, their SHA-256, and random ones. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* The standard, padded alphabet. Decoding skips CR and LF, and words its error as Go does. */
void base64_encode(struct buffer *out, struct text bytes);
int base64_decode(struct buffer *out, struct text encoded, struct error **error);

void hex_encode(struct buffer *out, struct text bytes);

/* Percent-encodes all but the unreserved characters, which is safe in a path segment and in a query. */
void url_encode(struct buffer *out, struct text text);
/* The same for all but letters, digits and the bytes in `kept`. */
void url_encode_except(struct buffer *out, struct text text, struct text kept);

/* Adds the digest as 64 hex digits. */
void sha256_hex(struct buffer *out, struct text bytes);

/* From the system's secure source. */
void random_fill(void *bytes, size_t count);
uint64_t random_below(uint64_t bound);
