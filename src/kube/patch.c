#include "kube/patch.h"

#include "base/memory.h"
#include "kube/sides.h"
#include "value/compare.h"
#include "value/quantity.h"

static bool has_member(json_object *map, const char *key)
{
    return object_is_map(map) && json_object_object_get_ex(map, key, NULL);
}

/* Takes over `value`, and drops it if it is empty. */
static void add_unless_empty(json_object *patch, const char *directive, const char *key, json_object *value)
{
    cleanup_free char *name = xprintf("%s%s", directive, key);
    if (compare_is_empty(value))
        json_object_put(value);
    else
        json_object_object_add(patch, name, value);
}

static void remove_dropped_members(json_object *patch, struct sides map)
{
    if (!object_is_map(map.previous))
        return;
    json_object_object_foreach(map.previous, key, value) {
        (void)value;
        if (!has_member(map.desired, key) && object_member(map.live, key))
            json_object_object_add(patch, key, NULL);
    }
}

/* The server does not store what is empty, so its absence is no difference. A map still is one: `emptyDir: {}`. */
static bool differs(struct sides field)
{
    if (!field.live)
        return object_is_map(field.desired) || !compare_is_empty(field.desired);
    return !compare_equal(field.live, field.desired);
}

static json_object *merge_maps(struct sides map)
{
    json_object *patch = json_object_new_object();
    json_object_object_foreach(map.desired, key, value) {
        struct sides field = sides_member(map, key);
        if (object_is_map(value) && object_is_map(field.live))
            add_unless_empty(patch, "", key, merge_maps(field));
        else if (!compare_equal(field.live, value))
            json_object_object_add(patch, key, json_object_get(value));
    }
    remove_dropped_members(patch, map);
    return patch;
}

json_object *patch_merge(json_object *previous, json_object *desired, json_object *live)
{
    cleanup_object json_object *patch = merge_maps((struct sides){ previous, desired, live });
    return compare_is_empty(patch) ? NULL : steal_pointer(&patch);
}

static int diff_maps(json_object *patch, struct sides map, const struct kube_schema *schema, struct error **error);

/* What tells an item of a merged list from the others: the value of its merge key, or else the item itself. */
static json_object *identity_of(json_object *item, const char *merge_key)
{
    return merge_key ? object_member(item, merge_key) : item;
}

static json_object *item_with_identity(json_object *identity, const char *merge_key)
{
    if (!merge_key)
        return json_object_get(identity);
    json_object *item = json_object_new_object();
    json_object_object_add(item, merge_key, json_object_get(identity));
    return item;
}

/* How many items before `end` have this identity. */
static size_t count_items(json_object *list, size_t end, json_object *identity, const char *merge_key)
{
    size_t count = 0;
    for (size_t i = 0; i < MIN(end, array_length(list)); i++)
        count += compare_equal(identity_of(json_object_array_get_idx(list, i), merge_key), identity);
    return count;
}

/* The item that has this identity, after `skip` others that have. */
static json_object *find_item(json_object *list, json_object *identity, const char *merge_key, size_t skip)
{
    array_each(item, list) {
        if (compare_equal(identity_of(item, merge_key), identity) && skip-- == 0)
            return item;
    }
    return NULL;
}

static bool is_in_order(struct sides list, const char *merge_key)
{
    size_t matched = 0;
    array_each(item, list.live) {
        if (matched < array_length(list.desired) &&
            compare_equal(identity_of(item, merge_key),
                          identity_of(json_object_array_get_idx(list.desired, matched), merge_key)))
            matched++;
    }
    return matched == array_length(list.desired);
}

/* The server sorts items with one key together even in a list that it is told to replace, and to `env` the order
 * matters. But it takes a list as it comes where there was none. So an item that has such lists is changed twice:
 * first to remove them. */
