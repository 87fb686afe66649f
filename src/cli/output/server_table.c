#include "cli/output/server_table.h"

#include "base/utf8.h"
#include "base/vector.h"

#include <ctype.h>

#define MIN_WIDTH 6
#define PADDING 3

static const char *heading_cell(struct arena *arena, json_object *column)
{
    char *name = arena_strdup(arena, object_get_string(column, "name", ""));
    for (char *letter = name; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return name;
}

static const char *value_cell(struct arena *arena, json_object *row, size_t column)
{
    json_object *cells = object_get(row, "cells");
    json_object *cell = column < array_length(cells) ? json_object_array_get_idx(cells, column) : NULL;
    const char *text = cell ? json_object_get_string(cell) : "";
    size_t line = strcspn(text, "\f\n\r");
    return text[line] ? arena_printf(arena, "%.*s...", (int)line, text) : text;
}

/* Adds a row's cells, or with a NULL row the headings. Columns with a priority are for kubectl's `-o wide`. */
static void add_row(struct strings *cells, struct arena *arena, json_object *columns, json_object *row)
{
    for (size_t i = 0; i < array_length(columns); i++) {
        json_object *column = json_object_array_get_idx(columns, i);
        if (object_get_int(column, "priority", 0) != 0)
            continue;
        struct buffer cell = { 0 };
        utf8_add_printable(&cell, text_of(row ? value_cell(arena, row, i) : heading_cell(arena, column)));
        vector_push(arena, cells, buffer_finish(&cell, arena).data);
    }
}

static void add_aligned(struct buffer *out, struct arena *arena, const struct strings *cells, size_t columns)
{
    size_t *widths = arena_calloc(arena, columns, sizeof *widths);
    for (size_t i = 0; i < cells->count; i++)
        widths[i % columns] = MAX(widths[i % columns], utf8_count(text_of(cells->items[i])) + PADDING);
    for (size_t i = 0; i < cells->count; i++) {
        buffer_add_string(out, cells->items[i]);
        if ((i + 1) % columns)
            buffer_add_repeated(out, ' ', MAX(widths[i % columns], MIN_WIDTH) - utf8_count(text_of(cells->items[i])));
        else
            buffer_add_byte(out, '\n');
    }
}

/* As in Helm, each Table is aligned on its own, though only the first of a section has headings. */
static void add_section(struct buffer *out, json_object *tables)
{
    cleanup_arena struct arena *arena = arena_new();
    bool has_headings = false;
    array_each(table, tables) {
        json_object *columns = object_get(table, "columnDefinitions"), *rows = object_get(table, "rows");
        struct strings cells = { 0 };
        add_row(&cells, arena, columns, NULL);
        size_t width = cells.count;
        if (!width || !array_length(rows))
            continue;
        if (has_headings)
            cells.count = 0;
        array_each(row, rows)
            add_row(&cells, arena, columns, row);
        add_aligned(out, arena, &cells, width);
        has_headings = true;
    }
}

void server_tables_format(struct buffer *out, json_object *inventory)
{
    json_object_object_foreach(inventory, heading, tables) {
        buffer_printf(out, "==> %s\n", heading);
        add_section(out, tables);
        buffer_add_byte(out, '\n');
    }
}
