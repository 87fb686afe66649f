/* The signed text of a provenance file. */
#include "source/provenance/provenance.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cleanup_arena struct arena *arena = arena_new();
    provenance_find_digest(arena, (struct text){ (const char *)data, size }, "web-1.0.0.tgz");
    return 0;
}
