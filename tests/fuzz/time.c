/* Takes the first line as a layout, the second as a time and the rest as a zoneinfo file. */
#include "gocompat/time_layout.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct text rest = { (const char *)data, size }, layout, text;
    if (!text_split(&layout, &rest, '\n') || !text_split(&text, &rest, '\n'))
        return 0;
    cleanup_arena struct arena *arena = arena_new();
    cleanup_buffer struct buffer out = { 0 };
    const struct zone *zone = zone_read(arena, "Local", rest);
    struct zoned_time time = { .zone = zone ? zone : &zone_utc };
    time_layout_parse(&time, arena, layout, text, time.zone, NULL);
    time_layout_format(&out, layout, time);
    return 0;
}
