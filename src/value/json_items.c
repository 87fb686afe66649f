#include "value/json_items.h"

#include "value/json_string.h"

enum { LIST_DEPTH = 1, ARRAY_DEPTH };

/* How many of `bytes` belong to the string that is open, with its closing quote. */
static size_t pass_string(struct json_items *items, struct text bytes)
{
    size_t at = 0;
    while (at < bytes.length && items->in_string) {
        if (!items->after_backslash)
            at += json_plain_span(text_from(bytes, at), false);
        if (at == bytes.length)
            break;
        items->in_string = items->after_backslash || bytes.data[at] != '"';
        items->after_backslash = !items->after_backslash && bytes.data[at] == '\\';
        at++;
    }
    return at;
}

/* How many of `bytes` come before the next bracket that is not in a string. */
static size_t find_bracket(struct json_items *items, struct text bytes)
{
    size_t at = 0;
    while ((at += pass_string(items, text_from(bytes, at))) < bytes.length) {
        char byte = bytes.data[at];
        if (byte == '{' || byte == '}' || byte == '[' || byte == ']')
            break;
        items->in_string = byte == '"';
        at++;
    }
    return at;
}

static void keep(struct json_items *items, struct text bytes)
{
    if (!items->in_items)
        buffer_add(&items->envelope, bytes);
    else if (items->depth > ARRAY_DEPTH)
        buffer_add(&items->unfinished, bytes);
}

static bool ends_with_items_key(struct text json)
{
    json = text_trim_end(json);
    return text_has_suffix(json, TEXT(":")) &&
           text_has_suffix(text_trim_end(text_slice(json, 0, json.length - 1)), TEXT("\"items\""));
}

static void open_bracket(struct json_items *items, struct text bracket)
{
    bool opens_items =
        items->depth == LIST_DEPTH && text_is(bracket, "[") && ends_with_items_key(buffer_text(&items->envelope));
    items->depth++;
    keep(items, bracket);
    items->in_items |= opens_items;
}

static void close_bracket(struct json_items *items, struct text bracket)
{
    items->in_items &= items->depth > ARRAY_DEPTH;
    keep(items, bracket);
    items->depth -= items->depth > 0;
    if (items->in_items && items->depth == ARRAY_DEPTH) {
        items->item(buffer_text(&items->unfinished), items->context);
        items->unfinished.length = 0;
    }
}

void json_items_add(struct json_items *items, struct text bytes)
{
    for (;;) {
        size_t at = find_bracket(items, bytes);
        keep(items, text_slice(bytes, 0, at));
        if (at == bytes.length)
            return;
        bool opens = bytes.data[at] == '{' || bytes.data[at] == '[';
        (opens ? open_bracket : close_bracket)(items, text_slice(bytes, at, at + 1));
        bytes = text_from(bytes, at + 1);
    }
}

void json_items_reset(struct json_items *items)
{
    buffer_free(&items->envelope);
    buffer_free(&items->unfinished);
    *items = (struct json_items){ items->item, items->context };
}
