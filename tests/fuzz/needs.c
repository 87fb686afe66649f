/* Reads the input as an entry of hookrun/needs. What is accepted must be all of the input, in parts that are safe in a
 * URL and in a quoted string. */
#include "base/buffer.h"
#include "chart/annotations.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct text text = text_trim((struct text){ (const char *)data, size });
    cleanup_error struct error *error = NULL;
    struct need_entry entry;
    if (annotation_read_need(&entry, text, &error) < 0)
        return 0;

    const struct text parts[] = { entry.subchart, entry.namespace, entry.kind, entry.group, entry.name };
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++) {
        for (size_t j = 0; j < parts[i].length; j++) {
            if (strchr("/?#%\"\\, \n", parts[i].data[j]))
                abort();
        }
    }
    cleanup_buffer struct buffer written = { 0 };
    if (!entry.subchart.length)
        buffer_printf(&written, "%.*s%s%.*s%s%.*s/%.*s", TEXT_ARG(entry.namespace), entry.namespace.length ? "/" : "",
                      TEXT_ARG(entry.kind), entry.group.length ? "." : "", TEXT_ARG(entry.group), TEXT_ARG(entry.name));
    if (entry.subchart.length ? !text_has_suffix(text, entry.subchart) : !text_equal(text, buffer_text(&written)))
        abort();
    return 0;
}
