#include "release/objects/needs.h"

#include "chart/annotations.h"
#include "release/objects/hook.h"
#include "release/objects/references.h"

#define SUBCHART_FOLDER "/charts/"
/* Planning follows a chain by recursion too, so this bounds its stack. */
#define LONGEST_CHAIN 10000
#define MOST_LINKS_SHOWN 30

struct resolver {
    struct arena *arena;
    struct contents *contents;
    const char *subcharts;
    struct table by_name; /* struct resources, the ordinary ones first */
    struct table needs;   /* by id */
};

static void list_subcharts(struct strings *out, struct arena *arena, const struct chart *chart, const char *parent)
{
    struct value dependencies = map_get(chart->metadata, "dependencies");
    struct strings declared = { 0 };
    for (size_t i = 0; dependencies.kind == VALUE_LIST && i < dependencies.list->count; i++) {
        const char *name = arena_string(arena, value_text(value_at(dependencies.list->items[i], "name")));
        struct text alias = value_text(value_at(dependencies.list->items[i], "alias"));
        vector_push(arena, &declared, name);
        vector_push(arena, out,
                    arena_printf(arena, "%s%s%s%.*s", parent, name, alias.length ? "=" : "", TEXT_ARG(alias)));
    }
    vector_each(subchart, &chart->subcharts) {
        if (!strings_contain(&declared, (*subchart)->name))
            vector_push(arena, out, arena_printf(arena, "%s%s", parent, (*subchart)->name));
        list_subcharts(out, arena, *subchart, arena_printf(arena, "%s/", (*subchart)->name));
    }
}

const char *needs_list_subcharts(struct arena *arena, const struct chart *chart)
{
    struct strings names = { 0 };
    list_subcharts(&names, arena, chart, "");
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

/* The subcharts that an entry may mean. */
struct candidates {
    struct strings folders; /* as they are in paths: by name, and by each alias */
    bool is_known, is_at_top;
};

static struct candidates find_candidates(const struct resolver *resolver, struct text wanted)
{
    struct arena *arena = resolver->arena;
    struct candidates found = { .is_known = !resolver->subcharts };
    vector_push(arena, &found.folders, arena_printf(arena, SUBCHART_FOLDER "%.*s/", TEXT_ARG(wanted)));
    for (struct text rest = text_of(resolver->subcharts), alias, name; text_split(&alias, &rest, ',');) {
        text_split(&name, &alias, '=');
        size_t slash = text_find(name, TEXT("/"));
        name = slash == TEXT_NOT_FOUND ? name : text_from(name, slash + 1);
        if (!text_equal(name, wanted) && !text_equal(alias, wanted))
            continue;
        found.is_known = true;
        found.is_at_top |= slash == TEXT_NOT_FOUND;
        if (alias.length)
            vector_push(arena, &found.folders, arena_printf(arena, SUBCHART_FOLDER "%.*s/", TEXT_ARG(alias)));
    }
    return found;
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

/* Two subcharts may each have a database of their own, so the search goes outward from the needer's chart. It
 * goes inward last, unless the top chart has one of that name, which is then disabled. */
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

    struct candidates candidates = find_candidates(resolver, name);
    need->label = arena_printf(resolver->arena, "chart:%.*s", TEXT_ARG(name));
    for (; chart.length && need->members.count == 0; chart = parent_of(chart))
        add_members(need, resolver, chart, &candidates.folders);
    if (need->members.count == 0 && !candidates.is_at_top)
        add_members(need, resolver, TEXT(""), &candidates.folders);
    if (candidates.is_known || need->members.count)
        return 0;
    error_set(error, "the chart has no such subchart");
    return resolver->subcharts && *resolver->subcharts ? error_add(error, "; it has %s", resolver->subcharts) : -1;
}

/* Objects */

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

static bool is_named(const struct resource *resource, const struct need_entry *entry, struct text namespace)
{
    return text_equal_ignoring_case(entry->kind, text_of(object_kind(resource->object))) &&
           (!entry->group.length || text_equal(entry->group, object_group(resource->object))) &&
           (!resource->ref.namespace || text_is(namespace, resource->ref.namespace));
}

/* Without a group, a kind of Kubernetes's own comes before a custom one of the same name. */
static struct resource *find_in(const struct resolver *resolver, const struct need_entry *entry, struct text namespace)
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

const struct resource *needs_nearest(const struct contents *contents, const struct resource *needer, const char *label)
{
    const struct resources *lists[] = { &contents->resources, &contents->hooks };
    const struct resource *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        vector_each(each, lists[i]) {
            size_t distance = text_distance(text_of(label), text_of(resource_label(*each).text));
            if (distance < least && *each != needer) {
                least = distance;
                nearest = *each;
            }
        }
    }
    return nearest;
}

static const struct need *need_outside(struct resolver *resolver, const struct resource *needer,
                                       const struct need_entry *entry, const char *namespace)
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

/* The chart cannot annotate an object outside it, so that is waited for as long as the most patient needer says. */
static void lend_timeout(struct resource *outside, const struct resource *needer)
{
    if (resource_timeout(needer, 0) > resource_timeout(outside, 0))
        object_set_annotation(outside->object, TIMEOUT_ANNOTATION,
                              object_annotation(needer->object, TIMEOUT_ANNOTATION));
}

