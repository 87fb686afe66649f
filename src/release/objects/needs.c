#include "release/objects/needs.h"

#include "chart/annotations.h"
#include "release/objects/references.h"

#define SYNTAX "write KIND/NAME, KIND.GROUP/NAME, NAMESPACE/KIND/NAME or chart:NAME"
#define SUBCHART_FOLDER "/charts/"

struct resolver {
    struct arena *arena;
    struct contents *contents;
    const char *subcharts;
    struct table by_name; /* struct resources, the ordinary ones first */
    struct table needs;   /* by id */
};

struct entry {
    struct text namespace, kind, group, name;
};

static void list_subcharts(struct strings *out, struct arena *arena, const struct chart *chart)
{
    struct value dependencies = map_get(chart->metadata, "dependencies");
    for (size_t i = 0; dependencies.kind == VALUE_LIST && i < dependencies.list->count; i++) {
        struct text name = value_text(value_at(dependencies.list->items[i], "name"));
        struct text alias = value_text(value_at(dependencies.list->items[i], "alias"));
        vector_push(arena, out,
                    arena_printf(arena, "%.*s%s%.*s", TEXT_ARG(name), alias.length ? "=" : "", TEXT_ARG(alias)));
    }
    vector_each(subchart, &chart->subcharts) {
        if (!strings_contain(out, (*subchart)->name))
            vector_push(arena, out, (*subchart)->name);
        list_subcharts(out, arena, *subchart);
    }
}

const char *needs_list_subcharts(struct arena *arena, const struct chart *chart)
{
    struct strings names = { 0 };
    list_subcharts(&names, arena, chart);
    return strings_join(arena, &names, ",");
}

/* The need with this id. It has no label if it is new. */
static struct need *need_called(struct resolver *resolver, const char *id)
{
    struct need *need = table_get(&resolver->needs, text_of(id));
    if (!need) {
        need = arena_make(resolver->arena, struct need);
        need->id = id;
        table_set(resolver->arena, &resolver->needs, text_of(id), need);
    }
    return need;
}

/* Subcharts */

/* The folders that a subchart called `wanted` has in paths: its name, and its aliases. False if there is none such. */
static bool find_folders(struct strings *out, const struct resolver *resolver, struct text wanted)
{
    bool known = !resolver->subcharts;
    vector_push(resolver->arena, out, arena_printf(resolver->arena, SUBCHART_FOLDER "%.*s/", TEXT_ARG(wanted)));
    for (struct text rest = text_of(resolver->subcharts), alias, name; text_split(&alias, &rest, ',');) {
        text_split(&name, &alias, '=');
        known |= text_equal(name, wanted) || text_equal(alias, wanted);
        if (text_equal(name, wanted) && alias.length)
            vector_push(resolver->arena, out, arena_printf(resolver->arena, SUBCHART_FOLDER "%.*s/", TEXT_ARG(alias)));
    }
    return known;
}

/* With an empty `parent`, those at any depth. */
static void add_members(struct need *need, const struct resolver *resolver, struct text parent,
                        const struct strings *folders)
{
    vector_each(each, &resolver->contents->resources) {
        struct text path = text_of((*each)->path);
        bool belongs = false;
        if (!text_take(&path, parent))
            continue;
        vector_each(folder, folders)
            belongs |= parent.length ? text_has_prefix(path, text_of(*folder)) : strstr(path.data, *folder) != NULL;
        if (belongs)
            vector_push(resolver->arena, &need->members, *each);
    }
}

static struct text parent_of(struct text chart)
{
    while (chart.length && !text_has_suffix(chart, TEXT(SUBCHART_FOLDER)))
        chart.length--;
    return text_slice(chart, 0, chart.length ? chart.length - strlen(SUBCHART_FOLDER) : 0);
}

/* Two subcharts may each have a database of their own, so the search goes outward from the needer's chart. */
static int find_subchart(const struct need **out, struct resolver *resolver, const struct resource *needer,
                         struct text name, struct error **error)
{
    struct text chart = text_of(needer->path);
    size_t templates = text_find(chart, TEXT("/templates/"));
    chart.length = templates == TEXT_NOT_FOUND ? 0 : templates;
    struct need *need =
        need_called(resolver, arena_printf(resolver->arena, "chart:%.*s@%.*s", TEXT_ARG(name), TEXT_ARG(chart)));
    *out = need;
    if (need->label)
        return 0;

    struct strings folders = { 0 };
    bool known = find_folders(&folders, resolver, name);
    need->label = arena_printf(resolver->arena, "chart:%.*s", TEXT_ARG(name));
    for (;; chart = parent_of(chart)) {
        add_members(need, resolver, chart, &folders);
        if (need->members.count || !chart.length)
            break;
    }
    if (name.length && (known || need->members.count))
        return 0;
    error_set(error, "the chart has no such subchart");
    return resolver->subcharts && *resolver->subcharts ? error_add(error, "; it has %s", resolver->subcharts) : -1;
}

