/* Takes the first line as a pattern, and replaces its first matches in the rest, which is the replacement too. */
#include "gocompat/regex.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_buffer struct buffer out = { 0 };
    struct regex_scan scan = { .subject = { (const char *)data, size } };
    struct text pattern;
    if (!text_split(&pattern, &scan.subject, '\n') || regex_compile(&scan.regex, arena, pattern, NULL) < 0)
        return 0;
    for (int count = 0; count < 4 && regex_next(&scan, NULL) == 0 && scan.found; count++) {
        if (scan.start > scan.end || scan.end > scan.subject.length)
            abort();
        regex_expand(&out, &scan, scan.subject, MIB);
    }
    return 0;
}