static const struct need *find_object(struct resolver *resolver, const struct resource *needer, struct need_entry entry)
{
    const char *home = resolver->contents->revision->namespace;
    struct text namespace =
        entry.namespace.length ? entry.namespace : text_of(needer->ref.namespace ? needer->ref.namespace : home);
    struct resource *resource = find_in(resolver, &entry, namespace);
    if (!resource && !entry.namespace.length)
        resource = find_in(resolver, &entry, text_of(home));
    if (!resource) {
        const struct need *need = need_outside(resolver, needer, &entry, arena_string(resolver->arena, namespace));
        lend_timeout(need->members.items[0], needer);
        return need;
    }

    struct need *need = need_called(resolver, resource->key);
    if (!need->label) {
        need->kind = resource->hook ? NEED_HOOK : NEED_RESOURCES;
        need->label = arena_strdup(resolver->arena, resource_label(resource).text);
        vector_push(resolver->arena, &need->members, resource);
    }
    return need;
}

static int read_entries(struct resolver *resolver, struct resource *needer, struct error **error)
{
    struct text rest = text_of(object_annotation(needer->object, NEEDS_ANNOTATION));
    for (struct text part; text_split(&part, &rest, ',');) {
        struct text written = text_trim(part);
        struct need_entry entry;
        const struct need *need = NULL;
        if (written.length == 0) /* as a template leaves it that lists some entries only under a condition */
            continue;
        if (annotation_read_need(&entry, written, error) < 0 ||
            (entry.subchart.length && find_subchart(&need, resolver, needer, entry.subchart, error) < 0))
            return error_wrap(error, "%s: %s: bad entry \"%.*s\" in " NEEDS_ANNOTATION, needer->path,
                              resource_label(needer).text, TEXT_ARG(written));
        vector_push(resolver->arena, &needer->needs, need ? need : find_object(resolver, needer, entry));
    }
    return 0;
}

/* Cycles */

int needs_describe_chain(const struct resources *chain, struct error **error)
{
    for (size_t i = 0; i < chain->count; i++) {
        if (i < MOST_LINKS_SHOWN || i + 2 >= chain->count)
            error_add(error, "\n  %s%s (%s)", i ? "needs " : "", resource_label(chain->items[i]).text,
                      chain->items[i]->path);
        else if (i == MOST_LINKS_SHOWN)
            error_add(error, "\n  and so on, through %zu more", chain->count - 2 - i);
    }
    return -1;
}

/* What the walk knows of an object or a need. */
struct mark {
    enum { UNSEEN, ENTERED, LEFT } state;
    size_t height; /* of the longest chain that starts there */
};

struct walk {
    struct arena *arena;
    struct roster roster;
    struct table marks; /* by address, since two hooks may have one key */
    struct resources path;
};

static struct mark *mark_of(struct walk *walk, const void *thing)
{
    struct text address = { (const char *)&thing, sizeof thing };
    struct mark *mark = table_get(&walk->marks, address);
    if (!mark) {
        mark = arena_make(walk->arena, struct mark);
        table_set(walk->arena, &walk->marks, arena_text(walk->arena, address), mark);
    }
    return mark;
}

static int refuse_cycle(const struct resources *path, struct error **error)
{
    size_t first = 0;
    while (path->items[first] != path->items[path->count - 1])
        first++;
    error_set(error, NEEDS_ANNOTATION " makes a cycle; take one of these needs out:");
    return needs_describe_chain(&(struct resources){ path->items + first, path->count - first }, error);
}

static int visit(struct walk *walk, struct resource *resource, struct error **error);

/* Raises *height to that of the highest. */
static int visit_all(size_t *height, struct walk *walk, const struct resources *resources, struct error **error)
{
    vector_each(each, resources) {
        const struct mark *mark = mark_of(walk, *each);
        if (mark->state != LEFT && visit(walk, *each, error) < 0)
            return -1;
        *height = MAX(*height, mark->height);
    }
    return 0;
}

static int visit_needs(size_t *height, struct walk *walk, const struct resource *resource, struct error **error)
{
    struct resources preconditions = { 0 };
    if (!resource->hook)
        roster_add_preconditions(&preconditions, walk->arena, &walk->roster, resource);
    vector_each(need, &resource->needs) {
        struct mark *mark = mark_of(walk, *need);
        if (mark->state != LEFT && (*need)->kind != NEED_OUTSIDE &&
            visit_all(&mark->height, walk, &(*need)->members, error) < 0)
            return -1;
        mark->state = LEFT;
        *height = MAX(*height, mark->height);
    }
    return visit_all(height, walk, &preconditions, error);
}

static int visit(struct walk *walk, struct resource *resource, struct error **error)
{
    struct mark *mark = mark_of(walk, resource);
    vector_push(walk->arena, &walk->path, resource);
    if (mark->state == ENTERED)
        return refuse_cycle(&walk->path, error);
    mark->state = ENTERED;
    if (walk->path.count <= LONGEST_CHAIN && visit_needs(&mark->height, walk, resource, error) < 0)
        return -1;
    if (walk->path.count + mark->height++ > LONGEST_CHAIN)
        return error_set(error, "%s: " NEEDS_ANNOTATION " makes a chain of more than the limit of %d objects",
                         walk->path.items[0]->path, LONGEST_CHAIN);
    mark->state = LEFT;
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
    return visit_all(&(size_t){ 0 }, &walk, needers, error);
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

struct resources needs_fleeting_jobs(struct arena *arena, const struct resource *needer)
{
    struct resources jobs = { 0 };
    vector_each(need, &needer->needs) {
        vector_each(member, &(*need)->members) {
            if ((*need)->kind == NEED_RESOURCES && hook_has_ttl((*member)->object))
                vector_push(arena, &jobs, *member);
        }
    }
    return jobs;
}
