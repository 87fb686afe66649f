#include "cli/output/server_table.h"
#include "cli/output/summary.h"
#include "cli/viewing.h"
#include "release/objects/inventory.h"
#include "release/recovery/recovery.h"

struct status_options {
    struct viewing_options viewing;
    bool ignored;
};

static const struct flag status_flags[] = {
    { "show-desc", FLAG_BOOL, offsetof(struct status_options, ignored), "show the description, as status always does" },
    { "show-resources", FLAG_BOOL, offsetof(struct status_options, ignored),
      "show the live objects, as status always does" },
    { .type = FLAG_GROUP, .group = viewing_output_flags },
    { 0 },
};

/* Helm holds objects as Go maps, so it writes their keys in order. */
static int print_record(const struct revision *revision, json_object *inventory, enum output_format format,
                        struct arena *arena, struct error **error)
{
    struct map *record = record_to_value(arena, revision);
    map_remove(record, TEXT("chart"));
    if (json_object_object_length(inventory))
        map_set(map_get(record, "info").map, TEXT("resources"), object_to_value(arena, inventory));
    const char *unfinished = recovery_describe_unfinished(arena, revision);
    if (unfinished)
        map_set(record, TEXT("unfinished"), value_cstring(unfinished));
    return print_value(value_map(record), format, error);
}

static int status(struct session *session, struct error **error)
{
    const struct viewing_options *options = session->options;
    struct revision *revision;
    json_object *inventory;
    if (session_connect(session, error) < 0)
        return -1;
    cluster_discovery(&session->cluster);
    if (viewing_load(&revision, session, error) < 0 ||
        inventory_take(&inventory, session->arena, &session->cluster, revision,
                       options->output == OUTPUT_TABLE ? INVENTORY_TABLES : INVENTORY_OBJECTS, &session->warnings,
                       error) < 0)
        return -1;
    if (options->output != OUTPUT_TABLE)
        return print_record(revision, inventory, options->output, session->arena, error);

    cleanup_buffer struct buffer tables = { 0 };
    server_tables_format(&tables, inventory);
    struct summary_parts parts = {
        .resources = buffer_text(&tables),
        .unfinished = recovery_describe_unfinished(session->arena, revision),
        .color = session_uses_color(session),
    };
    return summary_print(revision, OUTPUT_TABLE, &parts, session->arena, error);
}

static int status_run(struct invocation *invocation, struct error **error)
{
    return session_run(invocation, NULL, status, error);
}

const struct command command_status = {
    .name = "status",
    .summary = "show the state of a release and of its objects",
    .examples = "hookrun status web -n shop",
    .operands = "RELEASE",
    .min_operands = 1,
    .max_operands = 1,
    .completes = OPERAND_RELEASE,
    .flags = status_flags,
    .options_size = sizeof(struct status_options),
    .run = status_run,
};
