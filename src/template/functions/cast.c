#include "template/functions/cast.h"

#include "template/format.h"
#include "value/number.h"

/* A month and a weekday are numbers to Sprig, but a duration is not. */
static struct value as_number(struct value value)
{
    const struct value_type *type = value_type_of(value);
    return type && type->underlying && string_equal(type->kind, "int") ? type->underlying(value) : value;
}

/* "12.00" is a whole number, but "12.50" and "12." are not. */
static struct text without_zero_fraction(struct text text)
{
    size_t length = text.length;
    while (length && text.data[length - 1] == '0')
        length--;
    return length && length < text.length && text.data[length - 1] == '.' ? text_slice(text, 0, length - 1) : text;
}

int64_t cast_to_integer(struct value value)
{
    int64_t integer;
    value = as_number(value);
    switch (value.kind) {
    case VALUE_BOOL:
        return value.boolean;
    case VALUE_INT:
        return value.integer;
    case VALUE_FLOAT:
        /* Go leaves a float that does not fit to the processor. This is what amd64 makes of it. */
        return value.real >= -0x1p63 && value.real < 0x1p63 ? (int64_t)value.real : INT64_MIN;
    case VALUE_STRING:
        return number_parse_int(&integer, without_zero_fraction(value_text(value)), 0) == NUMBER_OK ? integer : 0;
    default:
        return 0;
    }
}

double cast_to_float(struct value value)
{
    double real;
    if (value.kind == VALUE_FLOAT)
        return value.real;
    if (value.kind == VALUE_STRING)
        return number_parse_float(&real, value_text(value)) == NUMBER_OK ? real : 0;
    if (value.kind == VALUE_INT && value.int_type == GO_UINT64)
        return (double)(uint64_t)value.integer;
    return (double)cast_to_integer(value);
}

int cast_to_text(struct text *out, struct arena *arena, struct value value, struct error **error)
{
    *out = value_text(value);
    if (value.kind == VALUE_STRING || value.kind == VALUE_BYTES)
        return 0;
    cleanup_buffer struct buffer printed = { 0 };
    if (format_value(&printed, value, error) < 0)
        return -1;
    *out = buffer_finish(&printed, arena);
    return value_check_memory(arena, error);
}

struct list *cast_to_list(struct arena *arena, struct value value)
{
    if (value.kind != VALUE_BYTES)
        return value.kind == VALUE_LIST ? value.list : NULL;
    return list_of_bytes(arena, value_text(value));
}

int cast_to_strings(struct list **out, struct arena *arena, struct value value, struct error **error)
{
    *out = cast_to_list(arena, value);
    if (*out && (*out)->type == &value_type_string_list)
        return 0;
    const struct list given = *out ? **out : (struct list){ .items = &value, .count = 1 };
    *out = list_new(arena, given.count);
    (*out)->type = &value_type_string_list;
    for (size_t i = 0; i < given.count; i++) {
        struct text text;
        if (given.items[i].kind == VALUE_NIL)
            continue;
        if (cast_to_text(&text, arena, given.items[i], error) < 0)
            return -1;
        list_push(arena, *out, value_string(text));
    }
    return 0;
}
