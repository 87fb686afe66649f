/* Reads a JSON object with the three sides of an apply and a schema, and works on all of them. */
#include "kube/adjust.h"
#include "kube/exclusive.h"
#include "kube/managed.h"
#include "kube/patch.h"
#include "kube/string_data.h"
#include "release/objects/drift.h"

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

    struct sides object = { previous, desired, live };
    json_object_put(patch_unite(previous, desired, live, table_get(&kinds, TEXT("K"))));
    json_object_put(patch_overlay(previous, desired, live));
    json_object_put(adjust_desired(object, &(struct adjustment){ .is_apply = size % 2, .keeps_replicas = true }));
    json_object_put(string_data_leftovers(object));
    json_object_put(string_data_restored(live, desired));
    drift_find(arena, &(struct drift_input){ desired, live, previous, .ignored = &(struct strings){ 0 } });
    exclusive_drop(object, true);
    string_data_fold(desired);
    patch_drop_twins(desired, table_get(&kinds, TEXT("K")));
    return 0;
}
