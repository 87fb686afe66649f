#include "release/objects/drift.h"

#include "kube/defaults.h"
#include "kube/owners.h"
#include "kube/sides.h"
#include "kube/string_data.h"
#include "value/compare.h"
#include "value/quantity.h"

struct search {
    struct arena *arena;
    const struct drift_input *input;
    struct drift_fields found;
};

struct place {
    const char *path, *key; /* an item has the key of its list */
    struct sides sides;     /* `previous` is the later revision's */
    struct field_owners owners;
    const struct kube_schema *schema;
    bool is_secret;
};

const char *drift_change_name(enum drift_change change)
{
    static const char *const names[] = { "changed", "added", "removed" };
    return names[change];
}

static const char *manager_of(const struct field_owner *owner)
{
    return object_get_string(owner->entry, "manager", "");
}

static const char *time_of(const struct field_owner *owner)
{
    return object_get_string(owner->entry, "time", "");
}

static bool is_helm(const struct field_owner *owner)
{
    return string_equal(manager_of(owner), "helm");
}

/* Nothing but its name tells a program from a person. */
static bool is_controller(const struct field_owner *owner)
{
    static const char *const parts[] = { "controller", "operator", "injector", "scheduler", "provisioner", "certgen" };
    static const char *const endings[] = { "manager", "-server", "apiserver", "-agent" };
    static const char *const names[] = { "before-first-apply", "k3s", "keda", "kubelet", "pilot-discovery" };
    const char *manager = manager_of(owner);
    bool found = false;
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++)
        found |= strstr(manager, parts[i]) != NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(endings); i++)
        found |= text_has_suffix(text_of(manager), text_of(endings[i]));
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        found |= string_equal(manager, names[i]);
    return found;
}

static bool is_stranger(const struct field_owner *owner)
{
    return !is_helm(owner);
}

static bool is_person(const struct field_owner *owner)
{
    return !is_helm(owner) && !is_controller(owner);
}

/* The one of this sort that wrote last, or NULL. */
static const struct field_owner *latest(const struct place *place, bool (*is_of_sort)(const struct field_owner *))
{
    const struct field_owner *found = NULL;
    vector_each(owner, &place->owners) {
        if (is_of_sort(owner) && (!found || strcmp(time_of(owner), time_of(found)) >= 0))
            found = owner;
    }
    return found;
}

static bool is_autoscalers(const struct search *search, const struct place *place, const struct field_owner *owner)
{
    return string_equal(place->path, "spec.replicas") &&
           (search->input->autoscaled || (owner && is_controller(owner) &&
                                          string_equal(object_get_string(owner->entry, "subresource", ""), "scale")));
}

static void report(struct search *search, const struct place *place, enum drift_change change,
                   const struct field_owner *owner)
{
    if ((owner && strings_contain(search->input->ignored, manager_of(owner))) || is_autoscalers(search, place, owner))
        return;
    vector_push(search->arena, &search->found,
                (struct drift_field){ change, place->path, place->sides.desired, place->sides.live,
                                      owner ? manager_of(owner) : NULL,
                                      owner && *time_of(owner) ? time_of(owner) : NULL, place->is_secret });
}

/* Whether Helm's managers wrote the field since: for a revision that failed, or for another release. */
static bool was_rewritten(const struct search *search, const struct place *place)
{
    return text_has_prefix(text_of(place->key), TEXT("meta.helm.sh/")) ||
           (search->input->later && !compare_equal(place->sides.previous, place->sides.desired));
}

static void judge_change(struct search *search, const struct place *place)
{
    const struct field_owner *stranger = latest(place, is_stranger), *helm = latest(place, is_helm);
    if (helm && was_rewritten(search, place) && !stranger)
        report(search, place, DRIFT_CHANGED, helm);
    else if (stranger ? !compare_is_blank(place->sides.desired) || is_person(stranger)
                      : !helm && !compare_is_blank(place->sides.desired))
        report(search, place, DRIFT_CHANGED, stranger);
}

static void judge_addition(struct search *search, const struct place *place)
{
    const struct field_owner *person = latest(place, is_person), *helm = latest(place, is_helm);
    if (person && (place->is_secret || !default_is_known(place->key, place->sides.live)))
        report(search, place, DRIFT_ADDED, person);
    else if (helm && place->sides.previous)
        report(search, place, DRIFT_ADDED, helm);
}

static bool has_substance(json_object *field)
{
    if (!object_is_map(field))
        return !compare_is_blank(field);
    json_object_object_foreach(field, key, member) {
        (void)key;
        if (has_substance(member))
            return true;
    }
    return false;
}

