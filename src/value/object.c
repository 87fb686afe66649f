#include "value/object.h"

#include "base/memory.h"
#include "value/json.h"

#include <math.h>
#include <stdatomic.h>

json_object *object_member(json_object *object, const char *key)
{
    json_object *member = NULL;
    if (json_object_is_type(object, json_type_object))
        json_object_object_get_ex(object, key, &member);
    return member;
}

/* One key of a path, as the C string that json-c wants. Paths are our own, and their keys short. */
struct key {
    char name[64];
};

/* Follows all but the last key of *path, which is left there. With `make`, missing maps are created. */
static json_object *parent_of(json_object *object, const char **path, bool make)
{
    for (const char *dot; object && (dot = strchr(*path, '.')); *path = dot + 1) {
        struct key key = { 0 };
        memcpy(key.name, *path, MIN((size_t)(dot - *path), sizeof key.name - 1));
        object = make ? object_make_map(object, key.name) : object_member(object, key.name);
    }
    return object;
}

json_object *object_get(json_object *object, const char *path)
{
    json_object *parent = parent_of(object, &path, false);
    return *path ? object_member(parent, path) : parent;
}

static json_object *of_type(json_object *field, json_type type)
{
    return json_object_is_type(field, type) ? field : NULL;
}

const char *object_get_string(json_object *object, const char *path, const char *fallback)
{
    json_object *field = of_type(object_get(object, path), json_type_string);
    return field ? json_object_get_string(field) : fallback;
}

int64_t object_get_int(json_object *object, const char *path, int64_t fallback)
{
    json_object *field = object_get(object, path);
    return of_type(field, json_type_int) || of_type(field, json_type_double) ? json_object_get_int64(field) : fallback;
}

bool object_get_bool(json_object *object, const char *path, bool fallback)
{
    json_object *field = of_type(object_get(object, path), json_type_boolean);
    return field ? json_object_get_boolean(field) : fallback;
}

json_object *object_get_map(json_object *object, const char *path)
{
    return of_type(object_get(object, path), json_type_object);
}

json_object *object_get_array(json_object *object, const char *path)
{
    return of_type(object_get(object, path), json_type_array);
}

struct text object_text(json_object *string)
{
    if (!of_type(string, json_type_string))
        return TEXT("");
    return (struct text){ json_object_get_string(string), (size_t)json_object_get_string_len(string) };
}

const char *object_label(json_object *object, const char *key)
{
    return object_get_string(object_member(object_get(object, "metadata.labels"), key), "", NULL);
}

const char *object_annotation(json_object *object, const char *key)
{
    return object_get_string(object_member(object_get(object, "metadata.annotations"), key), "", NULL);
}

const char *object_kind(json_object *object)
{
    return object_get_string(object, "kind", "");
}

const char *object_name(json_object *object)
{
    return object_get_string(object, "metadata.name", "");
}

const char *object_namespace(json_object *object)
{
    return object_get_string(object, "metadata.namespace", "");
}

const char *object_uid(json_object *object)
{
    return object_get_string(object, "metadata.uid", "");
}

struct text group_of(const char *api_version)
{
    const char *slash = strchr(api_version, '/');
    return (struct text){ api_version, slash ? (size_t)(slash - api_version) : 0 };
}

/* A custom resource's group always has a dot, and may end in k8s.io too. */
bool group_is_built_in(struct text group)
{
    static const char *const dotted[] = {
        "admissionregistration.k8s.io",
        "apiextensions.k8s.io",
        "certificates.k8s.io",
        "coordination.k8s.io",
        "discovery.k8s.io",
        "events.k8s.io",
        "flowcontrol.apiserver.k8s.io",
        "internal.apiserver.k8s.io",
        "networking.k8s.io",
        "node.k8s.io",
        "rbac.authorization.k8s.io",
        "resource.k8s.io",
        "scheduling.k8s.io",
        "storage.k8s.io",
        "storagemigration.k8s.io",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(dotted); i++)
        if (text_is(group, dotted[i]))
            return true;
    return !text_contains_byte(group, '.');
}

struct text object_group(json_object *object)
{
    return group_of(object_get_string(object, "apiVersion", ""));
}

bool object_is(json_object *object, const char *group, const char *kind)
{
    return string_equal(object_kind(object), kind) && text_is(object_group(object), group);
}

bool object_is_being_deleted(json_object *object)
{
    return *object_get_string(object, "metadata.deletionTimestamp", "") != '\0';
}

json_object *object_condition(json_object *object, const char *type)
{
    array_each(condition, object_get(object, "status.conditions")) {
        if (string_equal(object_get_string(condition, "type", ""), type))
            return condition;
    }
    return NULL;
}

