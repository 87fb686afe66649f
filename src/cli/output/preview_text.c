/* A plan as text for a terminal. */
#include "cli/output/preview_formats.h"

#include "cli/output/summary.h"

#include <inttypes.h>

static const struct {
    enum style style;
    const char *counted;
} looks[PREVIEW_ACTIONS] = {
    [PREVIEW_CREATE] = { STYLE_GOOD, "to create" },   [PREVIEW_UPDATE] = { STYLE_WARNING, "to update" },
    [PREVIEW_DELETE] = { STYLE_BAD, "to delete" },    [PREVIEW_KEEP] = { STYLE_BUSY, "to keep" },
    [PREVIEW_UNCHANGED] = { STYLE_DIM, "unchanged" },
};

struct page {
    struct arena *arena;
    const struct preview *preview;
    bool color;
    struct buffer out;
};

static void add(struct page *page, enum style style, struct text text)
{
    style_add(&page->out, page->color ? style : STYLE_PLAIN, text);
}

static void add_line(struct page *page, enum style style, const char *line)
{
    add(page, style, text_of(line));
    buffer_add_byte(&page->out, '\n');
}

static const char *describe_hook(struct arena *arena, const struct resource *resource)
{
    struct strings policies = preview_delete_policies(arena, resource);
    return arena_printf(arena, "weight %" PRId64 "; delete policy %s", resource->hook->definition.weight,
                        policies.count ? strings_join(arena, &policies, ", ") : "none");
}

static const char *remarks_on(struct arena *arena, const struct preview_step *step)
{
    const struct resource *resource = step->resource;
    struct strings remarks = { 0 }, needs = preview_needs(arena, step);
    if (step->action == PREVIEW_RUN || step->action == PREVIEW_SKIP)
        vector_push(arena, &remarks, describe_hook(arena, resource));
    if (needs.count)
        vector_push(arena, &remarks, arena_printf(arena, "needs %s", strings_join(arena, &needs, ", ")));
    if (step->note)
        vector_push(arena, &remarks, step->note);
    return remarks.count ? arena_printf(arena, "  (%s)", strings_join(arena, &remarks, "; ")) : "";
}

static void add_step(struct page *page, const struct preview_step *step)
{
    add(page, looks[step->action].style,
        text_of(arena_printf(page->arena, "   %-7s", preview_action_name(step->action))));
    add(page, STYLE_PLAIN, text_of(preview_label(page->arena, page->preview, step->resource)));
    if (step->refusal)
        add(page, STYLE_BAD, TEXT("  (refused)"));
    if (step->destroys)
        add(page, STYLE_BAD, text_of(arena_printf(page->arena, "  DESTROYS DATA: %s", step->destroys)));
    add_line(page, STYLE_DIM, remarks_on(page->arena, step));
}

static void add_phase(struct page *page, const struct preview_phase *shown, size_t number)
{
    const struct phase *phase = shown->phase;
    const char *name = arena_printf(page->arena, "%s%s", phase->name, phase->kind == PHASE_HOOKS ? " hooks" : "");
    add_line(page, STYLE_BOLD,
             phase->follows_failure ? arena_printf(page->arena, "If any of that fails: %s", name)
                                    : arena_printf(page->arena, "%zu. %s", number, name));
    size_t unchanged = 0, awaited = 0;
    bool is_leaving = false;
    vector_each(step, &shown->steps) {
        is_leaving |= step->step->action == ACTION_AWAIT_GONE;
        if (step->action == PREVIEW_UNCHANGED)
            unchanged++;
        else if (phase->kind == PHASE_WAIT && step->step->action != ACTION_SETTLE)
            awaited++;
        else
            add_step(page, step);
    }
    if (unchanged)
        add_line(page, STYLE_DIM,
                 arena_printf(page->arena, "   %zu object%s unchanged", unchanged, plural_ending(unchanged)));
    if (awaited)
        add_line(page, STYLE_DIM,
                 arena_printf(page->arena, "   %zu object%s to %s", awaited, plural_ending(awaited),
                              is_leaving ? "be gone" : "become ready"));
}