static void add_clearing(json_object *changes, json_object *change, const char *merge_key)
{
    cleanup_object json_object *clearing = item_with_identity(identity_of(change, merge_key), merge_key);
    json_object_object_foreach(change, key, list) {
        size_t length = array_length(list);
        json_object *last = length ? json_object_array_get_idx(list, length - 1) : NULL;
        if (length > 1 && text_is(object_text(object_member(last, "$patch")), "replace")) {
            json_object_array_del_idx(list, length - 1, 1);
            json_object_object_add(clearing, key, NULL);
        }
    }
    if (json_object_object_length(clearing) > 1)
        json_object_array_add(changes, steal_pointer(&clearing));
}

static int add_changed_items(json_object *changes, struct sides list, const struct kube_schema *schema,
                             struct error **error)
{
    const char *merge_key = schema->merge_key;
    for (size_t i = 0; i < array_length(list.desired); i++) {
        json_object *item = json_object_array_get_idx(list.desired, i), *identity = identity_of(item, merge_key);
        if (!identity)
            return error_set(error, "item %zu has no %s", i + 1, merge_key ? merge_key : "value");

        size_t twins = count_items(list.desired, i, identity, merge_key);
        struct sides sides = { find_item(list.previous, identity, merge_key, twins), item,
                               find_item(list.live, identity, merge_key, twins) };
        if (!sides.live) {
            json_object_array_add(changes, json_object_get(item));
        } else if (merge_key) {
            cleanup_object json_object *change = item_with_identity(identity, merge_key);
            if (diff_maps(change, sides, schema, error) < 0)
                return error_wrap(error, "%s", json_object_get_string(identity));
            add_clearing(changes, change, merge_key);
            if (json_object_object_length(change) > 1)
                json_object_array_add(changes, steal_pointer(&change));
        }
    }
    return 0;
}

static void add_dropped_items(json_object *drops, struct sides list, const char *merge_key)
{
    for (size_t i = 0; i < array_length(list.previous); i++) {
        json_object *identity = identity_of(json_object_array_get_idx(list.previous, i), merge_key);
        size_t twins = merge_key ? count_items(list.previous, i, identity, merge_key) : 0;
        if (!identity || find_item(list.desired, identity, merge_key, twins) ||
            !find_item(list.live, identity, merge_key, twins))
            continue;
        json_object *drop = item_with_identity(identity, merge_key);
        if (merge_key)
            json_object_object_add(drop, "$patch", json_object_new_string("delete"));
        json_object_array_add(drops, drop);
    }
}

static bool has_twins(json_object *list, const char *merge_key)
{
    array_each(item, list) {
        if (find_item(list, identity_of(item, merge_key), merge_key, 1))
            return true;
    }
    return false;
}

/* The desired items, and after them those that others added. */
static json_object *replacement_list(struct sides list, const char *merge_key)
{
    json_object *items = object_copy(list.desired), *directive = json_object_new_object();
    array_each(item, list.live) {
        json_object *identity = identity_of(item, merge_key);
        if (!find_item(list.desired, identity, merge_key, 0) && !find_item(list.previous, identity, merge_key, 0))
            json_object_array_add(items, json_object_get(item));
    }
    json_object_object_add(directive, "$patch", json_object_new_string("replace"));
    json_object_array_add(items, directive);
    return items;
}

static int diff_merged_list(json_object *patch, const char *key, struct sides list, const struct kube_schema *schema,
                            struct error **error)
{
    const char *merge_key = schema->merge_key;
    cleanup_object json_object *changes = json_object_new_array(), *dropped_values = json_object_new_array();
    if (add_changed_items(changes, list, schema, error) < 0)
        return -1;
    add_dropped_items(merge_key ? changes : dropped_values, list, merge_key);
    if (!array_length(changes) && !array_length(dropped_values) && is_in_order(list, merge_key))
        return 0;

