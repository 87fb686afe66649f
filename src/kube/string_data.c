#include "kube/string_data.h"

#include "base/encoding.h"
#include "kube/managed.h"
#include "value/compare.h"

static json_object *string_data_of(json_object *object)
{
    return object_is(object, "", "Secret") ? object_get_map(object, "stringData") : NULL;
}

/* NULL if a value is no string. */
static json_object *encode(json_object *strings)
{
    cleanup_object json_object *data = json_object_new_object();
    json_object_object_foreach(strings, key, value) {
        cleanup_buffer struct buffer encoded = { 0 };
        if (value && !json_object_is_type(value, json_type_string))
            return NULL;
        base64_encode(&encoded, object_text(value));
        json_object_object_add(data, key, json_object_new_string(buffer_string(&encoded)));
    }
    return steal_pointer(&data);
}

void string_data_fold(json_object *object)
{
    json_object *strings = string_data_of(object);
    cleanup_object json_object *encoded = strings ? encode(strings) : NULL;
    if (!encoded || (object_get(object, "data") && !object_get_map(object, "data")))
        return;
    json_object_object_foreach(encoded, key, value)
        json_object_object_add(object_make_map(object, "data"), key, json_object_get(value));
    object_remove(object, "stringData");
}

static bool has_key(json_object *secret, const char *field, const char *key)
{
    json_object *map = object_get_map(secret, field);
    return map && json_object_object_get_ex(map, key, NULL);
}

json_object *string_data_leftovers(struct sides secret)
{
    json_object *strings = string_data_of(secret.previous);
    if (!strings)
        return NULL;
    cleanup_object json_object *keys = json_object_new_object();
    json_object_object_foreach(strings, key, value) {
        (void)value;
        if (has_key(secret.live, "data", key) && !has_key(secret.desired, "data", key) &&
            !has_key(secret.desired, "stringData", key))
            json_object_object_add(keys, key, NULL);
    }
    return compare_is_empty(keys) ? NULL : steal_pointer(&keys);
}

json_object *string_data_last_applied(json_object *live)
{
    json_object *fields =
        object_is(live, "", "Secret") ? object_get_map(managed_applied_fields(live), "f:stringData") : NULL;
    if (!fields)
        return NULL;
    json_object *secret = json_object_new_object();
    object_set_string(secret, "apiVersion", "v1");
    object_set_string(secret, "kind", "Secret");
    json_object_object_foreach(fields, field, set) {
        (void)set;
        cleanup_buffer struct buffer value = { 0 };
        struct text key = text_of(field);
        if (text_take(&key, TEXT("f:")) && has_key(live, "data", key.data) &&
            base64_decode(&value, object_text(object_member(object_get(live, "data"), key.data)), NULL) == 0)
            json_object_object_add(object_make_map(secret, "stringData"), key.data,
                                   json_object_new_string_len(buffer_string(&value), (int)value.length));
    }
    return secret;
}

json_object *string_data_restored(json_object *live, json_object *desired)
{
    json_object *strings = string_data_of(desired);
    cleanup_object json_object *encoded = strings ? encode(strings) : NULL;
    if (!live || !encoded || !compare_holds(object_get(live, "data"), encoded))
        return json_object_get(live);
    json_object *copy = object_copy(live);
    object_set(copy, "stringData", json_object_get(strings));
    return copy;
}
