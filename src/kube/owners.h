/* owners.h: who owns a field of a live object, by its managedFields. Pure. Results live in `arena`, and point into the
 * object. */
#pragma once

#include "base/vector.h"
#include "value/object.h"

/* A manager that owns a field, or something below it. */
struct field_owner {
    json_object *entry; /* of managedFields */
    json_object *set;   /* the field's node in it; NULL if it has the field as part of a whole above it */
};

struct field_owners {
    struct field_owner *items;
    size_t count, capacity;
};

/* Those of the object itself, but for its status. */
struct field_owners owners_of_object(struct arena *arena, json_object *live);

/* From those of a map or list, the ones of a member or an item. */
struct field_owners owners_of_member(struct arena *arena, const struct field_owners *map, const char *key);
struct field_owners owners_of_item(struct arena *arena, const struct field_owners *list, json_object *item);

/* Whether the owner has the field itself, and not only something below it. */
bool owner_has_field(const struct field_owner *owner);

enum list_form { LIST_UNKNOWN, LIST_ATOMIC, LIST_SET, LIST_KEYED };

/* How the server merges a list, as far as its owners show that. Adds the fields that tell a keyed list's items apart.
 */
enum list_form owners_list_form(struct strings *keys, struct arena *arena, const struct field_owners *list);

/* Whether two items agree in these keys. */
bool items_share_keys(json_object *a, json_object *b, const struct strings *keys);
