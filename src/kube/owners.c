#include "kube/owners.h"

#include "value/compare.h"

/* managed.c describes the sets of fields. */

struct field_owners owners_of_object(struct arena *arena, json_object *live)
{
    struct field_owners owners = { 0 };
    array_each(entry, object_get(live, "metadata.managedFields")) {
        json_object *set = object_get_map(entry, "fieldsV1");
        if (!compare_is_empty(set) && !string_equal(object_get_string(entry, "subresource", ""), "status"))
            vector_push(arena, &owners, (struct field_owner){ entry, set });
    }
    return owners;
}

bool owner_has_field(const struct field_owner *owner)
{
    return compare_is_empty(owner->set) || object_member(owner->set, ".");
}

struct field_owners owners_of_member(struct arena *arena, const struct field_owners *map, const char *key)
{
    struct field_owners owners = { 0 };
    const char *name = arena_printf(arena, "f:%s", key);
    vector_each(owner, map) {
        json_object *set = object_member(owner->set, name);
        if (object_is_map(set) || compare_is_empty(owner->set))
            vector_push(arena, &owners, (struct field_owner){ owner->entry, set });
    }
    return owners;
}

/* The only key that a manifest may leave to its default is a port's protocol. */
static bool keys_agree(json_object *a, json_object *b, const char *key)
{
    if (string_equal(key, "protocol"))
        return string_equal(object_get_string(a, key, "TCP"), object_get_string(b, key, "TCP"));
    return compare_alike(object_member(a, key), object_member(b, key));
}

bool items_share_keys(json_object *a, json_object *b, const struct strings *keys)
{
    vector_each(key, keys) {
        if (!keys_agree(a, b, *key))
            return false;
    }
    return true;
}

/* What follows "k:" or "v:", which the caller owns; NULL for any other name. */
static json_object *identity_in(const char *name)
{
    json_object *identity = NULL;
    if ((name[0] == 'k' || name[0] == 'v') && name[1] == ':')
        object_parse(&identity, text_of(name + 2), NULL);
    return identity;
}

static bool names_item(const char *name, json_object *item)
{
    cleanup_object json_object *identity = identity_in(name);
    if (!object_is_map(identity))
        return identity && compare_equal(identity, item);
    json_object_object_foreach(identity, key, value) {
        (void)value;
        if (!keys_agree(identity, item, key))
            return false;
    }
    return true;
}

struct field_owners owners_of_item(struct arena *arena, const struct field_owners *list, json_object *item)
{
    struct field_owners owners = { 0 };
    vector_each(owner, list) {
        if (compare_is_empty(owner->set)) {
            vector_push(arena, &owners, (struct field_owner){ owner->entry });
            continue;
        }
        json_object_object_foreach(owner->set, name, set) {
            if (object_is_map(set) && names_item(name, item))
                vector_push(arena, &owners, (struct field_owner){ owner->entry, set });
        }
    }
    return owners;
}

enum list_form owners_list_form(struct strings *keys, struct arena *arena, const struct field_owners *list)
{
    vector_each(owner, list) {
        if (!owner->set)
            continue;
        json_object_object_foreach(owner->set, name, set) {
            (void)set;
            cleanup_object json_object *identity = identity_in(name);
            if (!identity)
                continue;
            if (name[0] == 'v' || !object_is_map(identity))
                return LIST_SET;
            json_object_object_foreach(identity, key, value) {
                (void)value;
                vector_push(arena, keys, arena_strdup(arena, key));
            }
            return LIST_KEYED;
        }
    }
    return list->count ? LIST_ATOMIC : LIST_UNKNOWN;
}
