/* Reads YAML and writes it again. A read that keeps nothing must come to the same verdict, and the short cut for JSON
 * to the same value. */
#include "value/yaml.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_buffer struct buffer out = { 0 };
    cleanup_error struct error *error = NULL;
    struct text text = { (const char *)data, size };
    struct yaml_options checking = { .name = "fuzz", .select = (const struct yaml_selection[]){ { 0 } } };
    struct list *documents, *outlines;
    int result = yaml_read_all(&documents, arena, text, NULL, NULL);
    if (yaml_read_all(&outlines, arena, text, &checking, &error) != result)
        abort();
    struct value json, yaml;
    if (yaml_read_if_json(&json, arena, text) &&
        (yaml_read(&yaml, arena, text, &(struct yaml_options){ .keep_integers = true, .keep_floats = true }, NULL) <
             0 ||
         !value_equal(json, yaml)))
        abort();
    struct value value = result == 0 ? value_list(documents) : value_string(text);
    yaml_write(&out, value, YAML_PLAIN, NULL);
    yaml_write(&out, value, YAML_PRETTY, NULL);
    return 0;
}
