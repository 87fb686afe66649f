/* object.h: Kubernetes objects, which are json-c trees: field lookup, and conversion to and from values.
 *
 * Lookups borrow. They accept NULL and trees of any shape: a field that is missing or of another type gives the
 * fallback. A path is keys joined by dots, such as "status.phase"; "" is the object itself. */
#pragma once

#include "value/value.h"

#include <json.h>

DEFINE_CLEANUP(json_object, json_object_put)
#define cleanup_object CLEANUP(json_object_put)

json_object *object_get(json_object *object, const char *path);
const char *object_get_string(json_object *object, const char *path, const char *fallback);
int64_t object_get_int(json_object *object, const char *path, int64_t fallback);
bool object_get_bool(json_object *object, const char *path, bool fallback);
/* NULL unless the field is of that type. */
json_object *object_get_map(json_object *object, const char *path);
json_object *object_get_array(json_object *object, const char *path);

/* The contents of a JSON string, NULs included; empty for anything else. */
struct text object_text(json_object *string);

static inline bool object_is_map(json_object *object)
{
    return json_object_is_type(object, json_type_object);
}

static inline bool object_is_array(json_object *object)
{
    return json_object_is_type(object, json_type_array);
}

/* For keys that may hold dots. */
json_object *object_member(json_object *object, const char *key);
const char *object_label(json_object *object, const char *key);      /* NULL if absent */
const char *object_annotation(json_object *object, const char *key); /* NULL if absent */

/* "" if absent. */
const char *object_kind(json_object *object);
const char *object_name(json_object *object);
const char *object_namespace(json_object *object);
const char *object_uid(json_object *object);
struct text object_group(json_object *object);

/* "apps" for "apps/v1", and "" for the core group. */
struct text group_of(const char *api_version);
/* Whether it is one of Kubernetes's own, and not made of custom resources. */
bool group_is_built_in(struct text group);

bool object_is(json_object *object, const char *group, const char *kind);
bool object_is_being_deleted(json_object *object);

/* The entry of status.conditions with this type, or NULL. */
json_object *object_condition(json_object *object, const char *type);

/* 0 for anything but an array. */
size_t array_length(json_object *array);

/* `item` is each element in turn. Anything but an array is empty. */
#define array_each(item, array)                                                           \
    for (struct array_cursor item##_cursor = { (array), 0, true }; item##_cursor.running; \
         item##_cursor.running = false)                                                   \
        for (json_object * item; array_next(&item, &item##_cursor);)

struct array_cursor {
    json_object *array;
    size_t position;
    bool running;
};
bool array_next(json_object **item, struct array_cursor *cursor);

/* The map at `path`, which is created, or put in place of whatever else is there. */
json_object *object_make_map(json_object *object, const char *path);
/* Sets the field at `path`, making the maps on the way. Takes over `field`. */
void object_set(json_object *object, const char *path, json_object *field);
void object_set_string(json_object *object, const char *path, const char *string);
void object_set_label(json_object *object, const char *key, const char *string);
void object_set_annotation(json_object *object, const char *key, const char *string);
void object_remove(json_object *object, const char *path);

/* The caller owns the trees that these return. */
json_object *object_copy(json_object *object);
int object_parse(json_object **out, struct text json, struct error **error);
/* Takes the first of several values, and the space after it, off the front of *rest. */
int object_parse_next(json_object **out, struct text *rest, struct error **error);
int object_from_value(json_object **out, struct value value, struct error **error);

/* The short strings of the latest objects, which the next ones mostly repeat. A zeroed one is empty. Objects that share
 * strings must stay with one thread. */
struct shared_strings {
    json_object *by_hash[256];
};
void shared_strings_free(struct shared_strings *shared);

/* For what the API server sends: strict, and in a third of the memory of object_parse(). NULL unless `json` is one map.
 * `shared` may be NULL. */
json_object *object_read(struct text json, struct shared_strings *shared);

/* Saves memory among many objects of one kind: whatever in the metadata of `object` is as in that of `like` becomes a
 * reference to that. From then on the maps and lists inside their metadata may be removed, but not changed. */
void object_share_metadata(json_object *object, json_object *like);

/* Whole numbers become int64. Everything is copied into `arena`. */
struct value object_to_value(struct arena *arena, json_object *object);

/* Compact JSON, good until the object next changes or is written again. */
struct text object_to_json(json_object *object);

/* Hands the caller's reference to `arena`, and returns the object. */
json_object *object_keep(struct arena *arena, json_object *object);
