#include "value/compare.h"

static bool scalars_equal(json_object *a, json_object *b)
{
    enum json_type first = json_object_get_type(a), second = json_object_get_type(b);
    if ((first == json_type_int && second == json_type_double) ||
        (first == json_type_double && second == json_type_int))
        return json_object_get_double(a) == json_object_get_double(b);
    return json_object_equal(a, b);
}

static bool items_match(json_object *a, json_object *b, bool (*match)(json_object *, json_object *))
{
    if (array_length(a) != array_length(b))
        return false;
    for (size_t i = 0; i < array_length(a); i++) {
        if (!match(json_object_array_get_idx(a, i), json_object_array_get_idx(b, i)))
            return false;
    }
    return true;
}

bool compare_equal(json_object *a, json_object *b)
{
    if (object_is_array(a) && object_is_array(b))
        return items_match(a, b, compare_equal);
    if (!object_is_map(a) || !object_is_map(b))
        return scalars_equal(a, b);

    json_object_object_foreach(a, key, value) {
        json_object *other;
        if (!json_object_object_get_ex(b, key, &other) || !compare_equal(value, other))
            return false;
    }
    return json_object_object_length(a) == json_object_object_length(b);
}

bool compare_is_empty(json_object *value)
{
    return !value || (object_is_map(value) && json_object_object_length(value) == 0) ||
           (object_is_array(value) && array_length(value) == 0);
}

bool compare_holds(json_object *whole, json_object *part)
{
    if (!whole)
        return compare_is_empty(part);
    if (object_is_array(whole) && object_is_array(part))
        return items_match(whole, part, compare_holds);
    if (!object_is_map(whole) || !object_is_map(part))
        return scalars_equal(whole, part);

    json_object_object_foreach(part, key, value) {
        if (!compare_holds(object_member(whole, key), value))
            return false;
    }
    return true;
}
