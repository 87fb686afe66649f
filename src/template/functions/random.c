/* Random strings and numbers. Charts make passwords of them, so all come from the system's secure source. */
#include "base/encoding.h"
#include "base/utf8.h"
#include "template/functions/family.h"

enum characters { LETTERS = 1 << 0, DIGITS = 1 << 1, SIGNS = 1 << 2 };

static enum characters kind_of(int character)
{
    if (ascii_is_alphanumeric(character))
        return ascii_is_digit(character) ? DIGITS : LETTERS;
    return character >= ' ' && character <= '~' ? SIGNS : 0;
}

/* Draws characters and keeps those that are allowed, so that each is as likely as any other. */
FUNCTION(random_string)
{
    size_t length = MAX(call_integer(call, 0), 0);
    if (call_reserve(call, length, 1, error) < 0)
        return -1;
    char *string = arena_alloc(call->arena, length);
    for (size_t filled = 0; filled < length;) {
        uint8_t drawn[256];
        random_fill(drawn, sizeof(drawn));
        for (size_t i = 0; i < sizeof(drawn) && filled < length; i++)
            if (kind_of(drawn[i] % 128) & call->function->variant)
                string[filled++] = (char)(drawn[i] % 128);
    }
    return give_text(result, (struct text){ string, length });
}

FUNCTION(random_bytes)
{
    int64_t count = call_integer(call, 0);
    if (count < 0)
        return error_set(error, "runtime error: makeslice: len out of range");
    if (call_reserve(call, count, 3, error) < 0)
        return -1;
    char *bytes = arena_alloc(call->arena, count);
    random_fill(bytes, count);
    cleanup_buffer struct buffer out = { 0 };
    base64_encode(&out, (struct text){ bytes, count });
    return give_buffer(result, call, &out);
}

FUNCTION(random_integer)
{
    int64_t span;
    if (__builtin_sub_overflow(call_integer(call, 1), call_integer(call, 0), &span) || span <= 0)
        return error_set(error, "invalid argument to Intn");
    return give(result, value_int(call_integer(call, 0) + (int64_t)random_below(span)));
}

FUNCTION(random_shuffle)
{
    struct text rest = call_text(call, 0);
    size_t count = utf8_count(rest);
    if (call_reserve(call, count, sizeof(uint32_t), error) < 0)
        return -1;
    uint32_t *left = arena_calloc(call->arena, count, sizeof(*left));
    for (size_t i = 0; i < count; i++)
        left[i] = utf8_next(&rest);
    cleanup_buffer struct buffer out = { 0 };
    while (count) {
        size_t drawn = random_below(count);
        utf8_add(&out, left[drawn]);
        left[drawn] = left[--count];
    }
    return give_buffer(result, call, &out);
}

FUNCTION(random_uuid)
{
    uint8_t bytes[16];
    random_fill(bytes, sizeof(bytes));
    bytes[6] = (bytes[6] & 0x0F) | 0x40; /* version 4 */
    bytes[8] = (bytes[8] & 0x3F) | 0x80; /* the variant of RFC 9562 */
    cleanup_buffer struct buffer out = { 0 };
    for (size_t i = 0; i < sizeof(bytes); i++)
        buffer_printf(&out, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
    return give_buffer(result, call, &out);
}

const struct template_function template_random_functions[] = {
    { "randAlpha", random_string, { ARG_INT }, LETTERS },
    { "randAlphaNum", random_string, { ARG_INT }, LETTERS | DIGITS },
    { "randAscii", random_string, { ARG_INT }, LETTERS | DIGITS | SIGNS },
    { "randBytes", random_bytes, { ARG_INT } },
    { "randInt", random_integer, { ARG_INT, ARG_INT } },
    { "randNumeric", random_string, { ARG_INT }, DIGITS },
    { "shuffle", random_shuffle, { ARG_STRING } },
    { "uuidv4", random_uuid },
    { 0 },
};
