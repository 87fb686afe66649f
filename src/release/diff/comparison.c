#include "release/diff/comparison.h"

#include "release/objects/difference.h"
#include "secrets/conceal.h"
#include "value/compare.h"
#include "value/yaml.h"

static struct compared *add_object(struct comparison *comparison, enum side side, json_object *object,
                                   const char *namespace)
{
    struct arena *arena = comparison->arena;
    const struct text group = object_group(object);
    struct compared added = {
        .namespace = *object_namespace(object) ? object_namespace(object) : namespace,
        .name = *object_name(object) ? object_name(object) : object_get_string(object, "metadata.generateName", ""),
        .kind = object_kind(object),
        .api = group.length ? arena_string(arena, group) : object_get_string(object, "apiVersion", ""),
        .object = object,
    };
    added.heading = arena_printf(arena, "%s, %s, %s (%s)", added.namespace, added.name, added.kind, added.api);
    if (!comparison->mask)
        comparison->mask = mask_new(arena);
    mask_add_secret(comparison->mask, object);
    vector_push(arena, &comparison->sides[side], added);
    return &comparison->sides[side].items[comparison->sides[side].count - 1];
}

static int add_documents(struct comparison *comparison, enum side side, struct text manifest, const char *namespace,
                         struct error **error)
{
    struct arena *arena = comparison->arena;
    const struct comparison_options *options = comparison->options;
    if (options->strip_carriage_returns) {
        struct buffer stripped = { 0 };
        buffer_add_replacing(&stripped, manifest, TEXT("\r\n"), TEXT("\n"));
        manifest = buffer_finish(&stripped, arena);
    }

    struct manifest_documents documents = { 0 };
    manifest_split(&documents, arena, manifest);
    vector_each(document, &documents) {
        /* With the line break that splitting may have taken, which may end a block of text. */
        const struct text whole = text_of(arena_printf(arena, "%.*s\n", TEXT_ARG(document->contents)));
        struct resources resources = { 0 };
        if (resources_read(&resources, arena, whole, document->path, error) < 0)
            return -1;
        vector_each(resource, &resources) {
            struct compared *added = add_object(comparison, side, (*resource)->object, namespace);
            added->is_kept = (*resource)->policy;
            if (options->by_template && *document->path)
                added->heading = document->path;
            if (*document->path && !options->normalize)
                added->source_line = text_slice(whole, 0, text_find(whole, TEXT("\n")) + 1);
            if (resources.count == 1 && !options->normalize)
                added->text = text_trim_end(whole);
        }
    }
    return 0;
}

int comparison_add_manifest(struct comparison *comparison, enum side side, const struct revision *revision,
                            struct error **error)
{
    return add_documents(comparison, side, revision->manifest, revision->namespace, error);
}

int comparison_add_hooks(struct comparison *comparison, enum side side, const struct revision *revision,
                         struct error **error)
{
    struct buffer manifest = { 0 };
    vector_each(hook, &revision->hooks) {
        const struct strings *events = &hook->definition.events;
        const bool is_test = events->count == 1 && strings_contain(events, "test");
        if (!comparison->options->no_hooks && (!is_test || comparison->options->include_tests))
            manifest_add(&manifest, hook->definition.path, hook->definition.contents);
    }
    return add_documents(comparison, side, buffer_finish(&manifest, comparison->arena), revision->namespace, error);
}

void comparison_add_live(struct comparison *comparison, enum side side, json_object *object)
{
    add_object(comparison, side, object_keep(comparison->arena, difference_copy_without_noise(object)),
               comparison->namespace);
}

/* `shown` is what may be seen of the object, if that is not all of it. */
static int text_to_compare(struct text *out, struct arena *arena, const struct compared *version, json_object *shown,
                           struct error **error)
{
    *out = version ? version->text : TEXT("");
    if (!version || (out->length && !shown))
        return 0;
    cleanup_buffer struct buffer yaml = { 0 };
    buffer_add(&yaml, version->source_line);
    if (yaml_write(&yaml, object_to_value(arena, shown ? shown : version->object), YAML_PLAIN, error) < 0)
        return error_wrap(error, "%s", version->heading);
    *out = buffer_finish(&yaml, arena);
    return 0;
}