/* Objects */

static bool parse_entry(struct entry *out, struct text text)
{
    struct text parts[4];
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++) {
        if ((unsigned char)text.data[i] <= ' ')
            return false;
    }
    while (count < ARRAY_LENGTH(parts) && text_split(&parts[count], &text, '/')) {
        if (parts[count++].length == 0)
            return false;
    }
    if (count != 2 && count != 3)
        return false;
    struct text kind = parts[count - 2];
    size_t dot = text_find(kind, TEXT("."));
    *out = (struct entry){
        .namespace = count == 3 ? parts[0] : TEXT(""),
        .kind = dot == TEXT_NOT_FOUND ? kind : text_slice(kind, 0, dot),
        .group = dot == TEXT_NOT_FOUND ? TEXT("") : text_from(kind, dot + 1),
        .name = parts[count - 1],
    };
    return out->kind.length && (dot == TEXT_NOT_FOUND || out->group.length);
}

static void index_names(struct resolver *resolver, const struct resources *resources)
{
    vector_each(each, resources) {
        struct resources *named = table_get(&resolver->by_name, text_of((*each)->ref.name));
        if (!named) {
            named = arena_make(resolver->arena, struct resources);
            table_set(resolver->arena, &resolver->by_name, text_of((*each)->ref.name), named);
        }
        vector_push(resolver->arena, named, *each);
    }
}

static bool is_named(const struct resource *resource, const struct entry *entry, struct text namespace)
{
    return text_equal_ignoring_case(entry->kind, text_of(object_kind(resource->object))) &&
           (!entry->group.length || text_equal(entry->group, object_group(resource->object))) &&
           (!resource->ref.namespace || text_is(namespace, resource->ref.namespace));
}

/* Without a group, a kind of Kubernetes's own comes before a custom one of the same name. */
static struct resource *find_in(const struct resolver *resolver, const struct entry *entry, struct text namespace)
{
    const struct resources *named = table_get(&resolver->by_name, entry->name);
    struct resource *found = NULL;
    for (size_t i = 0; named && i < named->count; i++) {
        struct resource *resource = named->items[i];
        bool is_better = !found || (group_is_built_in(object_group(resource->object)) &&
                                    !group_is_built_in(object_group(found->object)));
        if (is_better && is_named(resource, entry, namespace))
            found = resource;
    }
    return found;
}

const struct resource *needs_nearest(const struct contents *contents, const char *label)
{
    const struct resources *lists[] = { &contents->resources, &contents->hooks };
    const struct resource *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        vector_each(each, lists[i]) {
            size_t distance = text_distance(text_of(label), text_of(resource_label(*each).text));
            if (distance < least) {
                least = distance;
                nearest = *each;
            }
        }
    }
    return nearest;
}

static const struct need *need_outside(struct resolver *resolver, const struct resource *needer,
                                       const struct entry *entry, const char *namespace)
{
    struct arena *arena = resolver->arena;
    const char *kind = arena_string(arena, entry->kind), *name = arena_string(arena, entry->name);
    struct need *need = need_called(resolver, resource_key(arena, entry->group, kind, namespace, name));
    if (need->label)
        return need;

    cleanup_object json_object *object = json_object_new_object();
    object_set_string(object, "apiVersion",
                      arena_printf(arena, "%.*s%sv1", TEXT_ARG(entry->group), entry->group.length ? "/" : ""));
    object_set_string(object, "kind", kind);
    object_set_string(object, "metadata.name", name);
    struct resource *resource = resource_copy(arena, &(struct resource){ object, needer->path });
    resource->ref.namespace = namespace;
    resource_set_name(resource, arena, name);
    vector_push(arena, &resolver->contents->outside, resource);
    vector_push(arena, &need->members, resource);
    need->kind = NEED_OUTSIDE;
    need->label = arena_printf(arena, "%s/%s", kind, name);
    return need;
}

static int find_object(const struct need **out, struct resolver *resolver, const struct resource *needer,
                       struct text text, struct error **error)
{
    struct entry entry;
    if (!parse_entry(&entry, text))
        return error_set(error, SYNTAX);
    const char *home = resolver->contents->revision->namespace;
    struct text namespace =
        entry.namespace.length ? entry.namespace : text_of(needer->ref.namespace ? needer->ref.namespace : home);
    struct resource *resource = find_in(resolver, &entry, namespace);
    if (!resource && !entry.namespace.length)
        resource = find_in(resolver, &entry, text_of(home));
    if (!resource) {
        *out = need_outside(resolver, needer, &entry, arena_string(resolver->arena, namespace));
        return 0;
    }

    struct need *need = need_called(resolver, resource->key);
    if (!need->label) {
        need->kind = resource->hook ? NEED_HOOK : NEED_RESOURCES;
        need->label = arena_strdup(resolver->arena, resource_label(resource).text);
        vector_push(resolver->arena, &need->members, resource);
    }
    *out = need;
    return 0;
}