static void add_phases(struct page *page)
{
    for (size_t i = 0; i < page->preview->phases.count; i++)
        add_phase(page, &page->preview->phases.items[i], i + 1);
}

static enum style style_of_line(struct text line)
{
    switch (line.length ? line.data[0] : ' ') {
    case '+':
        return STYLE_GOOD;
    case '-':
        return STYLE_BAD;
    case '@':
        return STYLE_BUSY;
    default:
        return STYLE_PLAIN;
    }
}

static void add_diff(struct page *page, const char *what, const struct resource *resource, struct text diff)
{
    buffer_add_byte(&page->out, '\n');
    add_line(page, STYLE_BOLD,
             arena_printf(page->arena, "==> %s %s", what, preview_label(page->arena, page->preview, resource)));
    for (struct text rest = diff, line; rest.length && text_split(&line, &rest, '\n');) {
        add(page, style_of_line(line), line);
        buffer_add_byte(&page->out, '\n');
    }
}

const char *preview_counts(struct arena *arena, const struct preview *preview)
{
    const size_t *counts = preview->counts;
    struct strings parts = { 0 };
    for (size_t action = 0; action < PREVIEW_ACTIONS; action++) {
        if (looks[action].counted && (counts[action] || action != PREVIEW_KEEP))
            vector_push(arena, &parts, arena_printf(arena, "%zu %s", counts[action], looks[action].counted));
    }
    const char *heading = preview->hook_changes.count ? "Only hooks change" : "No changes";
    return arena_printf(arena, "%s: %s; %zu hook%s to run.", preview_has_changes(preview) ? "Plan" : heading,
                        strings_join(arena, &parts, ", "), counts[PREVIEW_RUN], plural_ending(counts[PREVIEW_RUN]));
}

const char *preview_hook_counts(struct arena *arena, const struct preview *preview)
{
    size_t counts[HOOK_IS_GONE + 1] = { 0 };
    vector_each(change, &preview->hook_changes)
        counts[change->kind]++;
    if (!preview->plan->base || preview->hook_changes.count == 0)
        return NULL;
    return arena_printf(arena, "Hooks: %zu new, %zu changed, %zu gone.", counts[HOOK_IS_NEW], counts[HOOK_IS_CHANGED],
                        counts[HOOK_IS_GONE]);
}

struct text preview_as_text(struct arena *arena, const struct preview *preview, bool color)
{
    struct page *page = &(struct page){ arena, preview, color };
    const struct revision *revision = preview->plan->revision;
    add_line(page, STYLE_PLAIN,
             arena_printf(page->arena, "Would %s %s in namespace %s: revision %d, chart %s\n",
                          operation_name(preview->plan->operation), revision->name, revision->namespace,
                          revision->number, summary_chart(page->arena, revision)));
    add_phases(page);
    vector_each(phase, &preview->phases) {
        vector_each(step, &phase->steps) {
            if (step->diff.length)
                add_diff(page, preview_action_name(step->action), step->resource, step->diff);
        }
    }
    vector_each(change, &preview->hook_changes)
        add_diff(page, arena_printf(page->arena, "hook %s:", hook_change_name(change->kind)), change->resource,
                 change->diff);
    buffer_add_byte(&page->out, '\n');
    const char *hooks = preview_hook_counts(arena, preview);
    if (hooks)
        add_line(page, STYLE_BOLD, hooks);
    add_line(page, STYLE_BOLD, preview_counts(arena, preview));
    return buffer_finish(&page->out, arena);
}

struct text preview_steps_as_text(struct arena *arena, const struct preview *preview)
{
    struct page page = { arena, preview };
    add_phases(&page);
    return buffer_finish(&page.out, arena);
}
