#include "release/objects/contents.h"

#include "release/objects/ownership.h"
#include "value/compare.h"

static bool has_any_event(const struct hook *hook, const struct strings *events)
{
    vector_each(event, events) {
        if (strings_contain(&hook->definition.events, *event))
            return true;
    }
    return false;
}

static int parse_hooks(struct contents *out, struct arena *arena, const struct strings *events, struct error **error)
{
    vector_each(hook, &out->revision->hooks) {
        bool needed = has_any_event(hook, events);
        size_t first = out->hooks.count;
        if (resources_parse(&out->hooks, arena, hook->definition.contents, hook->definition.path,
                            needed ? error : NULL) < 0 &&
            needed)
            return -1;
        for (size_t i = first; i < out->hooks.count; i++)
            out->hooks.items[i]->hook = hook;
    }
    return 0;
}

int contents_parse(struct contents *out, struct arena *arena, struct revision *revision, const struct strings *events,
                   struct error **error)
{
    *out = (struct contents){ revision };
    if (resources_parse(&out->resources, arena, revision->manifest, "the manifest", error) < 0)
        return -1;
    vector_each(each, &out->resources) {
        ownership_mark((*each)->object, revision);
        if (each != out->resources.items)
            object_share_metadata((*each)->object, each[-1]->object);
        (*each)->was_applied = revision_succeeded(revision) && !revision->deleted.set;
    }
    return parse_hooks(out, arena, events, error);
}

static bool seems_namespaced(json_object *object, const struct definitions *definitions)
{
    static const char *const cluster_wide[] = {
        "APIService",
        "CSIDriver",
        "ClusterRole",
        "ClusterRoleBinding",
        "CustomResourceDefinition",
        "FlowSchema",
        "IngressClass",
        "MutatingWebhookConfiguration",
        "Namespace",
        "Node",
        "PersistentVolume",
        "PriorityClass",
        "PriorityLevelConfiguration",
        "RuntimeClass",
        "StorageClass",
        "ValidatingAdmissionPolicy",
        "ValidatingAdmissionPolicyBinding",
        "ValidatingWebhookConfiguration",
    };
    const struct kube_type *type =
        definitions_find(definitions, object_get_string(object, "apiVersion", ""), object_kind(object));
    for (size_t i = 0; !type && i < ARRAY_LENGTH(cluster_wide); i++) {
        if (string_equal(object_kind(object), cluster_wide[i]))
            return false;
    }
    return !type || type->namespaced;
}

void contents_assume_addresses(struct contents *contents, struct arena *arena)
{
    const struct resources *lists[] = { &contents->resources, &contents->hooks };
    struct definitions definitions = { 0 };
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++)
        definitions_add(&definitions, arena, lists[i]);
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        vector_each(each, lists[i]) {
            const char *written = object_namespace((*each)->object);
            if (seems_namespaced((*each)->object, &definitions))
                (*each)->ref.namespace = *written ? written : contents->revision->namespace;
            resource_set_name(*each, arena, object_name((*each)->object));
        }
    }
}

void contents_read_hooks(struct contents *out, struct arena *arena, struct cluster *cluster, struct revision *revision)
{
    *out = (struct contents){ revision };
    parse_hooks(out, arena, &(struct strings){ 0 }, NULL);
    if (resources_map(&out->hooks, arena, cluster, NULL, MAP_LENIENT, NULL) < 0)
        out->hooks.count = 0;
}

int contents_read_target(struct contents *out, struct arena *arena, struct cluster *cluster, struct revision *revision,
                         struct definitions *definitions, const struct strings *events, struct error **error)
{
    if (contents_parse(out, arena, revision, events, error) < 0)
        return -1;
    vector_each(each, &out->resources) {
        if (!*object_name((*each)->object))
            return error_set(error,
                             "%s: %s has only a generateName, so it could never be upgraded or removed; give it a "
                             "name, or make it a hook",
                             (*each)->path, resource_label(*each).text);
    }
    definitions_add(definitions, arena, &out->resources);
    definitions_add(definitions, arena, &out->hooks);
    if (resources_map(&out->resources, arena, cluster, definitions, MAP_STRICT, error) < 0)
        return -1;
    return resources_map(&out->hooks, arena, cluster, definitions, MAP_LENIENT, error);
}

