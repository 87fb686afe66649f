/* Base64, base32 and checksums. A decoder gives the message of its error as its result. */
#include "base/encoding.h"
#include "base/libcrypto.h"
#include "template/functions/family.h"

#include <zlib.h>

#define BASE32_ALPHABET "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"

static void base32_encode(struct buffer *out, struct text bytes)
{
    for (size_t start = 0; start < bytes.length; start += 5) {
        size_t count = MIN(bytes.length - start, 5);
        uint64_t bits = 0;
        for (size_t i = 0; i < 5; i++)
            bits = bits << 8 | (i < count ? (uint8_t)bytes.data[start + i] : 0);
        for (size_t i = 0; i < 8; i++)
            buffer_add_byte(out, i * 5 < count * 8 ? BASE32_ALPHABET[bits >> (35 - i * 5) & 31] : '=');
    }
}

/* Where the padding that starts at `start` is wrong, or TEXT_NOT_FOUND. Go ignores a few bytes after it. */
static size_t find_bad_padding(struct text encoded, size_t start)
{
    size_t digits = start % 8;
    size_t end = start - digits + 8;
    if (digits < 2 || encoded.length - start > 8)
        return start;
    if (encoded.length < end)
        return encoded.length;
    for (size_t i = start + 1; i < end; i++)
        if (encoded.data[i] != '=')
            return i - 1;
    return digits == 3 || digits == 6 ? start : TEXT_NOT_FOUND;
}

/* Gives the offset of the first fault, or TEXT_NOT_FOUND. */
static size_t add_base32_digits(struct buffer *out, struct text encoded)
{
    uint32_t bits = 0, bit_count = 0;
    for (size_t i = 0; i < encoded.length; i++) {
        size_t digit = text_find(TEXT(BASE32_ALPHABET), text_slice(encoded, i, i + 1));
        if (digit == TEXT_NOT_FOUND)
            return encoded.data[i] == '=' ? find_bad_padding(encoded, i) : i;
        bits = bits << 5 | digit;
        bit_count += 5;
        if (bit_count >= 8) {
            bit_count -= 8;
            buffer_add_byte(out, (char)(bits >> bit_count));
        }
    }
    return encoded.length % 8 ? encoded.length / 8 * 8 : TEXT_NOT_FOUND;
}

static int base32_decode(struct buffer *out, struct text encoded, struct error **error)
{
    cleanup_buffer struct buffer one_line = { 0 };
    for (size_t i = 0; i < encoded.length; i++)
        if (encoded.data[i] != '\r' && encoded.data[i] != '\n')
            buffer_add_byte(&one_line, encoded.data[i]);
    size_t fault = add_base32_digits(out, buffer_text(&one_line));
    return fault == TEXT_NOT_FOUND ? 0 : error_set(error, "illegal base32 data at input byte %zu", fault);
}

static void sha1_hex(struct buffer *out, struct text bytes)
{
    unsigned char digest[SHA_DIGEST_LENGTH];
    SHA1((const unsigned char *)bytes.data, bytes.length, digest);
    hex_encode(out, (struct text){ (const char *)digest, sizeof(digest) });
}

static void sha512_hex(struct buffer *out, struct text bytes)
{
    unsigned char digest[SHA512_DIGEST_LENGTH];
    SHA512((const unsigned char *)bytes.data, bytes.length, digest);
    hex_encode(out, (struct text){ (const char *)digest, sizeof(digest) });
}

static void adler32_decimal(struct buffer *out, struct text bytes)
{
    buffer_printf(out, "%lu", adler32_z(1, (const Bytef *)bytes.data, bytes.length));
}

enum encoding { ADLER_32, BASE_32, BASE_64, SHA_1, SHA_256, SHA_512 };

FUNCTION(encoding_encode)
{
    static void (*const encoders[])(struct buffer *, struct text) = {
        [ADLER_32] = adler32_decimal, [BASE_32] = base32_encode, [BASE_64] = base64_encode,
        [SHA_1] = sha1_hex,           [SHA_256] = sha256_hex,    [SHA_512] = sha512_hex,
    };
    cleanup_buffer struct buffer out = { 0 };
    encoders[call->function->variant](&out, call_text(call, 0));
    return give_buffer(result, call, &out);
}

FUNCTION(encoding_decode)
{
    cleanup_buffer struct buffer out = { 0 };
    cleanup_error struct error *failure = NULL;
    if ((call->function->variant == BASE_32 ? base32_decode : base64_decode)(&out, call_text(call, 0), &failure) < 0)
        return give_message(result, call, failure);
    return give_buffer(result, call, &out);
}

const struct template_function template_encoding_functions[] = {
    { "adler32sum", encoding_encode, { ARG_STRING }, ADLER_32 },
    { "b32dec", encoding_decode, { ARG_STRING }, BASE_32 },
    { "b32enc", encoding_encode, { ARG_STRING }, BASE_32 },
    { "b64dec", encoding_decode, { ARG_STRING }, BASE_64 },
    { "b64enc", encoding_encode, { ARG_STRING }, BASE_64 },
    { "sha1sum", encoding_encode, { ARG_STRING }, SHA_1 },
    { "sha256sum", encoding_encode, { ARG_STRING }, SHA_256 },
    { "sha512sum", encoding_encode, { ARG_STRING }, SHA_512 },
    { 0 },
};