    /* The server cannot tell apart items with one key, such as port 53 for TCP and for UDP, and would change or delete
     * the wrong one, as it does for Helm. */
    if (merge_key && (has_twins(list.desired, merge_key) || has_twins(list.previous, merge_key))) {
        json_object_object_add(patch, key, replacement_list(list, merge_key));
        return 0;
    }
    json_object *order = json_object_new_array();
    array_each(item, list.desired) {
        json_object *identity = identity_of(item, merge_key);
        for (size_t times = MAX(1, count_items(changes, SIZE_MAX, identity, merge_key)); times > 0; times--)
            json_object_array_add(order, item_with_identity(identity, merge_key));
    }
    add_unless_empty(patch, "$setElementOrder/", key, order);
    add_unless_empty(patch, "$deleteFromPrimitiveList/", key, steal_pointer(&dropped_values));
    add_unless_empty(patch, "", key, steal_pointer(&changes));
    return 0;
}

static int diff_field(json_object *patch, const char *key, struct sides field, const struct kube_schema *schema,
                      struct error **error)
{
    if (object_is_array(field.desired) && object_is_array(field.live) && schema->merges)
        return diff_merged_list(patch, key, field, schema, error);

    if (object_is_map(field.desired) && object_is_map(field.live) && !schema->replaces) {
        cleanup_object json_object *changes = json_object_new_object();
        if (diff_maps(changes, field, schema, error) < 0)
            return -1;
        add_unless_empty(patch, "", key, steal_pointer(&changes));
    } else if (differs(field)) {
        json_object_object_add(patch, key, json_object_get(field.desired));
    }
    return 0;
}

/* Of a union, such as a volume's source, only the members that are desired may stay. */
static void add_retained_keys(json_object *patch, struct sides map, size_t changes)
{
    cleanup_object json_object *keys = json_object_new_array();
    json_object_object_foreach(map.desired, key, value) {
        if (value)
            json_object_array_add(keys, json_object_new_string(key));
    }
    json_object_object_foreach(map.live, live_key, live_value) {
        changes += live_value && !has_member(map.desired, live_key);
    }
    if (changes)
        add_unless_empty(patch, "$retainKeys", "", steal_pointer(&keys));
}

static int diff_maps(json_object *patch, struct sides map, const struct kube_schema *schema, struct error **error)
{
    int length = json_object_object_length(patch);
    json_object_object_foreach(map.desired, key, value) {
        (void)value;
        if (diff_field(patch, key, sides_member(map, key), kube_schema_field(schema, key), error) < 0)
            return error_wrap(error, "%s", key);
    }
    remove_dropped_members(patch, map);
    if (schema && schema->retains_keys)
        add_retained_keys(patch, map, (size_t)(json_object_object_length(patch) - length));
    return 0;
}

int patch_strategic(json_object **out, json_object *previous, json_object *desired, json_object *live,
                    const struct kube_schema *schema, struct error **error)
{
    cleanup_object json_object *patch = json_object_new_object();
    if (diff_maps(patch, (struct sides){ previous, desired, live }, schema, error) < 0)
        return -1;
    *out = compare_is_empty(patch) ? NULL : steal_pointer(&patch);
    return 0;
}

/* Strategies belong to lists, and to maps below the top: never to `metadata`, its labels, `data` or `spec` itself. */
static bool has_strategic_difference(struct sides field, int plain_levels)
{
    if (object_is_map(field.desired) && object_is_map(field.live) && plain_levels > 0) {
        json_object_object_foreach(field.desired, key, value) {
            (void)value;
            int levels = string_equal(key, "metadata") ? plain_levels : plain_levels - 1;
            if (has_strategic_difference(sides_member(field, key), levels))
                return true;
        }
        return false;
    }
    return field.live && (object_is_map(field.desired) || object_is_array(field.desired)) &&
           !compare_equal(field.desired, field.live);
}

bool patch_needs_schema(json_object *desired, json_object *live)
{
    return has_strategic_difference((struct sides){ .desired = desired, .live = live }, 2);
}

