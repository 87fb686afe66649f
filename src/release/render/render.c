#include "release/render/render.h"

/* Values */

bool render_reuses_values(const struct render_source *source)
{
    return source->reuse != REUSE_NOTHING && (source->reuse != REUSE_IF_NONE_GIVEN || source->values->count == 0);
}

/* Takes out of `defaults` what a null in `given` has taken out of the reused values, or that would show through. */
static void remove_nulled(struct map *defaults, const struct map *given, const struct map *merged)
{
    map_each(entry, given) {
        const struct value *left = merged ? map_find(merged, entry->key) : NULL;
        const struct value *usual = map_find(defaults, entry->key);
        if (entry->value.kind == VALUE_NIL && !left)
            map_remove(defaults, entry->key);
        else if (entry->value.kind == VALUE_MAP && usual && usual->kind == VALUE_MAP && usual->map && entry->value.map)
            remove_nulled(usual->map, entry->value.map, left && left->kind == VALUE_MAP ? left->map : NULL);
    }
}

/* --reuse-values freezes the defaults too: the new chart's are replaced by what the old revision saw. */
static int freeze_defaults(struct resolved_chart *resolved, struct arena *arena, const struct map *given,
                           const struct revision *base, const struct warnings *warnings, struct error **error)
{
    struct chart old = revision_stored_chart(arena, base);
    struct map *config = base->config ? base->config : map_new(arena);
    if (values_coalesce(&resolved->chart->values, arena, &old, config, warnings, error) < 0)
        return -1;
    remove_nulled(resolved->chart->values, given, resolved->values);
    return 0;
}

int render_resolve(struct resolved_chart *out, struct arena *arena, const struct render_source *source,
                   const struct revision *base, const struct warnings *warnings, struct error **error)
{
    struct value values, reused;
    bool reuses = base && base->config && render_reuses_values(source);
    if (value_copy(&values, arena, value_map(source->values), error) < 0 ||
        (reuses && value_copy(&reused, arena, value_map(base->config), error) < 0))
        return -1;
    if (reuses)
        values_fill(values.map, reused.map, warnings);
    *out = (struct resolved_chart){ chart_copy(arena, source->chart), values.map };
    if (base && source->reuse == REUSE_ALL && freeze_defaults(out, arena, source->values, base, warnings, error) < 0)
        return -1;
    return chart_resolve_dependencies(out->chart, arena, out->values, warnings, error);
}

/* The cluster */

struct viewer {
    struct arena *arena;
    const struct render_view *view;
};

/* A chart may copy what it reads of another's Secret to where it would be shown. */
static void learn_secrets(struct mask *mask, struct value found)
{
    cleanup_object json_object *object = NULL;
    if (object_from_value(&object, found, NULL) == 0)
        mask_add_secret(mask, object);
}

static void note_secret(const struct viewer *viewer, const char *namespace, const char *name)
{
    struct strings *read = viewer->view->secrets_read;
    const char *entry = arena_printf(viewer->arena, "%s/%s", namespace, name);
    if (read && !strings_contain(read, entry))
        vector_push(viewer->arena, read, entry);
}

void render_recall_secrets(struct mask *mask, struct cluster *cluster, const struct strings *secrets_read)
{
    const struct render_lookup lookup = cluster_lookup(cluster);
    vector_each(entry, secrets_read) {
        cleanup_arena struct arena *arena = arena_new();
        const char *slash = strchr(*entry, '/');
        struct value found;
        if (slash && lookup.find(&found, arena, "v1", "Secret",
                                 arena_string(arena, (struct text){ *entry, (size_t)(slash - *entry) }), slash + 1,
                                 lookup.context, NULL) == 0)
            learn_secrets(mask, found);
    }
}

/* A kind that crds/ is about to define has no objects yet, which is no error. */
static int find_foreseen(struct value *out, struct arena *arena, const char *api_version, const char *kind,
                         const char *namespace, const char *name, void *context, struct error **error)
{
    const struct viewer *viewer = context;
    const struct render_view *view = viewer->view;
    const struct render_lookup lookup = cluster_lookup(view->cluster);
    cleanup_error struct error *failure = NULL;
    if (lookup.find(out, arena, api_version, kind, namespace, name, lookup.context, &failure) == 0) {
        if (string_equal(kind, "Secret")) {
            learn_secrets(view->mask, *out);
            note_secret(viewer, namespace, name);
        }
        return 0;
    }
    if (!error_is(failure, ERROR_NOT_FOUND) ||
        (view->lookup == LOOKUP_STRICT && !definitions_find(view->definitions, api_version, kind)))
        return error_take(error, &failure);
    *out = value_map(map_new(arena));
    if (!*name)
        map_set(out->map, TEXT("items"), value_list(list_new(arena, 0)));
    return 0;
}

static int describe_cluster(struct render_capabilities *capabilities, struct arena *arena,
                            const struct render_view *view, struct error **error)
{
    if (cluster_capabilities(capabilities, arena, view->cluster, error) < 0)
        return -1;
    vector_each(api_version, &view->definitions->api_versions) {
        if (!strings_contain(&capabilities->api_versions, *api_version))
            vector_push(arena, &capabilities->api_versions, *api_version);
    }
    return 0;
}

/* Rendering */

int render_release(struct rendering *out, struct arena *arena, const struct resolved_chart *resolved,
                   struct render_options options, const struct render_view *view, struct error **error)
{
    struct viewer viewer = { arena, view };
    options.namespace = view->cluster->namespace;
    if (view->cluster->client && describe_cluster(&options.capabilities, arena, view, error) < 0)
        return -1;
    if (view->cluster->client && view->lookup != LOOKUP_NOTHING)
        options.lookup = (struct render_lookup){ find_foreseen, &viewer };
    return chart_render(out, arena, resolved->chart, resolved->values, &options, error);
}

void render_fill_revision(struct revision *revision, struct arena *arena, const struct resolved_chart *resolved,
                          const struct rendering *rendering)
{
    revision->chart = chart_to_record(arena, resolved->chart);
    revision->config = resolved->values;
    revision->manifest = rendering->manifest;
    revision->notes = rendering->notes;
    vector_each(hook, &rendering->hooks)
        vector_push(arena, &revision->hooks, (struct hook){ *hook });
}
