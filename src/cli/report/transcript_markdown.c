/* The Markdown of --summary: the outcome and its cause first, then the phases and hooks of each operation. */
#include "cli/report/transcript.h"

#include "cli/output/markdown.h"
#include "gocompat/duration.h"

/* Past this many, only hooks that did not succeed get a row. */
#define MOST_HOOKS_LISTED 100

static const char *const results[] = {
    [SPAN_PLANNED] = "not run",
    [SPAN_RUNNING] = "⏳ unfinished",
    [SPAN_DONE] = "✅ succeeded",
    [SPAN_FAILED] = "❌ failed",
};

static void add_outcome(struct buffer *out, const struct transcript *transcript)
{
    const struct duration_label time = duration_label(transcript->finished - transcript->timeline->started);
    if (!transcript->failure) {
        buffer_printf(out, "\n## ✅ hookrun %s succeeded in %s\n", transcript->command, time.text);
        return;
    }
    buffer_printf(out, "\n## ❌ hookrun %s failed after %s\n\n", transcript->command, time.text);
    markdown_add_block(out, "text", text_of(transcript->failure));
}

static void add_warnings(struct buffer *out, const struct transcript *transcript)
{
    if (!transcript->warning_count)
        return;
    cleanup_buffer struct buffer lines = { 0 };
    vector_each(warning, &transcript->warnings)
        buffer_printf(&lines, "%s\n", *warning);
    if (transcript->warning_count > transcript->warnings.count)
        buffer_printf(&lines, "and %zu more\n", transcript->warning_count - transcript->warnings.count);
    buffer_printf(out, "\n⚠️ %zu warning%s:\n\n", transcript->warning_count,
                  plural_ending(transcript->warning_count));
    markdown_add_block(out, "text", buffer_text(&lines));
}

static void add_phase(struct buffer *out, const struct timeline_phase *phase, int64_t now)
{
    buffer_add_string(out, "| ");
    markdown_add_text(out, text_of(phase->name));
    buffer_printf(out, " | %s | %s | ", results[phase->span.state],
                  phase->span.state == SPAN_PLANNED ? "" : duration_label(span_length(phase->span, now)).text);
    timeline_add_tally(out, phase);
    buffer_add_string(out, " |\n");
}

static void add_hook(struct buffer *out, const struct transcript_hook *hook, int64_t now)
{
    const struct timeline_item *item = hook->item;
    buffer_add_string(out, "| ");
    markdown_add_code(out, text_of(item->label));
    buffer_add_string(out, " | ");
    markdown_add_text(out, text_of(item->phase ? item->phase->name : ""));
    if (hook->origin == HOOK_CREATED || hook->origin == HOOK_REATTACHED)
        buffer_printf(out, " | %s | %s |\n", results[item->span.state],
                      duration_label(span_length(item->span, now)).text);
    else
        buffer_printf(out, " | %s in an earlier run |  |\n", results[item->span.state]);
}

static void add_hooks(struct buffer *out, const struct transcript_operation *operation, int64_t now)
{
    if (operation->hooks.count)
        buffer_add_string(out, "\n| Hook | Phase | Result | Time |\n|---|---|---|--:|\n");
    size_t listed = 0;
    vector_each(hook, &operation->hooks) {
        if (listed < MOST_HOOKS_LISTED || (*hook)->item->span.state != SPAN_DONE) {
            add_hook(out, *hook, now);
            listed++;
        }
    }
    if (listed < operation->hooks.count)
        buffer_printf(out, "\n%zu more succeeded.\n", operation->hooks.count - listed);
}

void transcript_add_markdown(struct buffer *out, const struct transcript *transcript)
{
    add_outcome(out, transcript);
    add_warnings(out, transcript);
    if (!transcript->operations.count)
        buffer_add_string(out, "\nNo phase was run.\n");
    vector_each(operation, &transcript->operations) {
        buffer_add_string(out, "\n### ");
        markdown_add_text(out, text_of(operation->title));
        buffer_add_byte(out, '\n');
        if (operation->end_phase > operation->first_phase)
            buffer_add_string(out, "\n| Phase | Result | Time | Details |\n|---|---|--:|---|\n");
        for (size_t i = operation->first_phase; i < operation->end_phase; i++)
            add_phase(out, transcript->timeline->phases.items[i], transcript->finished);
        add_hooks(out, operation, transcript->finished);
    }
    buffer_add_byte(out, '\n');
}
