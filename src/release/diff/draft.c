#include "release/diff/draft.h"

#include "kube/apply.h"
#include "release/objects/contents.h"

static const struct strings no_events;

/* A file that does not parse is for the install to refuse. */
static void read_definitions(struct draft *draft, const struct chart *chart)
{
    struct chart_files files = { 0 };
    struct resources crds = { 0 };
    chart_crds(&files, draft->arena, chart);
    vector_each(file, &files)
        resources_parse(&crds, draft->arena, file->contents, file->name, NULL);
    definitions_add(&draft->definitions, draft->arena, &crds);
}

int draft_render(struct draft *draft, const struct render_source *source, struct mask *mask, struct error **error)
{
    static const struct definitions none;
    struct render_options options = source->options;
    struct resolved_chart resolved;
    if (render_resolve(&resolved, draft->arena, source, draft->base, &options.warnings, error) < 0)
        return -1;
    if (draft->cluster->client)
        read_definitions(draft, resolved.chart);

    /* With the next number, a chart that uses it would differ for ever. */
    options.revision = draft->last ? draft->last->number : 1;
    options.is_upgrade = draft->last;
    const struct render_view view = { draft->cluster, draft->last ? &none : &draft->definitions, LOOKUP_LENIENT, mask };
    struct rendering rendering;
    if (render_release(&rendering, draft->arena, &resolved, options, &view, error) < 0)
        return mask_error(error, mask);
    draft->revision = (struct revision){ options.release_name, draft->cluster->namespace, options.revision };
    render_fill_revision(&draft->revision, draft->arena, &resolved, &rendering);
    return 0;
}

int draft_check_kinds(struct draft *draft, struct error **error)
{
    return contents_read_target(&(struct contents){ 0 }, draft->arena, draft->cluster, &draft->revision,
                                &draft->definitions, &no_events, error);
}

struct trials {
    struct comparison *comparison;
    struct kube_batch batch;
    struct error *failure;
};

static void tried(struct kube_reply *reply, void *context)
{
    struct trials *trials = context;
    if (!reply->error)
        comparison_add_live(trials->comparison, SIDE_AFTER, reply->object);
    else if (!trials->failure)
        trials->failure = steal_pointer(&reply->error);
}

int draft_compare_live(struct comparison *comparison, struct draft *draft, bool server_side, struct error **error)
{
    struct arena *arena = draft->arena;
    struct contents old = { 0 }, new;
    if (contents_read_target(&new, arena, draft->cluster, &draft->revision, &draft->definitions, &no_events, error) <
            0 ||
        (draft->last && contents_read_stored(&old, arena, draft->cluster, draft->last, &no_events, error) < 0))
        return -1;
    const struct resources obsolete =
        contents_obsolete(arena, &(struct contents_list){ &old, draft->last != NULL }, &new);
    if (resources_fetch(&new.resources, draft->cluster, draft->last, error) < 0 ||
        resources_fetch(&obsolete, draft->cluster, true, error) < 0)
        return -1;
    vector_each(each, &obsolete) {
        if ((*each)->live && !(*each)->policy)
            comparison_add_live(comparison, SIDE_BEFORE, (*each)->live);
    }

    struct table earlier = { 0 };
    struct trials trials = { comparison };
    contents_index(&earlier, arena, &old.resources);
    vector_each(each, &new.resources) {
        const struct resource *resource = *each, *previous = table_get(&earlier, text_of(resource->key));
        /* A new object is shown as its manifest has it: the addresses that a dry run makes up would not be kept. */
        comparison_add_live(comparison, resource->live ? SIDE_BEFORE : SIDE_AFTER,
                            resource->live ? resource->live : resource->object);
        if (!resource->live)
            continue;
        mask_add_secret(comparison->mask, resource->object);
        kube_apply(draft->cluster->client, &(struct kube_apply){
                                               .ref = resource->ref,
                                               .method = server_side ? KUBE_SERVER_SIDE : KUBE_CLIENT_SIDE,
                                               .desired = resource->object,
                                               .previous = previous ? previous->object : NULL,
                                               .live = resource->live,
                                               .autoscaled = resource_is_autoscaled(resource, &new.resources),
                                               .force_conflicts = server_side, /* to show the field that is disputed */
                                               .dry_run = true,
                                               .batch = &trials.batch,
                                               .done = tried,
                                               .context = &trials,
                                           });
    }
    kube_batch_wait(draft->cluster->client, &trials.batch);
    if (!trials.failure)
        return 0;
    error_take(error, &trials.failure);
    return mask_error(error, comparison->mask);
}