void patch_drop_twins(json_object *field, const struct kube_schema *schema)
{
    if (object_is_map(field)) {
        json_object_object_foreach(field, key, member)
            patch_drop_twins(member, kube_schema_field(schema, key));
    }
    for (size_t i = array_length(field); schema && schema->merges && i-- > 0;) {
        json_object *item = json_object_array_get_idx(field, i), *identity = identity_of(item, schema->merge_key);
        if (count_items(field, SIZE_MAX, identity, schema->merge_key) >
            count_items(field, i + 1, identity, schema->merge_key))
            json_object_array_del_idx(field, i, 1);
        else
            patch_drop_twins(item, schema);
    }
}

static json_object *unite(struct sides field, const struct kube_schema *schema);

/* In these three, `desired` is the version that may not have been written. */
static json_object *unite_members(struct sides map, const struct kube_schema *schema)
{
    json_object *united = json_object_new_object();
    if (map.previous) {
        json_object_object_foreach(map.previous, key, value)
            json_object_object_add(united, key, json_object_get(value));
    }
    json_object_object_foreach(map.desired, key, value) {
        json_object *member = value ? unite(sides_member(map, key), kube_schema_field(schema, key)) : NULL;
        if (member)
            json_object_object_add(united, key, member);
    }
    /* A map of which nothing was written is the server's, or somebody else's. */
    if (!map.previous && compare_is_empty(united) && !compare_is_empty(map.desired))
        json_object_put(steal_pointer(&united));
    return united;
}

static json_object *unite_items(struct sides list, const struct kube_schema *schema)
{
    const char *merge_key = schema->merge_key;
    json_object *united = object_copy(list.previous);
    for (size_t i = 0; i < array_length(list.desired); i++) {
        json_object *item = json_object_array_get_idx(list.desired, i), *identity = identity_of(item, merge_key);
        size_t twins = count_items(list.desired, i, identity, merge_key), index = 0;
        struct sides sides = { find_item(united, identity, merge_key, twins), item,
                               find_item(list.live, identity, merge_key, twins) };
        while (index < array_length(united) && json_object_array_get_idx(united, index) != sides.previous)
            index++;
        if (identity && sides.live)
            json_object_array_put_idx(united, index, unite(sides, schema));
    }
    return united;
}

static json_object *unite(struct sides field, const struct kube_schema *schema)
{
    if (object_is_map(field.desired) && (!field.previous || object_is_map(field.previous)))
        return unite_members(field, schema);
    if (object_is_array(field.desired) && object_is_array(field.previous) && schema && schema->merges)
        return unite_items(field, schema);
    /* What is not live cannot be removed by mistake, and a Secret's stringData never is. */
    bool may_be_written = !field.live || object_is_array(field.desired) || quantity_alike(field.desired, field.live);
    return json_object_get(field.previous ? field.previous : may_be_written ? field.desired : NULL);
}

json_object *patch_unite(json_object *previous, json_object *other, json_object *live, const struct kube_schema *schema)
{
    if (!other || compare_equal(previous, other))
        return json_object_get(previous);
    return unite((struct sides){ previous, other, live }, schema);
}

json_object *patch_overlay(json_object *previous, json_object *other, json_object *live)
{
    if (compare_equal(previous, other))
        return json_object_get(previous);
    if (!object_is_map(previous) || !object_is_map(other) || !object_is_map(live))
        return json_object_get(live);

    json_object *overlaid = json_object_new_object(), *versions[] = { previous, other };
    for (size_t i = 0; i < ARRAY_LENGTH(versions); i++) {
        json_object_object_foreach(versions[i], key, value) {
            (void)value;
            if (!has_member(overlaid, key))
                json_object_object_add(
                    overlaid, key,
                    patch_overlay(object_member(previous, key), object_member(other, key), object_member(live, key)));
        }
    }
    return overlaid;
}
