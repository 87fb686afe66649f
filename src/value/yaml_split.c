#include "value/yaml_split.h"

#include "base/buffer.h"

static void add_document(struct yaml_documents *out, struct arena *arena, struct yaml_document document)
{
    if (!text_trim_start(document.text).length)
        return;
    if (!text_has_suffix(document.text, TEXT("\n"))) {
        cleanup_buffer struct buffer ended = { 0 };
        buffer_add(&ended, document.text);
        buffer_add_byte(&ended, '\n');
        document.text = buffer_finish(&ended, arena);
    }
    vector_push(arena, out, document);
}

int yaml_split(struct yaml_documents *out, struct arena *arena, struct text text, const char *name,
               struct error **error)
{
    struct yaml_document document = { text };
    size_t number = 1;
    for (struct text rest = text, line; text_split(&line, &rest, '\n'); number++) {
        if (!text_has_prefix(line, TEXT("---")))
            continue;
        struct text extra = text_trim(text_from(line, strlen("---")));
        if (extra.length && extra.data[0] != '#')
            return error_set(error, "%s:%zu: invalid Yaml document separator: only a comment may follow ---", name,
                             number);
        document.text.length = (size_t)(line.data - document.text.data);
        add_document(out, arena, document);
        document = (struct yaml_document){ rest, number };
    }
    add_document(out, arena, document);
    return 0;
}
