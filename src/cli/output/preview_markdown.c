/* A plan as Markdown that fits in a comment on a pull request. Lengths are in bytes, which are never fewer than the
 * characters. */
#include "cli/output/preview_formats.h"

#include "base/utf8.h"
#include "cli/output/markdown.h"
#include "cli/output/summary.h"

#define LIMIT 60000
#define CLOSING_ROOM 200 /* to say what was left out */
#define LIST_ROOM 10000  /* for each of the refusals, the warnings and the steps */
#define LONGEST_MESSAGE 1000
#define LONGEST_NAME 300
#define LEAST_OF_A_DIFF 1000

struct fold {
    const char *title;
    struct text diff;
};

struct folds {
    struct fold *items;
    size_t count, capacity;
};

static void add_heading(struct buffer *out, struct arena *arena, const struct preview *preview)
{
    const struct revision *revision = preview->plan->revision;
    const char *hooks = preview_hook_counts(arena, preview);
    buffer_printf(out, "### Would %s ", operation_name(preview->plan->operation));
    markdown_add_code(out, text_of(revision->name));
    buffer_add_string(out, " in namespace ");
    markdown_add_code(out, utf8_cut(text_of(revision->namespace), LONGEST_NAME));
    buffer_printf(out, "\n\n**%s**%s%s\n\nRevision %d, chart ", preview_counts(arena, preview), hooks ? " " : "",
                  hooks ? hooks : "", revision->number);
    markdown_add_code(out, utf8_cut(text_of(summary_chart(arena, revision)), LONGEST_NAME));
    buffer_add_string(out, ".\n");
}

/* The warnings say which, but may be too many to show. */
static void add_destruction(struct buffer *out, const struct preview *preview)
{
    size_t count = 0;
    vector_each(phase, &preview->phases) {
        vector_each(step, &phase->steps)
            count += step->destroys != NULL;
    }
    if (count)
        buffer_printf(out, "\n**%zu %s data.**\n", count, count == 1 ? "step destroys" : "steps destroy");
}

static void add_messages(struct buffer *out, const char *heading, const struct strings *messages)
{
    if (messages->count)
        buffer_printf(out, "\n#### %s\n\n", heading);
    size_t end = out->length + LIST_ROOM;
    for (size_t i = 0; i < messages->count; i++) {
        size_t start = out->length;
        struct text message = text_of(messages->items[i]);
        buffer_add_string(out, "- ");
        markdown_add_text(out, utf8_cut(message, LONGEST_MESSAGE));
        buffer_add_string(out, message.length > LONGEST_MESSAGE ? "…\n" : "\n");
        if (out->length > end) {
            out->length = start;
            buffer_printf(out, "- and %zu more\n", messages->count - i);
            return;
        }
    }
}

/* As many whole lines as fit in `room`, or else the start of the first. */
static struct text first_lines(struct text text, size_t room)
{
    struct text start = utf8_cut(text, room);
    size_t end = start.length;
    while (end > 0 && start.length < text.length && start.data[end - 1] != '\n')
        end--;
    return end ? text_slice(start, 0, end) : start;
}

/* Escapes and fences make a block longer than its text, so it is measured once it is written. */
static void add_block(struct buffer *out, const char *language, struct text text, size_t room)
{
    size_t start = out->length, lines = 0;
    struct text shown;
    for (size_t tried = room;; tried = shown.length * 3 / 4) {
        shown = first_lines(text, tried);
        out->length = start;
        markdown_add_block(out, language, shown);
        if (out->length - start <= room || shown.length == 0)
            break;
    }
    for (size_t i = shown.length; i < text.length; i++)
        lines += text.data[i] == '\n';
    if (lines)
        buffer_printf(out, "\nCut short: %zu more line%s.\n", lines, plural_ending(lines));
}

/* Hooks come first: they are what cannot be taken back. */
static struct folds folds_of(struct arena *arena, const struct preview *preview)
{
    struct folds folds = { 0 };
    vector_each(change, &preview->hook_changes) {
        const char *label = preview_label(arena, preview, change->resource);
        vector_push(
            arena, &folds,
            (struct fold){ arena_printf(arena, "hook %s: %s", hook_change_name(change->kind), label), change->diff });
    }
    vector_each(phase, &preview->phases) {
        vector_each(step, &phase->steps) {
            if (!step->diff.length)
                continue;
            const char *label = preview_label(arena, preview, step->resource);
            vector_push(
                arena, &folds,
                (struct fold){ arena_printf(arena, "%s %s", preview_action_name(step->action), label), step->diff });
        }
    }
    return folds;
}

/* Returns how many fit, if each may have `room`. */
static size_t add_folds(struct buffer *out, const struct folds *folds, size_t room)
{
    for (size_t i = 0; i < folds->count; i++) {
        size_t start = out->length;
        buffer_add_string(out, "\n<details><summary>");
        markdown_add_text(out, utf8_cut(text_of(folds->items[i].title), LONGEST_NAME));
        buffer_add_string(out, "</summary>\n\n");
        add_block(out, "diff", folds->items[i].diff, room);
        buffer_add_string(out, "\n</details>\n");
        if (out->length > LIMIT - CLOSING_ROOM) {
            out->length = start;
            return i;
        }
    }
    return folds->count;
}

/* The longest are cut first, so that one large object does not crowd out the others. */
static void add_diffs(struct buffer *out, const struct folds *folds)
{
    size_t start = out->length, shown;
    for (size_t room = LIMIT;; room = room * 3 / 4) {
        out->length = start;
        shown = add_folds(out, folds, room);
        if (shown == folds->count || room <= LEAST_OF_A_DIFF)
            break;
    }
    if (shown < folds->count)
        buffer_printf(out, "\nLeft out for length: %zu more diff%s. `hookrun plan` without `-o` shows all.\n",
                      folds->count - shown, plural_ending(folds->count - shown));
}

struct text preview_as_markdown(struct arena *arena, const struct preview *preview, const struct strings *warnings)
{
    struct buffer out = { 0 };
    const struct folds folds = folds_of(arena, preview);
    add_heading(&out, arena, preview);
    add_destruction(&out, preview);
    add_messages(&out, "Refused", &preview->check->refusals);
    add_messages(&out, "Warnings", warnings);
    if (preview->phases.count) {
        buffer_add_string(&out, "\n#### Steps\n\n");
        add_block(&out, "", preview_steps_as_text(arena, preview), LIST_ROOM);
    }
    add_diffs(&out, &folds);
    return buffer_finish(&out, arena);
}
