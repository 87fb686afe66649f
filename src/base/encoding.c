#include "base/encoding.h"

#include "base/libcrypto.h"

#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

static const char base64_alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static void encode_group(char *out, uint32_t bits)
{
    out[0] = base64_alphabet[bits >> 18];
    out[1] = base64_alphabet[bits >> 12 & 63];
    out[2] = base64_alphabet[bits >> 6 & 63];
    out[3] = base64_alphabet[bits & 63];
}

void base64_encode(struct buffer *out, struct text bytes)
{
    const unsigned char *in = (const unsigned char *)bytes.data;
    size_t length = (bytes.length + 2) / 3 * 4;
    char *end = buffer_reserve(out, length);
    size_t left = bytes.length;
    for (; left >= 3; left -= 3, in += 3, end += 4)
        encode_group(end, (uint32_t)(in[0] << 16 | in[1] << 8 | in[2]));
    if (left) {
        encode_group(end, (uint32_t)(in[0] << 16 | (left > 1 ? in[1] << 8 : 0)));
        memset(end + left + 1, '=', 3 - left);
    }
    out->length += length;
}

static size_t skip_line_ends(struct text text, size_t offset)
{
    while (offset < text.length && (text.data[offset] == '\n' || text.data[offset] == '\r'))
        offset++;
    return offset;
}

static int illegal_base64(size_t offset, struct error **error)
{
    return error_set(error, "illegal base64 data at input byte %zu", offset);
}

/* What follows the last digit must be the padding that a group of `digits` calls for, and nothing more. */
static int check_padding(struct text encoded, size_t offset, size_t digits, struct error **error)
{
    if (offset == encoded.length)
        return digits ? illegal_base64(offset - digits, error) : 0;
    if (encoded.data[offset] != '=' || digits < 2)
        return illegal_base64(offset, error);
    offset = skip_line_ends(encoded, offset + 1);
    if (digits == 2) {
        if (offset == encoded.length || encoded.data[offset] != '=')
            return illegal_base64(offset - (offset < encoded.length), error);
        offset = skip_line_ends(encoded, offset + 1);
    }
    return offset < encoded.length ? illegal_base64(offset, error) : 0;
}

int base64_decode(struct buffer *out, struct text encoded, struct error **error)
{
    signed char digit_values[256];
    memset(digit_values, -1, sizeof digit_values);
    for (signed char value = 0; value < 64; value++)
        digit_values[(unsigned char)base64_alphabet[value]] = value;

    char *start = buffer_reserve(out, encoded.length / 4 * 3 + 3), *end = start;
    uint32_t bits = 0;
    size_t digits = 0, offset = 0;
    for (const unsigned char *in = (const unsigned char *)encoded.data; offset + 4 <= encoded.length; offset += 4) {
        int32_t group = digit_values[in[offset]] * (1 << 18) | digit_values[in[offset + 1]] * (1 << 12) |
                        digit_values[in[offset + 2]] * (1 << 6) | digit_values[in[offset + 3]];
        if (group < 0)
            break;
        *end++ = (char)(group >> 16);
        *end++ = (char)(group >> 8);
        *end++ = (char)group;
    }
    for (; offset < encoded.length; offset++) {
        unsigned char byte = (unsigned char)encoded.data[offset];
        if (digit_values[byte] < 0) {
            if (byte == '\n' || byte == '\r')
                continue;
            break;
        }
        bits = bits << 6 | (uint32_t)digit_values[byte];
        digits = (digits + 1) % 4;
        if (digits != 1)
            *end++ = (char)(bits >> (8 - 2 * digits) % 8);
    }
    out->length += (size_t)(end - start);
    return check_padding(encoded, offset, digits, error);
}

void hex_encode(struct buffer *out, struct text bytes)
{
    for (size_t i = 0; i < bytes.length; i++) {
        buffer_add_byte(out, "0123456789abcdef"[(unsigned char)bytes.data[i] >> 4]);
        buffer_add_byte(out, "0123456789abcdef"[bytes.data[i] & 15]);
    }
}

void url_encode_except(struct buffer *out, struct text text, struct text kept)
{
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.data[i];
        if (ascii_is_alphanumeric(byte) || text_contains_byte(kept, byte))
            buffer_add_byte(out, byte);
        else
            buffer_printf(out, "%%%02X", (unsigned char)byte);
    }
}

void url_encode(struct buffer *out, struct text text)
{
    url_encode_except(out, text, TEXT("-._~"));
}

/* OpenSSL 3 prefers its EVP calls, but the first of those spends milliseconds on loading providers. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
void sha256_hex(struct buffer *out, struct text bytes)
{
    SHA256_CTX context;
    unsigned char digest[SHA256_DIGEST_LENGTH];
    SHA256_Init(&context);
    SHA256_Update(&context, bytes.data, bytes.length);
    SHA256_Final(digest, &context);
    hex_encode(out, (struct text){ (const char *)digest, sizeof digest });
}
#pragma GCC diagnostic pop

void random_fill(void *bytes, size_t count)
{
    const size_t most_at_once = 256;
    for (size_t done = 0; done < count; done += most_at_once) {
        if (getentropy((char *)bytes + done, MIN(count - done, most_at_once)) < 0)
            abort(); /* Only a kernel without the call fails it, and a guessable password must not be the answer. */
    }
}

uint64_t random_below(uint64_t bound)
{
    if (bound == 0)
        return 0;
    uint64_t biased = -bound % bound, number;
    do
        random_fill(&number, sizeof number);
    while (number < biased);
    return number % bound;
}
