/* The first line is a schema, and the rest are values in YAML. */
#include "chart/schema/schema.h"
#include "value/yaml.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_buffer struct buffer problems = { 0 };
    cleanup_error struct error *error = NULL;
    struct chart chart = { .schema.name = "values.schema.json" };
    struct text rest = { (const char *)data, size };
    struct value values;
    if (text_split(&chart.schema.contents, &rest, '\n') && yaml_read(&values, arena, rest, NULL, NULL) == 0 &&
        values.kind == VALUE_MAP)
        schema_check(&problems, &chart, values.map, &(struct chart_fetcher){ 0 }, &(struct warnings){ 0 }, &error);
    return 0;
}