size_t array_length(json_object *array)
{
    return of_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

bool array_next(json_object **item, struct array_cursor *cursor)
{
    if (cursor->position >= array_length(cursor->array))
        return false;
    *item = json_object_array_get_idx(cursor->array, cursor->position++);
    return true;
}

json_object *object_make_map(json_object *object, const char *path)
{
    json_object *map = object_get_map(object, path);
    if (!map) {
        map = must_allocate(json_object_new_object());
        object_set(object, path, map);
    }
    return map;
}

void object_set(json_object *object, const char *path, json_object *field)
{
    json_object *parent = parent_of(object, &path, true);
    json_object_object_add(parent, path, field);
}

void object_set_string(json_object *object, const char *path, const char *string)
{
    object_set(object, path, json_object_new_string(string));
}

void object_set_label(json_object *object, const char *key, const char *string)
{
    json_object_object_add(object_make_map(object, "metadata.labels"), key, json_object_new_string(string));
}

void object_set_annotation(json_object *object, const char *key, const char *string)
{
    json_object_object_add(object_make_map(object, "metadata.annotations"), key, json_object_new_string(string));
}

void object_remove(json_object *object, const char *path)
{
    json_object *parent = of_type(parent_of(object, &path, false), json_type_object);
    if (parent)
        json_object_object_del(parent, path);
}

json_object *object_copy(json_object *object)
{
    json_object *copy = NULL;
    if (object && json_object_deep_copy(object, &copy, NULL) < 0)
        must_allocate(NULL);
    return copy;
}

int object_parse_next(json_object **out, struct text *rest, struct error **error)
{
    struct text json = *rest;
    if (json.length > INT32_MAX)
        return error_set(error, "the JSON is too large");
    json_tokener *tokener = must_allocate(json_tokener_new_ex(MAX_DEPTH));
    cleanup_object json_object *object = json_tokener_parse_ex(tokener, json.data ? json.data : "", (int)json.length);
    enum json_tokener_error status = json_tokener_get_error(tokener);
    size_t end = json_tokener_get_parse_end(tokener);
    if (status == json_tokener_continue) { /* A NUL tells json-c that a bare number or word has ended. */
        object = json_tokener_parse_ex(tokener, "", 1);
        status = json_tokener_get_error(tokener);
    }
    json_tokener_free(tokener);

    if (status != json_tokener_success)
        return error_set(error, "malformed JSON at byte %zu: %s", end, json_tokener_error_desc(status));
    *rest = text_trim_start(text_from(json, end));
    *out = steal_pointer(&object);
    return 0;
}

int object_parse(json_object **out, struct text json, struct error **error)
{
    cleanup_object json_object *object = NULL;
    struct text rest = json;
    if (object_parse_next(&object, &rest, error) < 0)
        return -1;
    if (rest.length)
        return error_set(error, "malformed JSON at byte %zu: more follows the value", json.length - rest.length);
    *out = steal_pointer(&object);
    return 0;
}

static json_object *from_scalar(struct value value)
{
    switch (value.kind) {
    case VALUE_BOOL:
        return json_object_new_boolean(value.boolean);
    case VALUE_INT:
        return value.int_type == GO_UINT64 ? json_object_new_uint64((uint64_t)value.integer)
                                           : json_object_new_int64(value.integer);
    case VALUE_FLOAT: /* JSON has one kind of number, and the server wants no "3.0" where an integer belongs. */
        return value.real == trunc(value.real) && fabs(value.real) < 0x1p63 ? json_object_new_int64((int64_t)value.real)
                                                                            : json_object_new_double(value.real);
    case VALUE_STRING:
        return json_object_new_string_len(value.data, (int)value.length);
    default:
        return NULL;
    }
}

/* json-c gives each map room for 16 members, and most in an object have two or three. It keeps a third free. */
static json_object *new_map(size_t count)
{
    json_object *map = must_allocate(json_object_new_object());
    if (lh_table_resize(json_object_get_object(map), (int)(count + count / 2 + 1)) < 0)
        must_allocate(NULL);
    return map;
}

/* The same few names come in every object, and json-c would copy each every time. The first that come are kept for the
 * life of the process instead, where their hash finds a free place. NULL for any other. */
static const char *lasting_name(const struct map_entry *entry)
{
    enum { PLACES = 4096, LONGEST = 64 };
    static char *_Atomic names[PLACES];
    char *_Atomic *place = &names[entry->hash % PLACES];
    if (!*place && entry->key.length <= LONGEST) {
        char *copy = xprintf("%.*s", TEXT_ARG(entry->key));
        if (!atomic_compare_exchange_strong(place, &(char *){ NULL }, copy))
            free(copy);
    }
    return *place && text_is(entry->key, *place) ? *place : NULL;
}

static void add_member(json_object *map, const struct map_entry *entry, json_object *member)
{
    const char *name = lasting_name(entry);
    cleanup_free char *copy = name ? NULL : xprintf("%.*s", TEXT_ARG(entry->key));
    json_object_object_add_ex(map, name ? name : copy, member, name ? JSON_C_OBJECT_KEY_IS_CONSTANT : 0);
}

static json_object *share_string(struct shared_strings *shared, struct value string)
{
    enum { LONGEST = 128 };
    if (string.length > LONGEST)
        return from_scalar(string);
    json_object **place = &shared->by_hash[text_hash(value_text(string)) % ARRAY_LENGTH(shared->by_hash)];
    if (!*place || !text_equal(object_text(*place), value_text(string))) {
        json_object_put(*place);
        *place = from_scalar(string);
    }
    return json_object_get(*place);
}

void shared_strings_free(struct shared_strings *shared)
{
    for (size_t i = 0; i < ARRAY_LENGTH(shared->by_hash); i++)
        json_object_put(steal_pointer(&shared->by_hash[i]));
}

static int from_value(json_object **out, struct value value, struct shared_strings *shared, int depth,
                      struct error **error)
{
    if (depth > MAX_DEPTH)
        return error_set(error, "an object is nested more than %d levels deep", MAX_DEPTH);
    if (value.kind == VALUE_FLOAT && json_check_float(value.real, error) < 0)
        return -1;

    cleanup_object json_object *object = NULL;
    json_object *member;
    if (value.kind == VALUE_LIST) {
        object = must_allocate(json_object_new_array_ext((int)MAX(value.list->count, 1)));
        for (size_t i = 0; i < value.list->count; i++) {
            if (from_value(&member, value.list->items[i], shared, depth + 1, error) < 0)
                return -1;
            json_object_array_add(object, member);
        }
    } else if (value.kind == VALUE_MAP) {
        object = new_map(value.map->count);
        map_each(entry, value.map) {
            if (from_value(&member, entry->value, shared, depth + 1, error) < 0)
                return -1;
            add_member(object, entry, member);
        }
    } else {
        object = shared && value.kind == VALUE_STRING ? share_string(shared, value) : from_scalar(value);
    }
    *out = steal_pointer(&object);
    return 0;
}

int object_from_value(json_object **out, struct value value, struct error **error)
{
    return from_value(out, value, NULL, 0, error);
}

json_object *object_read(struct text json, struct shared_strings *shared)
{
    cleanup_arena struct arena *scratch = arena_new();
    struct value value;
    json_object *object;
    bool is_read = json_read(&value, scratch, json, JSON_KEEP_INTEGERS, NULL) == 0 && value.kind == VALUE_MAP &&
                   from_value(&object, value, shared, 0, NULL) == 0;
    return is_read ? object : NULL;
}

/* Returns what should stand in place of `part`, or NULL if that stays. */
static json_object *share(json_object *part, json_object *like)
{
    if (!part || !like || part == like)
        return NULL;
    if (json_object_equal(part, like))
        return json_object_get(like);
    for (size_t i = 0; i < MIN(array_length(part), array_length(like)); i++) {
        json_object *shared = share(json_object_array_get_idx(part, i), json_object_array_get_idx(like, i));
        if (shared)
            json_object_array_put_idx(part, i, shared);
    }
    if (object_is_map(part)) {
        json_object_object_foreach(part, key, member) {
            json_object *shared = share(member, object_member(like, key));
            if (shared)
                json_object_object_add(part, key, shared);
        }
    }
    return NULL;
}

void object_share_metadata(json_object *object, json_object *like)
{
    json_object_put(share(object_get(object, "metadata"), object_get(like, "metadata")));
}

struct value object_to_value(struct arena *arena, json_object *object)
{
    switch (json_object_get_type(object)) {
    case json_type_boolean:
        return value_bool(json_object_get_boolean(object));
    case json_type_int:
        return value_int64(json_object_get_int64(object));
    case json_type_double:
        return value_float(json_object_get_double(object));
    case json_type_string:
        return value_string(arena_text(arena, object_text(object)));
    case json_type_array: {
        struct list *list = list_new(arena, array_length(object));
        array_each(item, object)
            list_push(arena, list, object_to_value(arena, item));
        return value_list(list);
    }
    case json_type_object: {
        struct map *map = map_new(arena);
        json_object_object_foreach(object, key, member)
            map_set(map, arena_text(arena, text_of(key)), object_to_value(arena, member));
        return value_map(map);
    }
    default:
        return VALUE_NONE;
    }
}

struct text object_to_json(json_object *object)
{
    struct text json;
    json.data = json_object_to_json_string_length(object, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE,
                                                  &json.length);
    must_allocate((void *)json.data);
    return json;
}

static void release_object(void *object)
{
    json_object_put(object);
}

json_object *object_keep(struct arena *arena, json_object *object)
{
    if (object)
        arena_defer(arena, release_object, object);
    return object;
}
