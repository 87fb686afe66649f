/* Reads a JSON object with the three sides of an apply and a schema, and works on all of them. */
#include "kube/managed.h"
#include "kube/patch.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_object json_object *input = NULL, *patch = NULL;
    struct text json = { (const char *)data, size };
    if (object_parse(&input, json, NULL) < 0)
        return 0;
    json_object *previous = object_get(input, "previous");
    json_object *desired = object_get_map(input, "desired"), *live = object_get_map(input, "live");
    if (!desired || !live)
        return 0;

    struct table kinds = { 0 };
    kube_schema_read(&kinds, arena, json, NULL);
    patch_needs_schema(desired, live);
    patch_strategic(&patch, previous, desired, live, table_get(&kinds, TEXT("K")), NULL);
    json_object_put(patch_merge(previous, desired, live));
    json_object_put(managed_migrate(live));
    managed_is_settled(live, desired);
    return 0;
}
