#include "secrets/omit.h"

#include "value/yaml.h"
#include "value/yaml_split.h"

#define HIDDEN "# HIDDEN: The Secret output has been suppressed"

/* The items of a SecretList need not say what they are. */
static bool is_secret(struct value object)
{
    struct text kind = value_text(value_at(object, "kind")), version = value_text(value_at(object, "apiVersion"));
    return (text_is(kind, "Secret") || text_is(kind, "SecretList")) &&
           (text_is(version, "v1") || text_is(version, "/v1"));
}

/* Returns whether there were any. */
static bool drop_secret_items(struct value object)
{
    struct value items = value_at(object, "items");
    if (items.kind != VALUE_LIST)
        return false;
    size_t count = items.list->count, kept = 0;
    bool is_changed = false;
    vector_each(item, items.list) {
        is_changed |= drop_secret_items(*item);
        if (!is_secret(*item))
            items.list->items[kept++] = *item;
    }
    items.list->count = kept;
    return is_changed || kept < count;
}

/* What cannot be read might be a Secret. */
static void add_document(struct buffer *out, struct text document)
{
    cleanup_arena struct arena *arena = arena_new();
    struct value object;
    bool is_whole = yaml_read(&object, arena, document, &(struct yaml_options){ .keep_integers = true }, NULL) < 0 ||
                    is_secret(object);
    if (!is_whole && !drop_secret_items(object)) {
        buffer_add(out, document);
        return;
    }
    if (text_has_prefix(document, TEXT("# Source: ")))
        buffer_add(out, text_slice(document, 0, text_find(document, TEXT("\n")) + 1));
    buffer_add_string(out, HIDDEN "\n");
    if (!is_whole)
        yaml_write(out, object, YAML_PLAIN, NULL);
}

struct text omit_secrets(struct arena *arena, struct text manifest)
{
    struct yaml_documents documents = { 0 };
    if (yaml_split(&documents, arena, manifest, "", NULL) < 0)
        return TEXT(HIDDEN "\n");
    struct buffer out = { 0 };
    vector_each(document, &documents) {
        buffer_add_string(&out, document->lines_before ? "---\n" : "");
        add_document(&out, document->text);
    }
    /* A hook's text need not end in a newline. */
    out.length -= out.length && !text_has_suffix(manifest, TEXT("\n"));
    return buffer_finish(&out, arena);
}
