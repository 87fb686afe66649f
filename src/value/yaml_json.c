/* Nearly all JSON is YAML too, and reads five times as fast as JSON. This tells which. */
#include "value/yaml.h"

#include "base/utf8.h"
#include "value/json.h"

#include <math.h>

/* YAML wants the colon within 1,024 characters of the start of its key, and an escape may take six. */
#define LONGEST_KEY 160

/* Leaves out line breaks, what YAML does not allow, and a few more. */
static bool has_only_common_characters(struct text text)
{
    while ((text = text_from(text, utf8_plain_span(text))).length) {
        uint32_t character = utf8_next(&text);
        if (character < 0xA0 || character == 0x2028 || character == 0x2029 || character >= 0xFDD0)
            return false;
    }
    return true;
}

/* Helm's YAML knows neither \/ nor pairs of surrogates. */
static bool has_only_common_escapes(struct text text)
{
    for (const char *at; (at = memchr(text.data, '\\', text.length));) {
        text = text_from(text, (size_t)(at - text.data) + 1);
        if (text_has_prefix(text, TEXT("/")) || text_has_prefix(text, TEXT("ud")) || text_has_prefix(text, TEXT("uD")))
            return false;
    }
    return true;
}

static bool has_only_common_values(struct value value)
{
    if (value.kind == VALUE_LIST) {
        vector_each(item, value.list)
            if (!has_only_common_values(*item))
                return false;
    } else if (value.kind == VALUE_MAP) {
        map_each(entry, value.map)
            if (entry->key.length > LONGEST_KEY || !has_only_common_values(entry->value))
                return false;
    }
    return value.kind != VALUE_FLOAT || fabs(value.real) < 0x1p63; /* YAML has unsigned integers above that */
}

static bool has_space_before_colon(struct text text)
{
    return text_find(text, TEXT("\" :")) != TEXT_NOT_FOUND || text_find(text, TEXT("  :")) != TEXT_NOT_FOUND;
}

bool yaml_read_if_json(struct value *out, struct arena *arena, struct text text)
{
    while (text_has_suffix(text, TEXT("\n")))
        text.length--;
    return text_has_prefix(text, TEXT("{\"")) && has_only_common_characters(text) && has_only_common_escapes(text) &&
           !has_space_before_colon(text) && json_read(out, arena, text, JSON_KEEP_INTEGERS, NULL) == 0 &&
           has_only_common_values(*out);
}
