#include "kube/managed.h"

#include "base/memory.h"
#include "value/compare.h"

/* A set of fields is a tree. Its keys are "f:NAME" for a member of a map, "k:{KEYS}" for an item of a keyed list and
 * "v:VALUE" for an item of a set. An empty node is owned itself; one with children is if it also has the key ".". */

static bool is_helms(json_object *entry, const char *operation)
{
    return string_equal(object_get_string(entry, "manager", ""), "helm") &&
           string_equal(object_get_string(entry, "operation", ""), operation) &&
           !*object_get_string(entry, "subresource", "");
}

static bool has_version(json_object *entry, json_object *other)
{
    return string_equal(object_get_string(entry, "apiVersion", ""), object_get_string(other, "apiVersion", ""));
}

static json_object *find_entry(json_object *entries, const char *operation)
{
    array_each(entry, entries) {
        if (is_helms(entry, operation))
            return entry;
    }
    return NULL;
}

static void add_fields(json_object *set, json_object *more)
{
    json_object_object_foreach(more, key, child) {
        json_object *present = object_member(set, key);
        if (!object_is_map(present) || !object_is_map(child)) {
            json_object_object_add(set, key, object_copy(child));
            continue;
        }
        if (compare_is_empty(present) != compare_is_empty(child))
            json_object_object_add(present, ".", json_object_new_object());
        add_fields(present, child);
    }
}

json_object *managed_migrate(json_object *live)
{
    json_object *entries = object_get(live, "metadata.managedFields");
    json_object *updater = find_entry(entries, "Update"), *applier = find_entry(entries, "Apply");
    if (!updater)
        return NULL;

    json_object *successor = applier ? applier : updater;
    json_object *merged = object_copy(successor), *migrated = json_object_new_array();
    object_set_string(merged, "operation", "Apply");
    array_each(entry, entries) {
        if (entry == successor)
            json_object_array_add(migrated, merged);
        else if (!is_helms(entry, "Update"))
            json_object_array_add(migrated, object_copy(entry));
        else if (has_version(entry, successor) && object_get_map(entry, "fieldsV1"))
            add_fields(object_make_map(merged, "fieldsV1"), object_get(entry, "fieldsV1"));
    }
    return migrated;
}

json_object *managed_applied_fields(json_object *live)
{
    return object_get_map(find_entry(object_get(live, "metadata.managedFields"), "Apply"), "fieldsV1");
}

static json_object *spec_fields(json_object *entry)
{
    return is_helms(entry, "Apply") || is_helms(entry, "Update") ? object_get_map(entry, "fieldsV1.f:spec") : NULL;
}

bool managed_owns_replicas(json_object *live)
{
    array_each(entry, object_get(live, "metadata.managedFields")) {
        if (object_member(spec_fields(entry), "f:replicas"))
            return true;
    }
    return false;
}

void managed_disown_replicas(json_object *entries)
{
    array_each(entry, entries)
        object_remove(spec_fields(entry), "f:replicas");
}

static bool is_settled(json_object *set, json_object *live, json_object *desired);

static size_t count_children(json_object *set)
{
    return (size_t)json_object_object_length(set) - (object_member(set, ".") ? 1 : 0);
}

/* `unowned` are members that no manager ever owns. */
static bool are_members_settled(json_object *set, json_object *live, json_object *desired, const char *const *unowned)
{
    cleanup_buffer struct buffer name = { 0 };
    size_t count = 0;
    json_object_object_foreach(desired, key, value) {
        const char *const *each = unowned;
        while (*each && !string_equal(*each, key))
            each++;
        if (*each)
            continue;
        name.length = 0;
        buffer_printf(&name, "f:%s", key);
        if (!is_settled(object_member(set, buffer_string(&name)), object_member(live, key), value))
            return false;
        count++;
    }
    return count == count_children(set);
}

/* Whether `item` is the one that a "k:" or "v:" key names. A manifest may leave a key such as `protocol` to default. */
static bool has_identity(json_object *item, json_object *identity, bool may_default)
{
    if (!object_is_map(identity) || !object_is_map(item))
        return compare_equal(item, identity);
    json_object_object_foreach(identity, key, value) {
        json_object *own = object_member(item, key);
        if (own ? !compare_equal(own, value) : !may_default)
            return false;
    }
    return true;
}

/* The index of the only such item, or SIZE_MAX. */
static size_t find_item(json_object *list, json_object *identity, bool may_default)
{
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < array_length(list); i++) {
        if (!has_identity(json_object_array_get_idx(list, i), identity, may_default))
            continue;
        if (found != SIZE_MAX)
            return SIZE_MAX;
        found = i;
    }
    return found;
}

/* An apply also puts items in order, so they must be in the manifest's. Those of others among them, such as an
 * injected container, stay where they are. */
static bool are_items_settled(json_object *set, json_object *live, json_object *desired)
{
    if (count_children(set) != array_length(desired))
        return false;
    cleanup_free size_t *places = xcalloc(array_length(desired) + 1, sizeof *places); /* in `live`, from 1 */
    json_object_object_foreach(set, key, child) {
        cleanup_object json_object *identity = NULL;
        if (string_equal(key, "."))
            continue;
        if (strlen(key) < 2 || object_parse(&identity, text_of(key + 2), NULL) < 0)
            return false;
        size_t place = find_item(live, identity, false), index = find_item(desired, identity, true);
        if (place == SIZE_MAX || index == SIZE_MAX ||
            !is_settled(child, json_object_array_get_idx(live, place), json_object_array_get_idx(desired, index)))
            return false;
        places[index + 1] = place + 1;
    }
    for (size_t i = 0; i < array_length(desired); i++) {
        if (places[i + 1] <= places[i])
            return false;
    }
    return true;
}

static bool is_settled(json_object *set, json_object *live, json_object *desired)
{
    static const char *const none[] = { NULL };
    if (!object_is_map(set))
        return false;
    /* A leaf may be an atomic map or list, which an apply would replace whole. */
    if (compare_is_empty(set))
        return compare_equal(live, desired) || (!live && compare_is_empty(desired));
    if (object_is_map(desired))
        return object_is_map(live) && are_members_settled(set, live, desired, none);
    return object_is_array(desired) && are_items_settled(set, live, desired);
}

bool managed_is_settled(json_object *live, json_object *desired)
{
    static const char *const identity[] = { "name", "namespace", "creationTimestamp", NULL };
    static const char *const header[] = { "apiVersion", "kind", "metadata", NULL };

    json_object *entry = find_entry(object_get(live, "metadata.managedFields"), "Apply");
    json_object *metadata = object_get_map(desired, "metadata");
    json_object *owned = object_get_map(entry, "fieldsV1"), *owned_metadata = object_get_map(owned, "f:metadata");
    if (!metadata || !owned_metadata || !has_version(entry, desired) || object_is_being_deleted(live))
        return false;

    cleanup_object json_object *owned_rest = json_object_new_object();
    json_object_object_foreach(owned, key, child) {
        if (child != owned_metadata)
            json_object_object_add(owned_rest, key, json_object_get(child));
    }
    return are_members_settled(owned_metadata, object_get(live, "metadata"), metadata, identity) &&
           are_members_settled(owned_rest, live, desired, header);
}
