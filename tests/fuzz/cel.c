/* Compiles the input as a readiness expression, and tests an object with it. */
#include "ready/cel/cel.h"
#include "value/object.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct text json = TEXT("{\"kind\": \"A\", \"spec\": {\"replicas\": 2, \"ratio\": 0.5, \"none\": null},"
                            " \"status\": {\"conditions\": [{\"type\": \"Ready\", \"status\": \"True\"}, {}]}}");
    cleanup_arena struct arena *arena = arena_new();
    cleanup_object json_object *object = NULL;
    cleanup_error struct error *error = NULL;
    const struct cel_node *expression = NULL;
    bool result = false;

    if (cel_compile(&expression, arena, (struct text){ (const char *)data, size }, &error) == 0 &&
        object_parse(&object, json, &error) == 0)
        cel_test(&result, expression, object_to_value(arena, object), &error);
    return 0;
}
