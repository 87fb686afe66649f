#include "secrets/redact.h"

#include "base/encoding.h"
#include "base/vector.h"
#include "value/object.h"

#include <ctype.h>

#define HIDDEN "(hidden)"
/* Anything this long does not turn up inside another word by chance. */
#define DISTINCT_LENGTH 8

static bool is_word_byte(struct text text, size_t position)
{
    return position < text.length && isalnum((unsigned char)text.data[position]);
}

struct text redact_word(struct arena *arena, struct text message, struct text word)
{
    if (!word.length || text_find(message, word) == TEXT_NOT_FOUND)
        return message;

    struct buffer out = { 0 };
    size_t done = 0;
    for (size_t found; (found = text_find(text_from(message, done), word)) != TEXT_NOT_FOUND;) {
        size_t start = done + found, end = start + word.length;
        bool is_part = is_word_byte(message, start - 1) || is_word_byte(message, end);
        buffer_add(&out, text_slice(message, done, start));
        buffer_add(&out, is_part && word.length < DISTINCT_LENGTH ? word : TEXT(HIDDEN));
        done = end;
    }
    buffer_add(&out, text_from(message, done));
    return buffer_finish(&out, arena);
}

/* The length of the quoted string or bracketed value that `text` starts with; all of it if that never ends. */
static size_t quotation_length(struct text text)
{
    bool in_string = false;
    size_t depth = 0;
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.data[i];
        if (in_string && byte == '\\')
            i++;
        else if (byte == '"')
            in_string = !in_string;
        else if (!in_string && byte == '{')
            depth++;
        else if (!in_string && byte == '}' && depth)
            depth--;
        if (!in_string && !depth && (byte == '"' || byte == '}'))
            return i + 1;
    }
    return text.length;
}

/* An object that the server failed to decode is quoted after patching, so it has the live values too. */
static struct text redact_objects(struct arena *arena, struct text message)
{
    const struct text marker = TEXT("Invalid value: ");
    struct buffer out = { 0 };
    for (size_t found; (found = text_find(message, marker)) != TEXT_NOT_FOUND;) {
        buffer_add(&out, text_slice(message, 0, found + marker.length));
        message = text_from(message, found + marker.length);
        if (text_has_prefix(message, TEXT("{")) || text_has_prefix(message, TEXT("\"{")) ||
            text_has_prefix(message, TEXT("\"map["))) {
            buffer_add_string(&out, HIDDEN);
            message = text_from(message, quotation_length(message));
        }
    }
    buffer_add(&out, message);
    return buffer_finish(&out, arena);
}

struct forms {
    struct text *items;
    size_t count, capacity;
};

/* As it was written, as JSON escapes it, and on the other side of base64. */
static void add_scalar(struct forms *forms, struct arena *arena, json_object *scalar)
{
    struct text plain = arena_text(arena, text_of(json_object_get_string(scalar))), json = object_to_json(scalar);
    struct buffer encoded = { 0 }, decoded = { 0 };
    base64_encode(&encoded, plain);
    base64_decode(&decoded, plain, NULL);
    if (json_object_is_type(scalar, json_type_string))
        json = text_slice(json, 1, json.length - 1);

    vector_push(arena, forms, plain);
    vector_push(arena, forms, json);
    vector_push(arena, forms, buffer_finish(&encoded, arena));
    vector_push(arena, forms, buffer_finish(&decoded, arena));
}

static void add_values(struct forms *forms, struct arena *arena, json_object *values)
{
    if (object_is_map(values)) {
        json_object_object_foreach(values, key, value) {
            (void)key;
            add_values(forms, arena, value);
        }
    } else if (object_is_array(values)) {
        array_each(value, values)
            add_values(forms, arena, value);
    } else if (values) {
        add_scalar(forms, arena, values);
    }
}

static int longest_first(const void *a, const void *b)
{
    size_t first = ((const struct text *)a)->length, second = ((const struct text *)b)->length;
    return (first < second) - (first > second);
}

struct text redact_secret(struct arena *arena, struct text message, struct text request)
{
    cleanup_object json_object *secret = NULL;
    struct forms forms = { 0 };
    object_parse(&secret, request, NULL);
    add_values(&forms, arena, object_get(secret, "data"));
    add_values(&forms, arena, object_get(secret, "stringData"));

    /* Once a user's name is hidden in a URL, the URL would no longer be found, and its password would stay. */
    vector_sort(&forms, longest_first);
    message = redact_objects(arena, message);
    vector_each(form, &forms)
        message = redact_word(arena, message, *form);
    return message;
}
