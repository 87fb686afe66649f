#include "cli/output/release_template.h"
#include "cli/output/summary.h"
#include "cli/viewing.h"
#include "release/store/store.h"
#include "value/fields.h"

struct get_options {
    struct viewing_options viewing;
    bool all_values;
    const char *template;
    int (*print)(const struct revision *revision, const struct session *session, struct error **error);
};

static const struct flag values_flags[] = {
    { "all", FLAG_BOOL, offsetof(struct get_options, all_values), "include the chart's defaults", 'a' },
    { .type = FLAG_GROUP, .group = viewing_output_flags },
    { 0 },
};

static const struct flag all_flags[] = {
    { "template", FLAG_STRING, offsetof(struct get_options, template),
      "print through a Go template, such as {{.Release.Name}}", .placeholder = "TEMPLATE" },
    { .type = FLAG_GROUP, .group = viewing_flags },
    { 0 },
};

static int print_values(const struct revision *revision, const struct session *session, struct error **error)
{
    const struct get_options *options = session->options;
    struct map *values = revision->config;
    if (options->all_values && summary_computed_values(&values, session->arena, revision, error) < 0)
        return -1;
    if (options->viewing.output == OUTPUT_TABLE)
        print_format("%s VALUES:\n", options->all_values ? "COMPUTED" : "USER-SUPPLIED");
    return print_value(values ? value_map(values) : VALUE_NONE, options->viewing.output, error);
}

static int print_manifest(const struct revision *revision, UNUSED const struct session *session,
                          UNUSED struct error **error)
{
    print_text(revision->manifest);
    print_text(TEXT("\n"));
    return 0;
}

static int print_hooks(const struct revision *revision, UNUSED const struct session *session,
                       UNUSED struct error **error)
{
    summary_print_hooks(revision);
    return 0;
}

static int print_notes(const struct revision *revision, UNUSED const struct session *session,
                       UNUSED struct error **error)
{
    if (revision->notes.length)
        summary_print_notes(revision->notes);
    return 0;
}

/* Helm shows its own labels beside the user's, unless a revision is asked for. May be NULL. */
static struct map *labels_of(const struct revision *revision, const struct session *session)
{
    const struct get_options *options = session->options;
    return options->viewing.revision > 0 ? revision->labels : store_labels(session->arena, revision);
}

static struct text join_pairs(struct arena *arena, struct value map)
{
    struct strings pairs = { 0 };
    for (size_t i = 0; map.kind == VALUE_MAP && i < map.map->count; i++) {
        const struct map_entry *entry = map_sorted(map.map)[i];
        vector_push(arena, &pairs,
                    arena_printf(arena, "%.*s=%.*s", TEXT_ARG(entry->key), TEXT_ARG(value_text(entry->value))));
    }
    return text_of(strings_join(arena, &pairs, ","));
}

static struct text join_names(struct arena *arena, struct value list)
{
    struct strings names = { 0 };
    for (size_t i = 0; list.kind == VALUE_LIST && i < list.list->count; i++)
        vector_push(arena, &names, arena_string(arena, value_text(value_at(list.list->items[i], "name"))));
    strings_sort(&names);
    return text_of(strings_join(arena, &names, ","));
}

static void print_metadata_lines(const struct revision *revision, const struct map *fields, struct arena *arena)
{
    summary_print_field("NAME", text_of(revision->name));
    summary_print_field("CHART", value_text(map_get(fields, "chart")));
    summary_print_field("VERSION", value_text(map_get(fields, "version")));
    summary_print_field("APP_VERSION", value_text(map_get(fields, "appVersion")));
    summary_print_field("ANNOTATIONS", join_pairs(arena, map_get(fields, "annotations")));
    summary_print_field("LABELS", join_pairs(arena, map_get(fields, "labels")));
    summary_print_field("DEPENDENCIES", join_names(arena, map_get(fields, "dependencies")));
    print_format("NAMESPACE: %s\nREVISION: %d\nSTATUS: %s\n", revision->namespace, revision->number,
                 revision_status_name(revision->status));
    summary_print_field("DEPLOYED_AT", value_text(map_get(fields, "deployedAt")));
    print_format("APPLY_METHOD: %s-side apply%s\n", revision_is_server_side(revision) ? "server" : "client",
                 string_equal(revision->apply_method, "") ? " (defaulted)" : "");
}

