#include "value/compare.h"

enum strictness { EQUAL, ALIKE, HOLDS };

static bool scalars_equal(json_object *a, json_object *b)
{
    enum json_type first = json_object_get_type(a), second = json_object_get_type(b);
    if ((first == json_type_int && second == json_type_double) ||
        (first == json_type_double && second == json_type_int))
        return json_object_get_double(a) == json_object_get_double(b);
    return json_object_equal(a, b);
}

static bool match(json_object *whole, json_object *part, enum strictness strictness);

static bool items_match(json_object *whole, json_object *part, enum strictness strictness)
{
    if (array_length(whole) != array_length(part))
        return false;
    for (size_t i = 0; i < array_length(whole); i++) {
        if (!match(json_object_array_get_idx(whole, i), json_object_array_get_idx(part, i), strictness))
            return false;
    }
    return true;
}

static bool members_match(json_object *whole, json_object *part, enum strictness strictness)
{
    json_object_object_foreach(part, key, value) {
        json_object *other = NULL;
        bool is_present = json_object_object_get_ex(whole, key, &other);
        if ((strictness == EQUAL && !is_present) || !match(other, value, strictness))
            return false;
    }
    if (strictness != ALIKE)
        return strictness == HOLDS || json_object_object_length(whole) == json_object_object_length(part);
    json_object_object_foreach(whole, extra_key, extra) {
        if (!object_member(part, extra_key) && !compare_is_blank(extra))
            return false;
    }
    return true;
}

static bool match(json_object *whole, json_object *part, enum strictness strictness)
{
    if (whole == part)
        return true;
    if (strictness == HOLDS && !whole)
        return compare_is_empty(part);
    if (strictness == ALIKE && (!whole || !part))
        return compare_is_blank(whole) && compare_is_blank(part);
    if (object_is_array(whole) && object_is_array(part))
        return items_match(whole, part, strictness);
    if (object_is_map(whole) && object_is_map(part))
        return members_match(whole, part, strictness);
    return scalars_equal(whole, part);
}

bool compare_equal(json_object *a, json_object *b)
{
    return match(a, b, EQUAL);
}

bool compare_alike(json_object *a, json_object *b)
{
    return match(a, b, ALIKE);
}

bool compare_holds(json_object *whole, json_object *part)
{
    return match(whole, part, HOLDS);
}

bool compare_is_empty(json_object *value)
{
    return !value || (object_is_map(value) && json_object_object_length(value) == 0) ||
           (object_is_array(value) && array_length(value) == 0);
}

bool compare_is_blank(json_object *value)
{
    return object_is_map(value) || object_is_array(value) ? compare_is_empty(value) : !json_object_get_boolean(value);
}
