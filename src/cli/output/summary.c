#include "cli/output/summary.h"

#include "chart/values.h"

#include <unistd.h>

struct zoned_time summary_zoned_time(struct arena *arena, struct timestamp time)
{
    const struct zone *zone = time.offset ? zone_local(arena) : &zone_utc;
    if (zone_setting_at(zone, time.seconds).offset != time.offset)
        zone = zone_fixed(arena, TEXT(""), time.offset);
    return (struct zoned_time){ time.set ? time.seconds : calendar_seconds(1, 1, 1), time.nanoseconds, zone };
}

const char *summary_time(struct arena *arena, struct timestamp time, const char *layout)
{
    cleanup_arena struct arena *scratch = arena_new();
    struct buffer out = { 0 };
    time_layout_format(&out, text_of(layout), summary_zoned_time(scratch, time));
    return buffer_finish(&out, arena).data;
}

enum style summary_status_style(enum revision_status status)
{
    if (revision_status_is_pending(status) || status == STATUS_UNINSTALLING)
        return STYLE_WARNING;
    if (status == STATUS_FAILED || status == STATUS_UNKNOWN)
        return STYLE_BAD;
    return status == STATUS_DEPLOYED ? STYLE_GOOD : STYLE_PLAIN;
}

const char *summary_chart(struct arena *arena, const struct revision *revision)
{
    return arena_printf(arena, "%.*s-%.*s", TEXT_ARG(revision_chart_field(revision, "name")),
                        TEXT_ARG(revision_chart_field(revision, "version")));
}

int summary_computed_values(struct map **out, struct arena *arena, const struct revision *revision,
                            struct error **error)
{
    struct chart chart = revision_stored_chart(arena, revision);
    return values_coalesce(out, arena, &chart, revision->config ? revision->config : map_new(arena), NULL, error);
}

void summary_print_hooks(const struct revision *revision)
{
    vector_each(hook, &revision->hooks) {
        print_format("---\n# Source: %s\n", hook->definition.path);
        print_text(hook->definition.contents);
        print_text(TEXT("\n"));
    }
}

void summary_print_notes(struct text notes)
{
    print_text(TEXT("NOTES:\n"));
    if (isatty(STDOUT_FILENO)) {
        cleanup_buffer struct buffer lines = { 0 };
        buffer_add_replacing(&lines, notes, TEXT("\r\n"), TEXT("\n"));
        print_format("%s", buffer_string(&lines));
    } else {
        print_text(notes);
    }
    print_text(TEXT("\n"));
}

static void print_styled(const char *label, struct text value, enum style style)
{
    cleanup_buffer struct buffer line = { 0 };
    buffer_printf(&line, "%s: ", label);
    style_add(&line, style, value);
    buffer_add_byte(&line, '\n');
    print_text(buffer_text(&line));
}

void summary_print_field(const char *label, struct text value)
{
    print_styled(label, value, STYLE_PLAIN);
}

static void print_tests(const struct revision *revision, struct arena *arena)
{
    bool has_tests = false;
    vector_each(hook, &revision->hooks) {
        if (!strings_contain(&hook->definition.events, "test"))
            continue;
        has_tests = true;
        if (!hook->last_run.started.set)
            continue;
        summary_print_field("TEST SUITE", text_of(arena_printf(arena, "    %s", hook->definition.name)));
        print_format("Last Started:   %s\nLast Completed: %s\nPhase:          %s\n",
                     summary_time(arena, hook->last_run.started, LAYOUT_ANSIC),
                     summary_time(arena, hook->last_run.completed, LAYOUT_ANSIC),
                     hook_state_name(hook->last_run.state));
    }
    if (!has_tests)
        print_text(TEXT("TEST SUITE: None\n"));
}

static int print_values(const char *heading, struct map *values, struct error **error)
{
    print_format("%s:\n", heading);
    if (print_value(values ? value_map(values) : VALUE_NONE, OUTPUT_YAML, error) < 0)
        return -1;
    print_text(TEXT("\n"));
    return 0;
}

int summary_print(const struct revision *revision, enum output_format format, const struct summary_parts *parts,
                  struct arena *arena, struct error **error)
{
    if (format != OUTPUT_TABLE)
        return print_value(value_map(record_to_value(arena, revision)), format, error);

    summary_print_field("NAME", text_of(revision->name));
    if (revision->last_deployed.set)
        summary_print_field("LAST DEPLOYED", text_of(summary_time(arena, revision->last_deployed, LAYOUT_ANSIC)));
    print_styled("NAMESPACE", text_of(revision->namespace), parts->color ? STYLE_BUSY : STYLE_PLAIN);
    print_styled("STATUS", text_of(revision_status_name(revision->status)),
                 parts->color ? summary_status_style(revision->status) : STYLE_PLAIN);
    print_format("REVISION: %d\n", revision->number);
    if (parts->chart) {
        summary_print_field("CHART", revision_chart_field(revision, "name"));
        summary_print_field("VERSION", revision_chart_field(revision, "version"));
        summary_print_field("APP_VERSION", revision_chart_field(revision, "appVersion"));
    }
    summary_print_field("DESCRIPTION", text_of(revision->description));
    if (parts->unfinished)
        summary_print_field("UNFINISHED", text_of(parts->unfinished));
    if (parts->resources.length)
        print_format("RESOURCES:\n%.*s\n", TEXT_ARG(parts->resources));
    print_tests(revision, arena);

    struct map *computed;
    if (parts->values && (summary_computed_values(&computed, arena, revision, error) < 0 ||
                          print_values("USER-SUPPLIED VALUES", revision->config, error) < 0 ||
                          print_values("COMPUTED VALUES", computed, error) < 0))
        return -1;
    if (parts->manifest) {
        print_text(TEXT("HOOKS:\n"));
        summary_print_hooks(revision);
        print_text(TEXT("MANIFEST:\n"));
        print_text(revision->manifest);
        print_text(TEXT("\n"));
    }
    if (!parts->no_notes && revision->notes.length)
        summary_print_notes(text_trim(revision->notes));
    return 0;
}
