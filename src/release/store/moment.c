#include "release/store/moment.h"

#include "base/clock.h"

int64_t moment_of_entry(json_object *entry)
{
    struct timestamp time;
    return timestamp_parse(&time, object_text(object_get(entry, "time"))) ? time.seconds : 0;
}

struct moment moment_of(json_object *object)
{
    struct moment moment = { 0 };
    array_each(entry, object_get(object, "metadata.managedFields")) {
        int64_t seconds = moment_of_entry(entry);
        moment.seconds = MAX(moment.seconds, seconds);
    }
    if (!text_to_integer(&moment.version, object_text(object_get(object, "metadata.resourceVersion"))))
        moment.version = 1;
    return moment;
}
