/* Whatever JSON is read must be written, and read back the same. With its items cut out it is still JSON. */
#include "value/json.h"
#include "value/json_items.h"

#include <stdlib.h>

static void count_unreadable(struct text json, void *count)
{
    cleanup_arena struct arena *arena = arena_new();
    *(size_t *)count += json_read(&(struct value){ 0 }, arena, json, 0, NULL) < 0;
}

static bool parts_are_json(struct text json)
{
    size_t unreadable = 0;
    struct json_items items = { count_unreadable, &unreadable };
    json_items_add(&items, text_slice(json, 0, json.length / 2));
    json_items_add(&items, text_from(json, json.length / 2));
    count_unreadable(buffer_text(&items.envelope), &unreadable);
    json_items_reset(&items);
    return unreadable == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_buffer struct buffer out = { 0 };
    struct value value, reread;
    const struct text json = { (const char *)data, size };
    bool has_sound_parts = parts_are_json(json);
    if (json_read_named(&value, arena, json, 0, "fuzz", NULL) < 0)
        return 0;
    if (!has_sound_parts || json_write(&out, value, size % 2 ? JSON_INDENT : JSON_RAW_HTML, NULL) < 0 ||
        json_read(&reread, arena, buffer_text(&out), 0, NULL) < 0 || !value_equal(value, reread))
        abort();
    return 0;
}