static int read_entries(struct resolver *resolver, struct resource *needer, struct error **error)
{
    struct text rest = text_of(object_annotation(needer->object, NEEDS_ANNOTATION));
    for (struct text part; text_split(&part, &rest, ',');) {
        struct text entry = text_trim(part), name = entry;
        const struct need *need;
        if (entry.length == 0) /* as a template leaves it that lists some entries only under a condition */
            continue;
        if ((text_take(&name, TEXT("chart:")) ? find_subchart(&need, resolver, needer, text_trim(name), error)
                                              : find_object(&need, resolver, needer, entry, error)) < 0)
            return error_wrap(error, "%s: %s: bad entry \"%.*s\" in " NEEDS_ANNOTATION, needer->path,
                              resource_label(needer).text, TEXT_ARG(entry));
        vector_push(resolver->arena, &needer->needs, need);
    }
    return 0;
}

/* Cycles */

int needs_describe_chain(const struct resources *chain, struct error **error)
{
    for (size_t i = 0; i < chain->count; i++)
        error_add(error, "\n  %s%s (%s)", i ? "needs " : "", resource_label(chain->items[i]).text,
                  chain->items[i]->path);
    return -1;
}

struct walk {
    struct arena *arena;
    struct roster roster;
    struct table entered[2], left[2]; /* by key: the ordinary resources, and the hooks */
    struct table cleared;             /* the needs that lead to no cycle, by id */
    struct resources path;
};

static int visit(struct walk *walk, struct resource *resource, struct error **error);

static int visit_all(struct walk *walk, const struct resources *resources, struct error **error)
{
    vector_each(each, resources) {
        if (visit(walk, *each, error) < 0)
            return -1;
    }
    return 0;
}

static int visit(struct walk *walk, struct resource *resource, struct error **error)
{
    struct text key = text_of(resource->key);
    size_t side = resource->hook != NULL;
    if (table_get(&walk->left[side], key) == resource)
        return 0;
    vector_push(walk->arena, &walk->path, resource);
    if (table_get(&walk->entered[side], key) == resource) {
        size_t first = 0;
        while (walk->path.items[first] != resource)
            first++;
        error_set(error, NEEDS_ANNOTATION " makes a cycle; take one of these needs out:");
        return needs_describe_chain(&(struct resources){ walk->path.items + first, walk->path.count - first }, error);
    }

    table_set(walk->arena, &walk->entered[side], key, resource);
    struct resources preconditions = { 0 };
    if (!resource->hook)
        roster_add_preconditions(&preconditions, walk->arena, &walk->roster, resource);
    if (visit_all(walk, &preconditions, error) < 0)
        return -1;
    vector_each(each, &resource->needs) {
        const struct need *need = *each;
        if (need->kind == NEED_OUTSIDE || table_get(&walk->cleared, text_of(need->id)))
            continue;
        if (visit_all(walk, &need->members, error) < 0)
            return -1;
        table_set(walk->arena, &walk->cleared, text_of(need->id), resource);
    }
    table_set(walk->arena, &walk->left[side], key, resource);
    walk->path.count--;
    return 0;
}

static int resolve(struct resolver *resolver, const struct resources *needers, struct error **error)
{
    index_names(resolver, &resolver->contents->resources);
    index_names(resolver, &resolver->contents->hooks);
    vector_each(each, needers) {
        if (read_entries(resolver, *each, error) < 0)
            return -1;
    }
    cleanup_arena struct arena *scratch = arena_new();
    struct walk walk = { scratch };
    roster_add(&walk.roster, scratch, &resolver->contents->resources);
    return visit_all(&walk, needers, error);
}

int needs_resolve(struct contents *contents, struct arena *arena, const char *subcharts, struct error **error)
{
    const struct resources *lists[] = { &contents->hooks, &contents->resources };
    struct resources needers = { 0 };
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        vector_each(each, lists[i]) {
            if (object_annotation((*each)->object, NEEDS_ANNOTATION))
                vector_push(arena, &needers, *each);
        }
    }
    if (needers.count == 0 || resolve(&(struct resolver){ arena, contents, subcharts }, &needers, error) == 0)
        return 0;
    needs_forget(contents);
    return -1;
}

void needs_forget(struct contents *contents)
{
    vector_each(each, &contents->resources)
        (*each)->needs.count = 0;
    vector_each(each, &contents->hooks)
        (*each)->needs.count = 0;
    contents->outside.count = 0;
}

const char *needs_entry_for(struct arena *arena, const struct resource *needer, const struct resource *resource)
{
    bool is_elsewhere = resource->ref.namespace && !string_equal(resource->ref.namespace, needer->ref.namespace);
    return arena_printf(arena, "%s%s%s", is_elsewhere ? resource->ref.namespace : "", is_elsewhere ? "/" : "",
                        resource_label(resource).text);
}
