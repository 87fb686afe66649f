/* Takes the first line as a version and the rest as a range. A version must equal what it prints as. */
#include "gocompat/semver.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct text range = { (const char *)data, size }, line;
    struct semver version, again;
    if (!text_split(&line, &range, '\n') || semver_parse(&version, line, NULL) < 0)
        return 0;
    cleanup_buffer struct buffer printed = { 0 };
    semver_format(&printed, &version);
    if (semver_parse(&again, buffer_text(&printed), NULL) == 0 && semver_compare(&version, &again) != 0)
        abort();
    semver_matches(&(bool){ false }, range, &version, NULL);
    return 0;
}