/* Whoever removes a field takes it from its owners. So one that Helm still owns was never stored. */
static void judge_removal(struct search *search, const struct place *place)
{
    const struct field_owner *helm = latest(place, is_helm);
    if (has_substance(place->sides.desired) && !(helm && helm->set))
        report(search, place, DRIFT_REMOVED, NULL);
}

static void compare(struct search *search, const struct place *place);

static bool is_noise(const struct place *map, const char *key)
{
    static const char *const annotations[] = { "kubectl.kubernetes.io/last-applied-configuration",
                                               "kubectl.kubernetes.io/restartedAt" };
    json_object *desired = object_member(map->sides.desired, key);
    if (!*map->path)
        return string_equal(key, "apiVersion") || string_equal(key, "kind") || string_equal(key, "status") ||
               (string_equal(key, "rules") && object_get_map(map->sides.desired, "aggregationRule"));
    if (string_equal(map->path, "metadata"))
        return !string_equal(key, "labels") && !string_equal(key, "annotations") &&
               !(desired && string_equal(key, "finalizers"));
    if (string_equal(key, "caBundle"))
        return compare_is_blank(desired) || text_is(object_text(desired), "Cg==");
    return !desired && (string_equal(key, annotations[0]) || string_equal(key, annotations[1]));
}

static bool is_unknown(const struct place *map, const char *key)
{
    const struct table *fields = map->schema ? map->schema->fields : NULL;
    return fields && fields->count && !table_get(fields, text_of(key));
}

static const char *path_of_member(struct arena *arena, const char *path, const char *key)
{
    if (!*key || key[strspn(key, ASCII_LETTERS ASCII_DIGITS "-_")])
        return arena_printf(arena, "%s[\"%s\"]", path, key);
    return arena_printf(arena, "%s%s%s", path, *path ? "." : "", key);
}

/* An apply owns the keys that it sent in stringData, but that is no proof that they are still in data. */
static void add_string_data_owners(struct arena *arena, struct place *value, const struct field_owners *secret)
{
    struct field_owners strings = owners_of_member(arena, secret, "stringData");
    struct field_owners owners = owners_of_member(arena, &strings, value->key);
    vector_each(owner, &owners)
        vector_push(arena, &value->owners, (struct field_owner){ owner->entry });
}

static void compare_member(struct search *search, const struct place *map, const char *key)
{
    struct arena *arena = search->arena;
    struct place member = {
        .path = path_of_member(arena, map->path, key),
        .key = key,
        .sides = sides_member(map->sides, key),
        .owners = owners_of_member(arena, &map->owners, key),
        .schema = kube_schema_field(map->schema, key),
        .is_secret = map->is_secret || (!*map->path && object_is(map->sides.desired, "", "Secret") &&
                                        (string_equal(key, "data") || string_equal(key, "stringData"))),
    };
    if (map->is_secret) {
        struct field_owners secret = owners_of_object(arena, search->input->live);
        add_string_data_owners(arena, &member, &secret);
    }
    if (!is_noise(map, key) && !is_unknown(map, key))
        compare(search, &member);
}

static void compare_members(struct search *search, const struct place *map)
{
    if (object_is_map(map->sides.desired)) {
        json_object_object_foreach(map->sides.desired, key, value) {
            if (value)
                compare_member(search, map, key);
        }
    }
    if (object_is_map(map->sides.live)) {
        json_object_object_foreach(map->sides.live, key, value) {
            if (value && !object_member(map->sides.desired, key))
                compare_member(search, map, key);
        }
    }
}

/* Without keys, an item is its own identity. */
static bool is_same_item(json_object *a, json_object *b, const struct strings *keys)
{
    return keys->count ? items_share_keys(a, b, keys) : compare_equal(a, b);
}

/* The item of `list` that answers to the one at `index` of `own`: of two with one key, the second to the second. */
static json_object *counterpart(json_object *list, json_object *own, size_t index, const struct strings *keys)
{
    json_object *item = json_object_array_get_idx(own, index);
    size_t twins = 0;
    for (size_t i = 0; i < index; i++)
        twins += is_same_item(json_object_array_get_idx(own, i), item, keys);
    array_each(other, list) {
        if (is_same_item(other, item, keys) && twins-- == 0)
            return other;
    }
    return NULL;
}

