/* A pattern, and on the next line a path. */
#include "gocompat/glob.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct text rest = { (const char *)data, size }, pattern, path;
    if (text_split(&pattern, &rest, '\n') && text_split(&path, &rest, '\n')) {
        glob_matches(pattern, GLOB_PLAIN, path);
        glob_matches(pattern, GLOB_EXTENDED, path);
    }
    return 0;
}