/* Gives copies of the two objects with their values hidden, or NULLs if there is nothing to hide. Values are hidden
 * before they are YAML, which may fold or escape them. */
static void conceal_versions(json_object *shown[2], const struct comparison *comparison,
                             const struct compared *const versions[2])
{
    bool hides_any = false;
    for (int side = SIDE_BEFORE; side <= SIDE_AFTER; side++)
        shown[side] = versions[side] ? object_keep(comparison->arena, object_copy(versions[side]->object)) : NULL;
    conceal_change(shown[SIDE_BEFORE], shown[SIDE_AFTER], comparison->mask);
    for (int side = SIDE_BEFORE; side <= SIDE_AFTER; side++)
        hides_any |= versions[side] && !compare_equal(shown[side], versions[side]->object);
    if (!hides_any)
        shown[SIDE_BEFORE] = shown[SIDE_AFTER] = NULL;
}

/* Either version may be NULL. */
static int add_change(struct changes *out, const struct comparison *comparison, const struct compared *before,
                      const struct compared *after, struct error **error)
{
    struct arena *arena = comparison->arena;
    const bool is_same_object = before && after && compare_equal(before->object, after->object);
    if (is_same_object && text_equal(before->text, after->text))
        return 0;
    json_object *shown[2] = { NULL, NULL };
    const struct mask *mask = comparison->options->show_secrets ? NULL : comparison->mask;
    if (mask)
        conceal_versions(shown, comparison, (const struct compared *const[]){ before, after });

    struct text old, new;
    if (text_to_compare(&old, arena, before, shown[SIDE_BEFORE], error) < 0 ||
        text_to_compare(&new, arena, after, shown[SIDE_AFTER], error) < 0)
        return -1;
    if (is_same_object && text_equal(old, new))
        return 0;

    struct change change = { !before  ? CHANGE_ADD
                             : !after ? CHANGE_REMOVE
                                      : CHANGE_MODIFY,
                             after ? after : before, diff_lines(arena, old, new) };
    /* A comment may hold a value too. */
    vector_each(row, &change.rows) {
        struct buffer line = { 0 };
        mask_apply(&line, mask, row->text);
        row->text = buffer_finish(&line, arena);
    }
    vector_push(arena, out, change);
    return 0;
}

static int compare_headings(const void *a, const void *b)
{
    return strcmp(((const struct compared *)a)->heading, ((const struct compared *)b)->heading);
}

static int compare_kinds_of_change(const void *a, const void *b)
{
    return (int)((const struct change *)a)->kind - (int)((const struct change *)b)->kind;
}

/* The sorts are stable, so objects that share a heading are paired in the order of their manifests. */
int comparison_finish(struct changes *out, struct comparison *comparison, struct error **error)
{
    __typeof__(*comparison->sides) *old = &comparison->sides[SIDE_BEFORE], *new = &comparison->sides[SIDE_AFTER];
    vector_sort(old, compare_headings);
    vector_sort(new, compare_headings);
    *out = (struct changes){ 0 };
    for (size_t i = 0, j = 0; i < old->count || j < new->count;) {
        const int order = i == old->count ? 1 : j == new->count ? -1 : compare_headings(&old->items[i], &new->items[j]);
        const struct compared *before = order <= 0 ? &old->items[i++] : NULL;
        const struct compared *after = order >= 0 ? &new->items[j++] : NULL;
        const bool stays = order < 0 && old->items[i - 1].is_kept;
        if (!stays && add_change(out, comparison, before, after, error) < 0)
            return -1;
    }
    vector_sort(out, compare_kinds_of_change);
    return 0;
}