static const char *path_of_item(struct arena *arena, const char *path, json_object *item, const struct strings *keys)
{
    struct strings parts = { 0 };
    vector_each(key, keys) {
        if (object_member(item, *key))
            vector_push(arena, &parts,
                        arena_printf(arena, "%s=%s", *key, json_object_get_string(object_member(item, *key))));
    }
    return keys->count ? arena_printf(arena, "%s[%s]", path, strings_join(arena, &parts, ",")) : path;
}

static void compare_item(struct search *search, const struct place *list, json_object *own, size_t index,
                         const struct strings *keys)
{
    struct place item = *list;
    json_object *value = json_object_array_get_idx(own, index);
    item.path = path_of_item(search->arena, list->path, value, keys);
    item.owners = owners_of_item(search->arena, &list->owners, value);
    item.sides = (struct sides){ counterpart(list->sides.previous, own, index, keys),
                                 counterpart(list->sides.desired, own, index, keys),
                                 counterpart(list->sides.live, own, index, keys) };
    const struct field_owner *person = latest(&item, is_person);
    if (item.sides.desired && own != list->sides.desired)
        return;
    if (item.sides.desired && !item.sides.live)
        judge_removal(search, &item);
    else if (!item.sides.desired && (item.sides.previous || (person && owner_has_field(person))))
        judge_addition(search, &item);
    else
        compare(search, &item);
}

static json_object *item_at(json_object *list, size_t index)
{
    return index < array_length(list) ? json_object_array_get_idx(list, index) : NULL;
}

static void compare_atomic_list(struct search *search, const struct place *list)
{
    struct sides sides = list->sides;
    if (latest(list, is_helm) && !latest(list, is_stranger) && !was_rewritten(search, list))
        return;
    if (!sides.desired) {
        judge_addition(search, list);
    } else if (array_length(sides.desired) != array_length(sides.live)) {
        judge_change(search, list);
    } else {
        for (size_t i = 0; i < array_length(sides.desired); i++) {
            struct place item = *list;
            item.path = arena_printf(search->arena, "%s[%zu]", list->path, i);
            item.sides =
                (struct sides){ item_at(sides.previous, i), item_at(sides.desired, i), item_at(sides.live, i) };
            item.owners = owners_of_item(search->arena, &list->owners, item.sides.live);
            compare(search, &item);
        }
    }
}

static void compare_items(struct search *search, const struct place *list)
{
    struct strings keys = { 0 };
    enum list_form form = owners_list_form(&keys, search->arena, &list->owners);
    if (form == LIST_UNKNOWN && object_member(item_at(list->sides.live, 0), "name")) {
        vector_push(search->arena, &keys, "name");
    } else if (form == LIST_UNKNOWN || form == LIST_ATOMIC) {
        compare_atomic_list(search, list);
        return;
    }
    for (size_t i = 0; i < array_length(list->sides.desired); i++)
        compare_item(search, list, list->sides.desired, i, &keys);
    for (size_t i = 0; i < array_length(list->sides.live); i++)
        compare_item(search, list, list->sides.live, i, &keys);
}

/* Only there does the server rewrite a number, and elsewhere "1.0" is not "1". */
static bool holds_quantity(const struct place *place)
{
    static const char *const marks[] = {
        "resources.", "spec.hard", "spec.limits", "capacity.", "sizeLimit", "divisor"
    };
    for (size_t i = 0; i < ARRAY_LENGTH(marks); i++) {
        if (strstr(place->path, marks[i]))
            return true;
    }
    return false;
}

static void compare(struct search *search, const struct place *place)
{
    json_object *desired = place->sides.desired, *live = place->sides.live;
    if (compare_equal(desired, live) || (holds_quantity(place) && quantity_alike(desired, live)))
        return;
    if ((object_is_map(live) || !live) && (object_is_map(desired) || !desired))
        compare_members(search, place);
    else if (!live)
        judge_removal(search, place);
    else if (object_is_array(live) && (object_is_array(desired) || !desired))
        compare_items(search, place);
    else if (!desired)
        judge_addition(search, place);
    else
        judge_change(search, place);
}

static json_object *as_stored(struct arena *arena, json_object *manifest)
{
    if (!object_get(manifest, "stringData"))
        return manifest;
    json_object *copy = object_keep(arena, object_copy(manifest));
    string_data_fold(copy);
    return copy;
}

struct drift_fields drift_find(struct arena *arena, const struct drift_input *input)
{
    struct search search = { arena, input };
    struct place object = {
        .path = "",
        .sides = { as_stored(arena, input->later), as_stored(arena, input->manifest), input->live },
        .owners = owners_of_object(arena, input->live),
        .schema = input->schema,
    };
    compare_members(&search, &object);
    return search.found;
}
