#include "secrets/mask.h"

#include "base/encoding.h"
#include "base/table.h"
#include "gocompat/quote.h"

#define BASE64_LINE_LENGTH 76 /* where base64(1) wraps */

struct secret {
    struct text text;
    struct secret *next; /* with the same first MASK_MIN_LENGTH bytes */
};

struct mask {
    struct arena *arena;
    struct table known;    /* by the whole text */
    struct table by_start; /* by the first MASK_MIN_LENGTH bytes */
    size_t longest;
};

struct mask *mask_new(struct arena *arena)
{
    struct mask *mask = arena_make(arena, struct mask);
    mask->arena = arena;
    return mask;
}

static void learn(struct mask *mask, struct text text)
{
    if (text.length < MASK_MIN_LENGTH || table_get(&mask->known, text))
        return;
    struct secret *secret = arena_make(mask->arena, struct secret);
    secret->text = arena_text(mask->arena, text);
    struct text start = text_slice(secret->text, 0, MASK_MIN_LENGTH);
    secret->next = table_get(&mask->by_start, start);
    table_set(mask->arena, &mask->by_start, start, secret);
    table_set(mask->arena, &mask->known, secret->text, secret);
    mask->longest = MAX(mask->longest, text.length);
}

static void learn_base64(struct mask *mask, struct text value)
{
    cleanup_buffer struct buffer buffer = { 0 };
    base64_encode(&buffer, value);
    struct text encoded = buffer_text(&buffer);
    learn(mask, encoded);
    /* Whole groups of three bytes encode alike whatever follows them, such as the newline that echo adds. */
    learn(mask, text_slice(encoded, 0, value.length / 3 * 4));
    for (size_t start = 0; start < encoded.length; start += BASE64_LINE_LENGTH)
        learn(mask, text_slice(encoded, start, MIN(start + BASE64_LINE_LENGTH, encoded.length)));
}

static void learn_value(struct mask *mask, struct text value)
{
    struct text trimmed = text_trim(value);
    if (trimmed.length < MASK_MIN_LENGTH)
        return;
    learn(mask, trimmed);
    for (struct text rest = trimmed, line; text_split(&line, &rest, '\n');)
        learn(mask, text_trim(line));
    learn_base64(mask, value);

    /* As it stands in a verdict's message. */
    cleanup_buffer struct buffer squeezed = { 0 };
    buffer_add_squeezed(&squeezed, trimmed);
    learn(mask, buffer_text(&squeezed));

    cleanup_buffer struct buffer in_url = { 0 };
    url_encode(&in_url, trimmed);
    learn(mask, buffer_text(&in_url));

    /* As the server quotes it in a message, and as it stands in most JSON and YAML strings. */
    cleanup_buffer struct buffer quoted = { 0 };
    quote_add(&quoted, trimmed, '"');
    learn(mask, text_slice(buffer_text(&quoted), 1, quoted.length - 1));
}

static void learn_field(struct mask *mask, json_object *values, bool encoded)
{
    if (!values)
        return;
    json_object_object_foreach(values, key, field) {
        (void)key;
        if (!field)
            continue;
        struct text value = text_of(json_object_get_string(field));
        cleanup_buffer struct buffer decoded = { 0 };
        if (encoded && base64_decode(&decoded, value, NULL) == 0)
            value = buffer_text(&decoded);
        learn_value(mask, value);
    }
}

void mask_add_secret(struct mask *mask, json_object *object)
{
    if (!object_is(object, "", "Secret"))
        return;
    learn_field(mask, object_get_map(object, "data"), true);
    learn_field(mask, object_get_map(object, "stringData"), false);
}

/* The length of the longest value that `text` starts with, or 0. */
static size_t match(const struct mask *mask, struct text text)
{
    if (text.length < MASK_MIN_LENGTH)
        return 0;
    size_t length = 0;
    const struct secret *secret = table_get(&mask->by_start, text_slice(text, 0, MASK_MIN_LENGTH));
    for (; secret; secret = secret->next)
        if (secret->text.length > length && text_has_prefix(text, secret->text))
            length = secret->text.length;
    return length;
}

/* Deals with all that starts before `limit`, and returns where that ends. Values that overlap are hidden as one. */
static size_t apply_up_to(struct buffer *out, const struct mask *mask, struct text text, size_t limit)
{
    if (!mask || !mask->longest) {
        buffer_add(out, text);
        return text.length;
    }
    size_t position = 0;
    for (size_t hidden_until = 0; position < MAX(limit, hidden_until); position++) {
        size_t length = match(mask, text_from(text, position));
        if (position >= hidden_until)
            buffer_add(out, length ? TEXT(MASK_REPLACEMENT) : text_slice(text, position, position + 1));
        hidden_until = MAX(hidden_until, position + length);
    }
    return position;
}

void mask_apply(struct buffer *out, const struct mask *mask, struct text text)
{
    apply_up_to(out, mask, text, text.length);
}

int mask_error(struct error **error, const struct mask *mask)
{
    cleanup_error struct error *plain = steal_pointer(error);
    cleanup_buffer struct buffer masked = { 0 };
    mask_apply(&masked, mask, text_of(plain->message));
    return error_set_code(error, plain->code, "%s", buffer_string(&masked));
}

/* Where `text` breaks off inside a value; its length if it does not. */
static size_t start_of_cut_value(const struct mask *mask, struct text text)
{
    for (size_t start = 0; start + MASK_MIN_LENGTH <= text.length; start++) {
        const struct secret *secret = table_get(&mask->by_start, text_slice(text, start, start + MASK_MIN_LENGTH));
        for (; secret; secret = secret->next)
            if (text_has_prefix(secret->text, text_from(text, start)))
                return start;
    }
    return text.length;
}

void mask_apply_cut(struct buffer *out, const struct mask *mask, struct text text)
{
    apply_up_to(out, mask, text, mask ? start_of_cut_value(mask, text) : text.length);
}

size_t mask_apply_start(struct buffer *out, const struct mask *mask, struct text text)
{
    size_t held = mask ? MIN(mask->longest, text.length) : 0;
    return apply_up_to(out, mask, text, text.length - held);
}
