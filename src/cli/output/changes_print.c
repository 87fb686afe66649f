#include "cli/output/changes_print.h"

#include "base/file.h"
#include "cli/output/print.h"
#include "gocompat/regex.h"
#include "template/template.h"

const char *const changes_formats[] = { "diff", "simple", "json", "template", NULL };

static const struct {
    const char *name, *as_done, *as_planned;
    enum style style;
} wordings[CHANGE_KINDS] = {
    [CHANGE_MODIFY] = { "MODIFY", "has changed:", "to be changed.", STYLE_WARNING },
    [CHANGE_REMOVE] = { "REMOVE", "has been removed:", "to be removed.", STYLE_BAD },
    [CHANGE_ADD] = { "ADD", "has been added:", "to be added.", STYLE_GOOD },
};

struct printer {
    const struct changes_style *style;
    struct arena *arena;
    struct buffer *out;
    VECTOR(struct regex *) patterns;
};

static void add_line(const struct printer *printer, enum style style, const char *start, struct text rest)
{
    cleanup_buffer struct buffer line = { 0 };
    buffer_add_string(&line, start);
    buffer_add(&line, rest);
    style_add(printer->out, printer->style->color ? style : STYLE_PLAIN, buffer_text(&line));
    buffer_add_byte(printer->out, '\n');
}

static void add_heading(const struct printer *printer, const struct change *change, const char *verdict)
{
    add_line(printer, wordings[change->kind].style, arena_printf(printer->arena, "%s ", change->subject->heading),
             text_of(verdict));
}

static int drop_hidden_lines(struct diff_rows *out, const struct printer *printer, const struct diff_rows *rows,
                             struct error **error)
{
    vector_each(row, rows) {
        bool is_hidden = false;
        for (size_t i = 0; i < printer->patterns.count && !is_hidden; i++) {
            if (regex_matches(&is_hidden, printer->patterns.items[i], row->text, error) < 0)
                return -1;
        }
        if (!is_hidden)
            vector_push(printer->arena, out, *row);
    }
    return 0;
}

/* The first row from `start` on that is added or removed, or the number of rows. */
static size_t next_edit(const struct diff_rows *rows, size_t start)
{
    while (start < rows->count && rows->items[start].sign == ' ')
        start++;
    return start;
}

static void add_rows(const struct printer *printer, const struct diff_rows *rows)
{
    const size_t context = printer->style->context < 0 ? rows->count : (size_t)printer->style->context;
    size_t edit = next_edit(rows, 0), shown_until = 0;
    bool is_skipping = false;
    for (size_t i = 0; i < rows->count; i++) {
        const struct diff_row *row = &rows->items[i];
        const bool is_shown = i < shown_until || (edit < rows->count && edit - i <= context);
        if (is_shown && row->sign == ' ')
            add_line(printer, STYLE_PLAIN, row->text.length ? "  " : "", row->text);
        else if (is_shown)
            add_line(printer, row->sign == '+' ? STYLE_GOOD : STYLE_BAD, row->sign == '+' ? "+ " : "- ", row->text);
        else if (!is_skipping)
            buffer_add_string(printer->out, "...\n");
        is_skipping = !is_shown;
        if (i == edit) {
            shown_until = i + 1 + context;
            edit = next_edit(rows, i + 1);
        }
    }
}

static int add_diff(const struct printer *printer, const struct change *change, struct error **error)
{
    struct diff_rows rows = { 0 };
    if (drop_hidden_lines(&rows, printer, &change->rows, error) < 0)
        return -1;
    const bool is_empty = next_edit(&rows, 0) == rows.count;
    add_heading(printer, change,
                is_empty && change->kind == CHANGE_MODIFY ? "has changed, but diff is empty after suppression."
                                                          : wordings[change->kind].as_done);
    if (strings_contain(&printer->style->hidden_kinds, change->subject->kind))
        add_line(printer, STYLE_WARNING, "+ Changes suppressed on sensitive content of type ",
                 text_of(change->subject->kind));
    else if (!is_empty)
        add_rows(printer, &rows);
    return 0;
}

static int add_diffs(struct printer *printer, const struct changes *changes, struct error **error)
{
    vector_each(pattern, &printer->style->hidden_lines) {
        struct regex *regex;
        if (regex_compile(&regex, printer->arena, text_of(*pattern), error) < 0)
            return error_wrap(error, "--suppress-output-line-regex");
        vector_push(printer->arena, &printer->patterns, regex);
    }
    vector_each(change, changes) {
        if (add_diff(printer, change, error) < 0)
            return -1;
    }
    return 0;
}

static void add_summary(const struct printer *printer, const struct changes *changes)
{
    size_t counts[CHANGE_KINDS] = { 0 };
    vector_each(change, changes) {
        add_heading(printer, change, wordings[change->kind].as_planned);
        counts[change->kind]++;
    }
    buffer_printf(printer->out, "Plan: %zu to add, %zu to change, %zu to destroy, 0 to change ownership.\n",
                  counts[CHANGE_ADD], counts[CHANGE_MODIFY], counts[CHANGE_REMOVE]);
}

static const struct value_type entry_type = {
    .name = "diff.ReportTemplateSpec",
    .kind = "struct",
    .fields = (const struct value_field[]){ { "API", "api" },
                                            { "Kind", "kind" },
                                            { "Namespace", "namespace" },
                                            { "Name", "name" },
                                            { "Change", "change" },
                                            { 0 } },
};

static struct value entries_of(struct arena *arena, const struct changes *changes)
{
    struct list *entries = list_new(arena, changes->count);
    vector_each(change, changes) {
        const struct compared *subject = change->subject;
        const char *const fields[] = { subject->api, subject->kind, subject->namespace, subject->name,
                                       wordings[change->kind].name };
        struct value entry = value_struct_new(arena, &entry_type, NULL);
        for (size_t i = 0; i < ARRAY_LENGTH(fields); i++)
            entry.structure->fields[i] = value_cstring(fields[i]);
        list_push(arena, entries, entry);
    }
    return value_list(entries);
}

/* The plugin's own `last INDEX LIST`, in place of the one that charts have. */
static int is_last_index(struct value *result, const struct template_call *call, UNUSED struct error **error)
{
    *result = value_bool(call->arguments[0].integer == (int64_t)call->arguments[1].list->count - 1);
    return 0;
}

static int add_from_template(const struct printer *printer, struct value entries, struct error **error)
{
    static const struct template_function functions[] = { { "last", is_last_index, { ARG_INT, ARG_LIST } }, { 0 } };
    const char *path = printer->style->template_file;
    struct template_set *set = template_set_new(printer->arena, &(struct template_options){ functions });
    struct text source;
    if (file_read(&source, printer->arena, path, MIB, error) < 0 || template_parse(set, path, source, error) < 0 ||
        template_execute(printer->out, set, path, entries, error) < 0)
        return -1;
    buffer_add_byte(printer->out, '\n');
    return 0;
}

int changes_print(const struct changes *changes, const struct changes_style *style, struct arena *arena,
                  struct error **error)
{
    cleanup_buffer struct buffer out = { 0 };
    struct printer printer = { style, arena, &out };
    int result = 0;
    if (style->format == CHANGES_DIFF)
        result = add_diffs(&printer, changes, error);
    else if (style->format == CHANGES_SIMPLE)
        add_summary(&printer, changes);
    else if (style->format == CHANGES_TEMPLATE && style->template_file)
        result = add_from_template(&printer, entries_of(arena, changes), error);
    else
        return print_value(entries_of(arena, changes), OUTPUT_JSON, error);
    if (result == 0)
        print_text(buffer_text(&out));
    return result;
}
