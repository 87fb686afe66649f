/* Reads the input as a stored release record, as the JSON inside one, and as the JSON of a journal.
 * A record that is accepted must be accepted again once written, and its manifests go on to be parsed. */
#include "base/encoding.h"
#include "base/gzip.h"
#include "release/objects/definitions.h"
#include "release/objects/resource.h"
#include "release/store/progress.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_record(struct arena *arena, struct text stored)
{
    struct revision revision = { "app", "default", 1 }, again = revision;
    cleanup_buffer struct buffer written = { 0 };
    record_decode(&again, arena, stored, RECORD_SUMMARY, NULL);
    if (record_decode(&revision, arena, stored, RECORD_WHOLE, NULL) < 0 || record_encode(&written, &revision, NULL) < 0)
        return;
    if (record_decode(&again, arena, buffer_text(&written), RECORD_WHOLE, NULL) < 0 ||
        again.status != revision.status || again.hooks.count != revision.hooks.count)
        abort();

    struct resources resources = { 0 };
    resources_parse(&resources, arena, revision.manifest, "the manifest", NULL);
    definitions_add(&(struct definitions){ 0 }, arena, &resources);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct text input = { (const char *)data, size };
    cleanup_arena struct arena *arena = arena_new();
    cleanup_buffer struct buffer encoded = { 0 }, packed = { 0 }, written = { 0 };
    try_record(arena, input);
    base64_encode(&encoded, input);
    try_record(arena, buffer_text(&encoded));

    struct progress progress;
    gzip_compress(&packed, input, GZIP_FAST);
    if (progress_decode(&progress, arena, buffer_text(&packed), NULL) == 0)
        progress_encode(&written, &progress, NULL);
    return 0;
}
