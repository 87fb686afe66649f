/* Learns the first line as a Secret's value, and hides it in the rest, which is also read as a message and a manifest.
 */
#include "secrets/conceal.h"
#include "secrets/omit.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_buffer struct buffer out = { 0 }, alone = { 0 };
    struct text rest = { (const char *)data, size }, value = { 0 };
    struct mask *mask = size % 2 ? mask_new(arena) : mask_new_strict(arena);
    text_split(&value, &rest, '\n');
    mask_add_value(mask, value);
    mask_apply(&out, mask, rest);
    mask_apply_cut(&out, mask, rest);
    conceal_quoted_objects(&out, rest);
    omit_secrets(arena, rest);

    mask_apply(&alone, mask, text_trim(value));
    if (text_trim(value).length >= MASK_MIN_LENGTH && !text_is(buffer_text(&alone), MASK_REPLACEMENT))
        abort();
    return 0;
}
