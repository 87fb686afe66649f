#include "secrets/mask.h"

#include "base/encoding.h"
#include "gocompat/quote.h"
#include "secrets/embedded.h"
#include "secrets/needles.h"

#define BASE64_LINE_LENGTH 76 /* where base64(1) wraps */
/* Anything this long does not turn up inside another word by chance. */
#define DISTINCT_LENGTH 8
/* A longer value is a file, and not a part of some login. */
#define LONGEST_PASSWORD 256

struct mask {
    struct arena *arena;
    bool is_strict;
    struct needles needles;
};

struct mask *mask_new(struct arena *arena)
{
    struct mask *mask = arena_make(arena, struct mask);
    mask->arena = arena;
    return mask;
}

struct mask *mask_new_strict(struct arena *arena)
{
    struct mask *mask = mask_new(arena);
    mask->is_strict = true;
    return mask;
}

static bool is_long_enough(const struct mask *mask, struct text text)
{
    return text.length >= (mask->is_strict ? 1 : MASK_MIN_LENGTH);
}

static void learn(struct mask *mask, struct text text)
{
    if (is_long_enough(mask, text))
        needles_add(&mask->needles, mask->arena, text, mask->is_strict && text.length < DISTINCT_LENGTH);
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

/* Inside a longer text, such as user:password, the groups of three may start at its second or third byte. */
static void learn_shifted_base64(struct mask *mask, struct text value)
{
    for (size_t shift = 1; shift < MIN(value.length, 3) && value.length <= LONGEST_PASSWORD; shift++) {
        cleanup_buffer struct buffer encoded = { 0 };
        base64_encode(&encoded, text_slice(value, shift, shift + (value.length - shift) / 3 * 3));
        if (encoded.length >= DISTINCT_LENGTH)
            learn(mask, buffer_text(&encoded));
    }
}

static void learn_forms(struct mask *mask, struct text value)
{
    struct text trimmed = text_trim(value);
    if (!is_long_enough(mask, trimmed))
        return;
    learn(mask, trimmed);
    for (struct text rest = trimmed, line; text_split(&line, &rest, '\n');)
        learn(mask, text_trim(line));
    learn_base64(mask, value);
    learn_shifted_base64(mask, trimmed);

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

void mask_add_value(struct mask *mask, struct text value)
{
    cleanup_arena struct arena *scratch = arena_new();
    struct credentials credentials = { 0 };
    embedded_find(&credentials, scratch, value);
    learn_forms(mask, value);
    vector_each(credential, &credentials)
        learn_forms(mask, *credential);
}

/* A value that is a map or a list is a mistake, which the server quotes piece by piece. */
static void learn_field(struct mask *mask, json_object *field, bool is_encoded)
{
    if (object_is_map(field)) {
        json_object_object_foreach(field, key, member) {
            (void)key;
            learn_field(mask, member, is_encoded);
        }
    } else if (object_is_array(field)) {
        array_each(item, field)
            learn_field(mask, item, is_encoded);
    } else if (field) {
        cleanup_buffer struct buffer decoded = { 0 };
        struct text value = text_of(json_object_get_string(field));
        bool is_decoded = is_encoded && base64_decode(&decoded, value, NULL) == 0;
        mask_add_value(mask, is_decoded ? buffer_text(&decoded) : value);
        if (mask->is_strict)
            learn(mask, value);
    }
}

void mask_add_data(struct mask *mask, json_object *object)
{
    learn_field(mask, object_get(object, "data"), true);
    learn_field(mask, object_get(object, "stringData"), false);
}

void mask_add_secret(struct mask *mask, json_object *object)
{
    if (object_is(object, "", "Secret"))
        mask_add_data(mask, object);
    array_each(item, object_get(object, "items"))
        mask_add_secret(mask, item);
}

/* Where the value that is at `start` ends, with all that overlap it: they are hidden as one. */
static size_t end_of_values(const struct mask *mask, struct text text, size_t start)
{
    size_t end = start + 1;
    for (size_t position = start; position < end; position = needles_find(&mask->needles, text, position + 1, end))
        end = MAX(end, position + needles_match(&mask->needles, text, position));
    return end;
}

/* Deals with all that starts before `limit`, and returns where that ends. */
static size_t apply_up_to(struct buffer *out, const struct mask *mask, struct text text, size_t limit)
{
    size_t done = 0;
    while (done < limit) {
        size_t found = mask ? needles_find(&mask->needles, text, done, limit) : limit;
        buffer_add(out, text_slice(text, done, found));
        if (found == limit)
            return limit;
        buffer_add_string(out, MASK_REPLACEMENT);
        done = end_of_values(mask, text, found);
    }
    return done;
}

void mask_apply(struct buffer *out, const struct mask *mask, struct text text)
{
    apply_up_to(out, mask, text, text.length);
}

void mask_list_hidden(struct strings *out, struct arena *arena, const struct mask *mask, struct text text)
{
    for (size_t start, end = 0; (start = needles_find(&mask->needles, text, end, text.length)) < text.length;) {
        end = end_of_values(mask, text, start);
        const char *hidden = arena_string(arena, text_slice(text, start, end));
        if (!strings_contain(out, hidden))
            vector_push(arena, out, hidden);
    }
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
        if (needles_have_prefix(&mask->needles, text_from(text, start)))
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
    size_t held = mask ? MIN(mask->needles.longest, text.length) : 0;
    return apply_up_to(out, mask, text, text.length - held);
}
