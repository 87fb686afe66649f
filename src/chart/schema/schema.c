#include "chart/schema/schema.h"

#include "chart/schema/load.h"
#include "chart/schema/visit.h"

int schema_check(struct buffer *problems, const struct chart *chart, struct map *values,
                 const struct chart_fetcher *fetcher, const struct warnings *warnings, struct error **error)
{
    if (!chart->schema.name)
        return 0;
    cleanup_arena struct arena *arena = arena_new();
    struct schema_library library = { .arena = arena, .chart = chart, .fetcher = fetcher, .warnings = warnings };
    const struct schema *schema;
    if (schema_load(&schema, &library, "file:///values.schema.json", error) < 0)
        return -1;
    return schema_validate(problems, &(struct schema_run){ .arena = arena }, schema,
                           value_map(values ? values : map_new(arena)), error);
}
