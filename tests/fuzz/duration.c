/* Reads the input as a duration and as a time. What is accepted must read back the same once written. */
#include "gocompat/duration.h"
#include "base/clock.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct text text = { (const char *)data, size };
    cleanup_error struct error *error = NULL;
    cleanup_buffer struct buffer written = { 0 };
    int64_t length, length_again;
    struct timestamp time, time_again;

    if (duration_parse(&length, text, &error) == 0) {
        duration_label(length / 1000000);
        duration_format(&written, length);
        if (duration_parse(&length_again, buffer_text(&written), &error) < 0 || length_again != length)
            abort();
    } else if (timestamp_parse(&time, text)) {
        timestamp_format(&written, time);
        if (!timestamp_parse(&time_again, buffer_text(&written)) || time_again.seconds != time.seconds ||
            time_again.nanoseconds != time.nanoseconds)
            abort();
    }
    return 0;
}