static int print_metadata(const struct revision *revision, const struct session *session, struct error **error)
{
    const struct get_options *options = session->options;
    struct map *fields = map_new_ordered(session->arena);
    map_set(fields, TEXT("name"), value_cstring(revision->name));
    map_set(fields, TEXT("chart"), value_string(revision_chart_field(revision, "name")));
    map_set(fields, TEXT("version"), value_string(revision_chart_field(revision, "version")));
    map_set(fields, TEXT("appVersion"), value_string(revision_chart_field(revision, "appVersion")));
    fields_put(fields, "annotations", value_at(revision->chart, "metadata.annotations"));
    fields_put(fields, "labels", value_map(labels_of(revision, session)));
    fields_put(fields, "dependencies", value_at(revision->chart, "metadata.dependencies"));
    map_set(fields, TEXT("namespace"), value_cstring(revision->namespace));
    map_set(fields, TEXT("revision"), value_int(revision->number));
    map_set(fields, TEXT("status"), value_cstring(revision_status_name(revision->status)));
    fields_put_string(fields, "deployedAt", summary_time(session->arena, revision->last_deployed, LAYOUT_RFC3339));
    fields_put_string(fields, "applyMethod", revision->apply_method);

    if (options->viewing.output != OUTPUT_TABLE)
        return print_value(value_map(fields), options->viewing.output, error);
    print_metadata_lines(revision, fields, session->arena);
    return 0;
}

static int print_all(const struct revision *revision, const struct session *session, struct error **error)
{
    const struct get_options *options = session->options;
    if (!options->template || !*options->template) {
        struct summary_parts parts = { .chart = true, .values = true, .manifest = true };
        parts.color = session_uses_color(session);
        return summary_print(revision, OUTPUT_TABLE, &parts, session->arena, error);
    }
    cleanup_buffer struct buffer out = { 0 };
    if (release_template_format(&out, text_of(options->template), revision, labels_of(revision, session), error) < 0)
        return -1;
    print_text(buffer_text(&out));
    return 0;
}

static int get(struct session *session, struct error **error)
{
    const struct get_options *options = session->options;
    struct revision *revision;
    if (session_connect(session, error) < 0 || viewing_load(&revision, session, error) < 0)
        return -1;
    return options->print(revision, session, error);
}

#define GET_COMMAND(word, flag_table, description)                             \
    static int get_##word(struct invocation *invocation, struct error **error) \
    {                                                                          \
        ((struct get_options *)invocation->options)->print = print_##word;     \
        return session_run(invocation, NULL, get, error);                      \
    }                                                                          \
    static const struct command command_get_##word = {                         \
        .name = #word,                                                         \
        .summary = (description),                                              \
        .examples = "hookrun get " #word " web -n shop --revision 3",          \
        .operands = "RELEASE",                                                 \
        .min_operands = 1,                                                     \
        .max_operands = 1,                                                     \
        .completes = OPERAND_RELEASE,                                          \
        .flags = (flag_table),                                                 \
        .options_size = sizeof(struct get_options),                            \
        .run = get_##word,                                                     \
    }

GET_COMMAND(all, all_flags, "print a revision's state, values, hooks, manifest and notes");
GET_COMMAND(hooks, viewing_flags, "print a revision's hooks");
GET_COMMAND(manifest, viewing_flags, "print a revision's objects, without its hooks");
GET_COMMAND(metadata, viewing_output_flags, "print a revision's chart, labels and status");
GET_COMMAND(notes, viewing_flags, "print a revision's notes");
GET_COMMAND(values, values_flags, "print the values that a revision was given");

const struct command command_get = {
    .name = "get",
    .summary = "print what is stored of a release",
    .examples = "hookrun get values web\n"
                "hookrun get manifest web --revision 3",
    .subcommands =
        (const struct command *const[]){ &command_get_all, &command_get_hooks, &command_get_manifest,
                                         &command_get_metadata, &command_get_notes, &command_get_values, NULL },
};
