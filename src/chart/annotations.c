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

/* RBAC names have colons. No part can mean anything else in a URL, or end a quoted string. */
static bool is_name(struct text name)
{
    for (size_t i = 0; i < name.length; i++) {
        if (!ascii_is_alphanumeric(name.data[i]) && !text_contains_byte(TEXT("-_.:@"), name.data[i]))
            return false;
    }
    return name.length && !text_is(name, ".") && !text_is(name, "..");
}

static bool read_object(struct need_entry *out, struct text rest)
{
    struct text parts[3];
    size_t count = 0;
    for (struct text part; text_split(&part, &rest, '/'); parts[count++] = part) {
        if (count == ARRAY_LENGTH(parts) || !is_name(part))
            return false;
    }
    if (count < 2)
        return false;
    out->namespace = count == 3 ? parts[0] : TEXT("");
    out->name = parts[count - 1];
    struct text group = parts[count - 2];
    text_split(&out->kind, &group, '.');
    out->group = group.data ? group : TEXT("");
    return out->kind.length && (!group.data || is_name(group));
}

int annotation_read_need(struct need_entry *out, struct text entry, struct error **error)
{
    *out = (struct need_entry){ 0 };
    bool is_subchart = text_take(&entry, TEXT("chart:"));
    if (is_subchart)
        out->subchart = text_trim(entry);
    if (is_subchart ? is_name(out->subchart) : read_object(out, entry))
        return 0;
    return error_set(error, "write KIND/NAME, KIND.GROUP/NAME, NAMESPACE/KIND/NAME or chart:SUBCHART");
}
