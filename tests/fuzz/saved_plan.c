/* Reads the input as a saved plan, and as the JSON inside one. A plan that is accepted must be accepted again once
 * written, with the same steps. No key is given, since deriving one is slow on purpose. */
#include "release/saved/envelope.h"
#include "release/saved/saved.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_file(struct arena *arena, struct text file)
{
    struct saved_plan plan, again;
    cleanup_buffer struct buffer written = { 0 };
    if (saved_plan_read(&plan, arena, file, NULL, NULL) < 0 || saved_plan_write(&written, &plan, NULL, NULL) < 0)
        return;
    if (saved_plan_read(&again, arena, buffer_text(&written), NULL, NULL) < 0 ||
        again.assumed.steps.count != plan.assumed.steps.count)
        abort();
    assumptions_check_steps(&plan.assumed, &(struct assumed_steps){ 0 }, NULL);
    assumptions_check_revision(&plan.assumed, &plan.revision, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct text input = { (const char *)data, size };
    cleanup_arena struct arena *arena = arena_new();
    cleanup_buffer struct buffer sealed = { 0 };
    try_file(arena, input);
    envelope_seal(&sealed, input, NULL, NULL);
    try_file(arena, buffer_text(&sealed));
    return 0;
}
