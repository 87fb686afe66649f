/* An arena frees nothing, so a loop such as `$s = printf "%s,%s" $s .` would keep every version of $s. Strings are only
 * views, though: a longer one can share the bytes of the one that it starts with. */
#include "template/interpreter.h"

/* Shorter strings are not worth the bookkeeping. */
#define SHORTEST_EXTENDED KIB

struct extensible {
    char *data;
    size_t length, capacity;
};

static struct text address_key(const void *pointer)
{
    return (struct text){ pointer, sizeof(char *) };
}

static struct text extend(struct template_set *set, struct text start, struct text whole)
{
    struct extensible *string = table_get(&set->extensible, address_key((const void *)&start.data));
    if (!string || string->length != start.length || string->capacity < whole.length) {
        string = arena_make(set->arena, struct extensible);
        string->capacity = whole.length + whole.length / 2;
        string->data = arena_alloc(set->arena, string->capacity);
        table_set(set->arena, &set->extensible, address_key((const void *)&string->data), string);
    }
    memcpy(string->data + string->length, whole.data + string->length, whole.length - string->length);
    string->length = whole.length;
    return (struct text){ string->data, string->length };
}

bool call_extend_argument(struct value *result, const struct template_call *call, struct text text)
{
    for (size_t i = 0; text.length >= SHORTEST_EXTENDED && i < call->count; i++) {
        struct text start = call_text(call, i);
        if (start.length >= SHORTEST_EXTENDED && text_has_prefix(text, start)) {
            *result = value_string(extend(call->set, start, text));
            return true;
        }
    }
    return false;
}
