/* A repository's index, through the skimmer and, where that gives up, the full parser. */
#include "source/repo/index.h"
#include "base/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_file FILE *file = size ? fmemopen((void *)data, size, "r") : NULL;
    struct version_choice choice;
    if (file && version_choice_start(&choice, arena, NULL, NULL) == 0) {
        index_find(&(struct index_entry){ 0 }, file, "web", &choice, NULL);
        index_check(&(struct strings){ 0 }, arena, file, NULL);
    }
    return 0;
}
