#include "value/writing.h"

#include "value/json.h"
#include "value/number.h"

#define MAX_OUTPUT (256 * MIB)

int writing_check_limits(const struct buffer *out, size_t depth, struct error **error)
{
    if (depth > MAX_DEPTH)
        return error_set(error, "the value is nested more than %d levels deep, or contains itself", MAX_DEPTH);
    if (out->length > MAX_OUTPUT)
        return error_set_code(error, ERROR_TOO_LARGE, "the value takes more than %zu MiB to write", MAX_OUTPUT / MIB);
    return 0;
}

void writing_add_literal(struct buffer *out, struct value value)
{
    if (value.kind == VALUE_BOOL)
        buffer_add(out, value.boolean ? TEXT("true") : TEXT("false"));
    else if (value.kind != VALUE_INT)
        buffer_add(out, TEXT("null"));
    else if (value.int_type == GO_UINT64)
        number_format_uint(out, (uint64_t)value.integer);
    else
        number_format_int(out, value.integer);
}

bool writing_is_time(struct value value)
{
    return string_equal(value_type_name(value), "time.Time");
}

struct value writing_native_view(struct arena *arena, struct value value)
{
    if (value.kind == VALUE_BYTES)
        return value_list(list_of_bytes(arena, value_text(value)));
    if (value.kind != VALUE_STRUCT || writing_is_time(value))
        return value;
    const struct value_type *type = value.structure->type;
    if (string_equal(type->name, "time.Duration")) {
        cleanup_buffer struct buffer text = { 0 };
        type->format(&text, value);
        return value_string(buffer_finish(&text, arena));
    }
    return type->marshal || type->underlying ? json_view(arena, value) : value;
}

struct map *writing_struct_fields(struct arena *arena, const struct value_struct *structure)
{
    struct map *map = map_new_ordered(arena);
    const struct value_field *fields = structure->type->fields;
    for (size_t i = 0; fields && fields[i].name; i++)
        if (ascii_is_upper(fields[i].name[0]))
            map_set(map, text_of(fields[i].name), structure->fields[i]);
    return map;
}
