#include "base/diff.h"

#include "base/table.h"
#include "base/vector.h"

#define CONTEXT ((size_t)3)

enum { BEFORE, AFTER };

/* Lines with the same text share one. */
struct wording {
    struct text text;
    bool is_in[2];
};

struct line {
    struct wording *wording;
    bool kept;
};

struct lines {
    struct line *items;
    size_t count, capacity;
};

/* The lines that may be kept. */
struct candidates {
    struct line **items;
    size_t count, capacity;
};

static struct lines split_lines(struct arena *arena, struct table *wordings, struct text text, int side)
{
    struct lines lines = { 0 };
    for (struct text line; text.length && text_split(&line, &text, '\n');) {
        struct wording *wording = table_get(wordings, line);
        if (!wording) {
            wording = arena_make(arena, struct wording);
            wording->text = line;
            table_set(arena, wordings, line, wording);
        }
        wording->is_in[side] = true;
        vector_push(arena, &lines, (struct line){ wording });
    }
    return lines;
}

static struct candidates candidates_of(struct arena *arena, const struct lines *lines)
{
    struct candidates candidates = { 0 };
    vector_each(line, lines) {
        if (line->wording->is_in[BEFORE] && line->wording->is_in[AFTER])
            vector_push(arena, &candidates, line);
    }
    return candidates;
}

static bool keep_if_same(struct line *a, struct line *b)
{
    a->kept = b->kept = a->wording == b->wording;
    return a->kept;
}

static void keep_common_ends(struct candidates *a, struct candidates *b)
{
    for (; a->count && b->count && keep_if_same(a->items[0], b->items[0]); a->count--, b->count--) {
        a->items++;
        b->items++;
    }
    while (a->count && b->count && keep_if_same(a->items[a->count - 1], b->items[b->count - 1])) {
        a->count--;
        b->count--;
    }
}

/* This is Myers' search. reach[edits][removals] is how far into `a` a path gets with that many edits, of which that
 * many are removals and the others additions. */
static bool ends_in_addition(size_t *const *reach, size_t edits, size_t removals)
{
    return removals == 0 || (removals < edits && reach[edits - 1][removals - 1] < reach[edits - 1][removals]);
}

static size_t after_last_edit(size_t *const *reach, size_t edits, size_t removals)
{
    if (edits == 0)
        return 0;
    return ends_in_addition(reach, edits, removals) ? reach[edits - 1][removals] : reach[edits - 1][removals - 1] + 1;
}

static size_t position_in_b(size_t position_in_a, size_t edits, size_t removals)
{
    return position_in_a + (edits - removals) - removals;
}

static void keep_path(const struct candidates *a, const struct candidates *b, size_t *const *reach, size_t edits,
                      size_t removals)
{
    for (;; edits--) {
        for (size_t i = after_last_edit(reach, edits, removals); i < reach[edits][removals]; i++)
            a->items[i]->kept = b->items[position_in_b(i, edits, removals)]->kept = true;
        if (edits == 0)
            return;
        removals -= !ends_in_addition(reach, edits, removals);
    }
}

static void keep_most(struct arena *arena, const struct candidates *a, const struct candidates *b)
{
    size_t limit = MIN(a->count + b->count, DIFF_SEARCH_LIMIT);
    size_t **reach = (size_t **)arena_calloc(arena, limit + 1, sizeof *reach);
    for (size_t edits = 0; edits <= limit; edits++) {
        reach[edits] = arena_calloc(arena, edits + 1, sizeof **reach);
        for (size_t removals = 0; removals <= edits; removals++) {
            size_t i = after_last_edit(reach, edits, removals), j = position_in_b(i, edits, removals);
            for (; i < a->count && j < b->count && a->items[i]->wording == b->items[j]->wording; j++)
                i++;
            reach[edits][removals] = i;
            if (i >= a->count && j >= b->count) {
                keep_path(a, b, reach, edits, removals);
                return;
            }
        }
    }
}

static struct diff_rows interleave(struct arena *arena, const struct lines *before, const struct lines *after)
{
    struct diff_rows rows = { 0 };
    for (size_t i = 0, j = 0; i < before->count || j < after->count;) {
        char sign = ' ';
        if (i < before->count && !before->items[i].kept)
            sign = '-';
        else if (!after->items[j].kept)
            sign = '+';
        const struct line *line = sign == '-' ? &before->items[i] : &after->items[j];
        vector_push(arena, &rows, (struct diff_row){ sign, line->wording->text, { i, j } });
        i += sign != '+';
        j += sign != '-';
    }
    return rows;
}

static void add_range(struct buffer *out, const struct diff_row *first, const struct diff_row *last, int side)
{
    size_t passed = first->passed[side];
    size_t count = last->passed[side] - passed + (last->sign != (side == BEFORE ? '+' : '-'));
    buffer_printf(out, " %c%zu", side == BEFORE ? '-' : '+', count ? passed + 1 : passed);
    if (count != 1)
        buffer_printf(out, ",%zu", count);
}

static void add_hunk(struct buffer *out, const struct diff_row *first, const struct diff_row *last)
{
    buffer_add_string(out, "@@");
    add_range(out, first, last, BEFORE);
    add_range(out, first, last, AFTER);
    buffer_add_string(out, " @@\n");
    for (const struct diff_row *row = first; row <= last; row++) {
        buffer_add_byte(out, row->sign);
        buffer_add(out, row->text);
        buffer_add_byte(out, '\n');
    }
}

static void add_hunks(struct buffer *out, const struct diff_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        if (rows->items[i].sign == ' ')
            continue;
        size_t first = i - MIN(i, CONTEXT);
        for (size_t next = i + 1; next < rows->count && next - i <= 2 * CONTEXT + 1; next++)
            i = rows->items[next].sign == ' ' ? i : next;
        add_hunk(out, &rows->items[first], &rows->items[MIN(i + CONTEXT, rows->count - 1)]);
    }
}

struct diff_rows diff_lines(struct arena *arena, struct text before, struct text after)
{
    cleanup_arena struct arena *scratch = arena_new();
    struct table wordings = { 0 };
    struct lines old = split_lines(scratch, &wordings, before, BEFORE),
                 new = split_lines(scratch, &wordings, after, AFTER);
    struct candidates a = candidates_of(scratch, &old), b = candidates_of(scratch, &new);
    keep_common_ends(&a, &b);
    if (a.count && b.count)
        keep_most(scratch, &a, &b);
    return interleave(arena, &old, &new);
}

void diff_unified(struct buffer *out, struct text before, struct text after)
{
    cleanup_arena struct arena *arena = arena_new();
    struct diff_rows rows = diff_lines(arena, before, after);
    add_hunks(out, &rows);
}
