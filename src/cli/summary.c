#include "cli/summary.h"

#include "base/time_layout.h"
#include "base/utf8.h"
#include "chart/values.h"

const char *summary_time(struct arena *arena, struct timestamp time, const char *layout)
{
    cleanup_arena struct arena *scratch = arena_new();
    const struct zone *zone = time.offset ? zone_local(scratch) : &zone_utc;
    if (zone_setting_at(zone, time.seconds).offset != time.offset)
        zone = zone_fixed(scratch, TEXT(""), time.offset);
    struct buffer out = { 0 };
    int64_t seconds = time.set ? time.seconds : calendar_seconds(1, 1, 1);
    time_layout_format(&out, text_of(layout), (struct zoned_time){ seconds, time.nanoseconds, zone });
    return buffer_finish(&out, arena).data;
}

const char *summary_chart(struct arena *arena, const struct release *release)
{
    return arena_printf(arena, "%.*s-%.*s", TEXT_ARG(release_chart_field(release, "name")),
                        TEXT_ARG(release_chart_field(release, "version")));
}

int summary_computed_values(struct map **out, struct arena *arena, const struct release *release, struct error **error)
{
    struct chart chart = release_stored_chart(arena, release);
    return values_coalesce(out, arena, &chart, release->config ? release->config : map_new(arena), NULL, error);
}

void summary_print_hooks(const struct release *release)
{
    vector_each(hook, &release->hooks) {
        print_format("---\n# Source: %s\n", hook->definition.path);
        print_text(hook->definition.contents);
        print_text(TEXT("\n"));
    }
}

static void print_field(const char *label, struct text value)
{
    cleanup_buffer struct buffer line = { 0 };
    buffer_printf(&line, "%s: ", label);
    utf8_add_printable(&line, value);
    buffer_add_byte(&line, '\n');
    print_text(buffer_text(&line));
}

static void print_tests(const struct release *release, struct arena *arena)
{
    bool has_tests = false;
    vector_each(hook, &release->hooks) {
        if (!strings_contain(&hook->definition.events, "test"))
            continue;
        has_tests = true;
        if (!hook->last_run.started.set)
            continue;
        print_format("TEST SUITE:     %s\nLast Started:   %s\nLast Completed: %s\nPhase:          %s\n",
                     hook->definition.name, summary_time(arena, hook->last_run.started, LAYOUT_ANSIC),
                     summary_time(arena, hook->last_run.completed, LAYOUT_ANSIC),
                     hook_phase_name(hook->last_run.phase));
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

int summary_print(const struct release *release, enum output_format format, const struct summary_parts *parts,
                  struct arena *arena, struct error **error)
{
    if (format != OUTPUT_TABLE)
        return print_value(value_map(record_to_value(arena, release)), format, error);

    print_field("NAME", text_of(release->name));
    if (release->last_deployed.set)
        print_field("LAST DEPLOYED", text_of(summary_time(arena, release->last_deployed, LAYOUT_ANSIC)));
    print_format("NAMESPACE: %s\nSTATUS: %s\nREVISION: %d\n", release->namespace, release_status_name(release->status),
                 release->revision);
    if (parts->chart) {
        print_field("CHART", release_chart_field(release, "name"));
        print_field("VERSION", release_chart_field(release, "version"));
        print_field("APP_VERSION", release_chart_field(release, "appVersion"));
    }
    print_field("DESCRIPTION", text_of(release->description));
    if (parts->resources.length)
        print_format("RESOURCES:\n%.*s\n", TEXT_ARG(parts->resources));
    print_tests(release, arena);

    struct map *computed;
    if (parts->values && (summary_computed_values(&computed, arena, release, error) < 0 ||
                          print_values("USER-SUPPLIED VALUES", release->config, error) < 0 ||
                          print_values("COMPUTED VALUES", computed, error) < 0))
        return -1;
    if (parts->manifest) {
        print_text(TEXT("HOOKS:\n"));
        summary_print_hooks(release);
        print_text(TEXT("MANIFEST:\n"));
        print_text(release->manifest);
        print_text(TEXT("\n"));
    }
    if (!parts->no_notes && release->notes.length)
        print_format("NOTES:\n%.*s\n", TEXT_ARG(text_trim(release->notes)));
    return 0;
}