int contents_read_stored(struct contents *out, struct arena *arena, struct cluster *cluster, struct revision *revision,
                         const struct strings *events, struct error **error)
{
    if (contents_parse(out, arena, revision, events, error) < 0 ||
        resources_map(&out->resources, arena, cluster, NULL, MAP_STORED, error) < 0 ||
        resources_map(&out->hooks, arena, cluster, NULL, MAP_LENIENT, error) < 0)
        return error_wrap(error, "revision %d", revision->number);

    size_t kept = 0;
    vector_each(each, &out->resources) {
        if ((*each)->ref.type && *(*each)->ref.name)
            out->resources.items[kept++] = *each;
    }
    out->resources.count = kept;
    return 0;
}

void contents_index(struct table *index, struct arena *arena, const struct resources *resources)
{
    vector_each(each, resources)
        table_set(arena, index, text_of((*each)->key), *each);
}

static void warn_if_overwritten(const struct resource *first, const struct resource *last,
                                const struct warnings *warnings)
{
    if (!compare_equal(first->object, last->object))
        warnings_add(warnings, "%s is rendered twice, with different contents: %s wins over %s",
                     resource_label(last).text, last->path, first->path);
}

/* Two tasks both run, and hooks of different events or weights may be meant to follow each other. */
static void warn_of_repeated_hooks(const struct resources *hooks, const struct warnings *warnings)
{
    cleanup_arena struct arena *scratch = arena_new();
    struct table by_key = { 0 };
    contents_index(&by_key, scratch, hooks);
    vector_each(each, hooks) {
        const struct resource *last = table_get(&by_key, text_of((*each)->key));
        const struct manifest_hook *definition = &last->hook->definition;
        if (last != *each && *last->ref.name && !resource_is_task(last) &&
            (*each)->hook->definition.weight == definition->weight && has_any_event((*each)->hook, &definition->events))
            warn_if_overwritten(*each, last, warnings);
    }
}

void contents_drop_repeats(struct contents *contents, const struct warnings *warnings)
{
    cleanup_arena struct arena *scratch = arena_new();
    struct table by_key = { 0 };
    contents_index(&by_key, scratch, &contents->resources);
    size_t kept = 0;
    vector_each(each, &contents->resources) {
        const struct resource *last = table_get(&by_key, text_of((*each)->key));
        if (last == *each)
            contents->resources.items[kept++] = *each;
        else
            warn_if_overwritten(*each, last, warnings);
    }
    contents->resources.count = kept;
    warn_of_repeated_hooks(&contents->hooks, warnings);
}

void contents_share(struct contents *contents, const struct contents *other)
{
    cleanup_arena struct arena *scratch = arena_new();
    struct table by_key = { 0 };
    contents_index(&by_key, scratch, &other->resources);
    vector_each(each, &contents->resources) {
        const struct resource *twin = table_get(&by_key, text_of((*each)->key));
        if (twin && json_object_equal(twin->object, (*each)->object)) {
            json_object_put((*each)->object);
            (*each)->object = json_object_get(twin->object);
        }
    }
}

struct resources contents_obsolete(struct arena *arena, const struct contents_list *earlier,
                                   const struct contents *target)
{
    struct table seen = { 0 };
    contents_index(&seen, arena, &target->resources);
    contents_index(&seen, arena, &target->hooks);

    struct resources obsolete = { 0 };
    vector_each(contents, earlier) {
        vector_each(each, &contents->resources) {
            /* Helm prunes all that the first revision lists, and so do we, unless its run is known to have adopted. */
            bool may_be_adopted = contents != earlier->items || contents->revision->run.adopted;
            if (may_be_adopted && !(*each)->was_applied)
                (*each)->claimant = contents->revision;
            struct resource *known = table_get(&seen, text_of((*each)->key));
            if (known) {
                known->was_applied |= (*each)->was_applied;
                known->claimant = known->claimant ? (*each)->claimant : NULL; /* the oldest knows best */
                continue;
            }
            table_set(arena, &seen, text_of((*each)->key), *each);
            vector_push(arena, &obsolete, *each);
        }
    }
    return obsolete;
}
