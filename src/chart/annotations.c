#include "chart/annotations.h"

#include "gocompat/duration.h"

#define NANOSECONDS_PER_MILLISECOND 1000000

const char *annotation_meant_by(const char *key)
{
    static const char *const known[] = {
        NEEDS_ANNOTATION, ONCE_ANNOTATION,       RECREATE_ANNOTATION,  TIMEOUT_ANNOTATION,
        WAIT_ANNOTATION,  "hookrun/failed-when", "hookrun/ready-when",
    };
    if (!text_has_prefix(text_of(key), TEXT("hookrun/")))
        return NULL;
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < ARRAY_LENGTH(known); i++) {
        size_t distance = text_distance(text_of(key), text_of(known[i]));
        if (distance < least) {
            least = distance;
            nearest = known[i];
        }
    }
    return least ? nearest : NULL;
}

int annotation_read_timeout(int64_t *out, const char *value, struct error **error)
{
    int64_t nanoseconds;
    if (duration_parse(&nanoseconds, text_trim(text_of(value)), NULL) < 0 || nanoseconds < NANOSECONDS_PER_MILLISECOND)
        return error_set(error, TIMEOUT_ANNOTATION " is \"%s\"; give a length of time, such as 90s or 30m", value);
    *out = nanoseconds / NANOSECONDS_PER_MILLISECOND;
    return 0;
}
