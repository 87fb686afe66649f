#include "release/recovery/rerender.h"

#include "base/encoding.h"
#include "base/table.h"
#include "release/objects/resource.h"

/* One scalar of one object. The object itself is a field with an empty path. */
struct field {
    const char *kind, *label;
    const char *key; /* the object, and then the path */
    const char *path, *value;
};

struct fields {
    struct arena *arena;
    VECTOR(const struct field *) list;
    struct table by_key;
};

static void add_fields(struct fields *fields, const struct field *object, struct buffer *path, json_object *node)
{
    size_t length = path->length;
    if (object_is_map(node)) {
        json_object_object_foreach(node, key, member) {
            buffer_printf(path, ".%s", key);
            add_fields(fields, object, path, member);
            path->length = length;
        }
    }
    for (size_t i = 0; i < array_length(node); i++) {
        buffer_printf(path, "[%zu]", i);
        add_fields(fields, object, path, json_object_array_get_idx(node, i));
        path->length = length;
    }
    if (length && (!node || object_is_map(node) || object_is_array(node)))
        return;

    struct field *field = arena_make(fields->arena, struct field);
    *field = *object;
    field->key = arena_printf(fields->arena, "%s %s", object->key, buffer_string(path));
    field->path = field->key + strlen(object->key);
    field->value = length ? arena_strdup(fields->arena, json_object_get_string(node)) : "";
    vector_push(fields->arena, &fields->list, field);
    table_set(fields->arena, &fields->by_key, text_of(field->key), field);
}

static void add_manifest(struct fields *fields, struct text manifest)
{
    cleanup_arena struct arena *scratch = arena_new();
    cleanup_buffer struct buffer path = { 0 };
    struct resources resources = { 0 };
    resources_read(&resources, scratch, manifest, "the manifest", NULL);
    vector_each(each, &resources) {
        json_object *object = (*each)->object;
        struct field identity = { arena_strdup(fields->arena, object_kind(object)),
                                  arena_strdup(fields->arena, resource_label(*each).text) };
        identity.key = arena_printf(scratch, "%s/%s", object_namespace(object), identity.label);
        add_fields(fields, &identity, &path, object);
    }
}

static struct fields fields_of_text(struct arena *arena, struct text manifest)
{
    struct fields fields = { arena };
    add_manifest(&fields, manifest);
    return fields;
}

static struct fields fields_of_rendering(struct arena *arena, const struct rendering *rendering)
{
    struct fields fields = fields_of_text(arena, rendering->manifest);
    vector_each(hook, &rendering->hooks)
        add_manifest(&fields, hook->contents);
    return fields;
}

/* Whether `fields` has this one, with the same value. */
static bool agrees(const struct fields *fields, const struct field *field)
{
    const struct field *other = table_get(&fields->by_key, text_of(field->key));
    return other && string_equal(other->value, field->value);
}

/* By kind and path, since a name may be random. */
static void list_changes(struct strings *out, const struct fields *fields, const struct fields *other)
{
    vector_each(field, &fields->list) {
        if (!agrees(other, *field))
            vector_push(fields->arena, out, arena_printf(fields->arena, "%s%s", (*field)->kind, (*field)->path));
    }
}

const char *rerender_digest(struct arena *arena, const struct rendering *rendering)
{
    if (!rendering->before_post_render.data)
        return NULL;
    cleanup_arena struct arena *scratch = arena_new();
    struct fields input = fields_of_text(scratch, rendering->before_post_render);
    struct fields output = fields_of_rendering(scratch, rendering);
    struct strings changes = { 0 };
    list_changes(&changes, &input, &output);
    list_changes(&changes, &output, &input);
    strings_sort(&changes);

    struct buffer digest = { 0 };
    sha256_hex(&digest, text_of(strings_join(scratch, &changes, "\n")));
    return buffer_finish(&digest, arena).data;
}

static void note_difference(struct rerendering *out, struct arena *arena, const struct field *field)
{
    if (!strings_contain(&out->differing, field->label))
        vector_push(arena, &out->differing, arena_strdup(arena, field->label));
}

struct rerendering rerender_compare(struct arena *arena, const struct revision *stored, const struct rendering *first,
                                    const struct rendering *second)
{
    cleanup_arena struct arena *scratch = arena_new();
    struct fields now = fields_of_rendering(scratch, first), again = fields_of_rendering(scratch, second);
    struct fields input = fields_of_text(scratch, first->before_post_render);
    struct fields then = fields_of_text(scratch, stored->manifest);
    vector_each(hook, &stored->hooks)
        add_manifest(&then, hook->definition.contents);

    const char *digest = rerender_digest(scratch, first);
    struct rerendering result = { stored->run.post_render && !string_equal(stored->run.post_render, digest) &&
                                  string_equal(digest, rerender_digest(scratch, second)) };
    bool has_random_names = false;
    vector_each(field, &now.list) {
        has_random_names |= !table_get(&again.by_key, text_of((*field)->key));
        if (!agrees(&again, *field) || agrees(&then, *field))
            continue;
        result.post_render_changed |= digest && !agrees(&input, *field);
        note_difference(&result, arena, *field);
    }
    vector_each(field, &then.list) {
        if (!has_random_names && !table_get(&now.by_key, text_of((*field)->key)))
            note_difference(&result, arena, *field);
    }
    return result;
}
