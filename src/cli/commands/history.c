#include "cli/output/summary.h"
#include "cli/session.h"
#include "release/store/store.h"
#include "value/fields.h"

struct history_options {
    int max;
    int output; /* enum output_format */
};

static const struct flag history_flags[] = {
    { "max", FLAG_INT, offsetof(struct history_options, max), "show at most this many of the newest revisions",
      .fallback = "256" },
    OUTPUT_FLAG(struct history_options, output),
    { 0 },
};

static void print_rows(const struct revisions *shown, struct arena *arena)
{
    static const char *const headings[] = { "REVISION", "UPDATED", "STATUS", "CHART", "APP VERSION", "DESCRIPTION" };
    struct strings cells = { 0 };
    strings_add(arena, &cells, headings, ARRAY_LENGTH(headings));
    vector_each(each, shown) {
        const struct revision *revision = *each;
        const char *row[] = {
            arena_printf(arena, "%d", revision->number),
            summary_time(arena, revision->last_deployed, LAYOUT_ANSIC),
            revision_status_name(revision->status),
            summary_chart(arena, revision),
            arena_string(arena, revision_chart_field(revision, "appVersion")),
            revision->description,
        };
        strings_add(arena, &cells, row, ARRAY_LENGTH(row));
    }
    print_table(&cells, ARRAY_LENGTH(headings), 0);
}

static struct value to_value(const struct revisions *shown, struct arena *arena)
{
    struct list *list = list_new(arena, shown->count);
    vector_each(each, shown) {
        const struct revision *revision = *each;
        struct map *fields = map_new_ordered(arena);
        map_set(fields, TEXT("revision"), value_int(revision->number));
        fields_put_time(fields, "updated", revision->last_deployed);
        map_set(fields, TEXT("status"), value_cstring(revision_status_name(revision->status)));
        map_set(fields, TEXT("chart"), value_cstring(summary_chart(arena, revision)));
        map_set(fields, TEXT("app_version"), value_string(revision_chart_field(revision, "appVersion")));
        map_set(fields, TEXT("description"), value_cstring(revision->description));
        list_push(arena, list, value_map(fields));
    }
    return value_list(list);
}

static int history(struct session *session, struct error **error)
{
    const struct history_options *options = session->options;
    const char *name = session->invocation->operands.items[0];
    cleanup_error struct error *unreadable = NULL;
    struct revisions all = { 0 };
    if (session_connect(session, error) < 0)
        return -1;
    store_history(&all, session->arena, &session->cluster, name, &unreadable);
    if (all.count == 0)
        return unreadable ? error_take(error, &unreadable) : store_not_found(&session->cluster, name, error);

    size_t count = MIN(all.count, (size_t)MAX(options->max, 0));
    struct revisions shown = { all.items + all.count - count, count };
    store_summarize(&shown, session->arena, &session->cluster, &unreadable);
    if (options->output == OUTPUT_TABLE)
        print_rows(&shown, session->arena);
    else if (print_value(to_value(&shown, session->arena), options->output, error) < 0)
        return -1;
    return unreadable ? error_take(error, &unreadable) : 0;
}

static int history_run(struct invocation *invocation, struct error **error)
{
    return session_run(invocation, NULL, history, error);
}

const struct command command_history = {
    .name = "history",
    .aliases = (const char *const[]){ "hist", NULL },
    .summary = "list the revisions of a release",
    .examples = "hookrun history web -n shop",
    .operands = "RELEASE",
    .min_operands = 1,
    .max_operands = 1,
    .completes = OPERAND_RELEASE,
    .flags = history_flags,
    .options_size = sizeof(struct history_options),
    .run = history_run,
};
