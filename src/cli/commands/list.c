#include "cli/output/summary.h"
#include "cli/session.h"
#include "release/store/listing.h"
#include "value/fields.h"

struct list_options {
    struct listing listing;
    bool all_namespaces, all;
    bool deployed, failed, pending, superseded, uninstalled, uninstalling;
    int max, offset;
    bool no_headers;
    const char *time_format;
    int output; /* enum output_format */
};

#define FIELD(field) offsetof(struct list_options, field)
static const struct flag list_flags[] = {
    { "all-namespaces", FLAG_BOOL, FIELD(all_namespaces), "list the releases of every namespace", 'A' },
    { "all", FLAG_BOOL, FIELD(all), "show releases in any status, which is the default", 'a' },
    { "deployed", FLAG_BOOL, FIELD(deployed), "show deployed releases" },
    { "failed", FLAG_BOOL, FIELD(failed), "show failed releases" },
    { "pending", FLAG_BOOL, FIELD(pending), "show releases that are being installed, upgraded or rolled back" },
    { "superseded", FLAG_BOOL, FIELD(superseded), "show superseded revisions" },
    { "uninstalled", FLAG_BOOL, FIELD(uninstalled), "show releases that were uninstalled with --keep-history" },
    { "uninstalling", FLAG_BOOL, FIELD(uninstalling), "show releases that are being uninstalled" },
    { "filter", FLAG_STRING, FIELD(listing.pattern), "show releases whose names match", 'f', "REGEX" },
    { "selector", FLAG_STRING, FIELD(listing.selector), "show releases whose labels match", 'l', "SELECTOR" },
    { "date", FLAG_BOOL, FIELD(listing.by_date), "sort by the time of the last change, not by name", 'd' },
    { "reverse", FLAG_BOOL, FIELD(listing.reversed), "reverse the order", 'r' },
    { "max", FLAG_INT, FIELD(max), "show at most this many; 0 shows all", 'm', .fallback = "256" },
    { "offset", FLAG_INT, FIELD(offset), "skip this many" },
    { "short", FLAG_BOOL, FIELD(listing.names_only), "print only the names", 'q' },
    { "no-headers", FLAG_BOOL, FIELD(no_headers), "leave out the table's first row" },
    { "time-format", FLAG_STRING, FIELD(time_format), "write times in this Go layout", .placeholder = "LAYOUT" },
    OUTPUT_FLAG(struct list_options, output),
    { 0 },
};

enum column { NAME, NAMESPACE, REVISION, UPDATED, STATUS, CHART, APP_VERSION, COLUMNS };
static const char *const headings[] = { "NAME", "NAMESPACE", "REVISION", "UPDATED", "STATUS", "CHART", "APP VERSION" };
static const char *const keys[] = { "name", "namespace", "revision", "updated", "status", "chart", "app_version" };

static unsigned statuses_of(const struct list_options *options)
{
    const bool wanted[] = {
        [STATUS_DEPLOYED] = options->deployed,         [STATUS_FAILED] = options->failed,
        [STATUS_SUPERSEDED] = options->superseded,     [STATUS_UNINSTALLED] = options->uninstalled,
        [STATUS_UNINSTALLING] = options->uninstalling, [STATUS_PENDING_INSTALL] = options->pending,
        [STATUS_PENDING_UPGRADE] = options->pending,   [STATUS_PENDING_ROLLBACK] = options->pending,
    };
    unsigned statuses = 0;
    for (size_t status = 0; status < ARRAY_LENGTH(wanted); status++)
        statuses |= wanted[status] ? STATUS_BIT(status) : 0;
    return options->all ? 0 : statuses;
}

static void fill_row(const char *row[COLUMNS], struct arena *arena, const struct revision *revision, const char *layout)
{
    row[NAME] = revision->name;
    row[NAMESPACE] = revision->namespace;
    row[REVISION] = arena_printf(arena, "%d", revision->number);
    row[UPDATED] = revision->last_deployed.set
                       ? summary_time(arena, revision->last_deployed, layout && *layout ? layout : LAYOUT_GO)
                       : "-";
    row[STATUS] = revision_status_name(revision->status);
    row[CHART] = summary_chart(arena, revision);
    row[APP_VERSION] = arena_string(arena, revision_chart_field(revision, "appVersion"));
}

static void print_rows(const struct revisions *shown, const struct session *session)
{
    const struct list_options *options = session->options;
    struct strings cells = { 0 };
    enum style *styles = arena_calloc(session->arena, (shown->count + 1) * COLUMNS, sizeof *styles);
    for (size_t i = 0; i < COLUMNS && !options->no_headers; i++) {
        styles[i] = STYLE_BOLD;
        vector_push(session->arena, &cells, headings[i]);
    }
    vector_each(release, shown) {
        const char *row[COLUMNS];
        fill_row(row, session->arena, *release, options->time_format);
        styles[cells.count + NAMESPACE] = STYLE_BUSY;
        styles[cells.count + STATUS] = summary_status_style((*release)->status);
        strings_add(session->arena, &cells, row, COLUMNS);
    }
    /* Helm ends even a table without rows with a newline. */
    if (cells.count == 0)
        print_text(TEXT("\n"));
    bool color = session_uses_color(session);
    print_styled_table(&cells, color ? styles : NULL, COLUMNS);
}

static struct value to_value(struct arena *arena, const struct revision *revision, const struct list_options *options)
{
    if (options->listing.names_only)
        return value_cstring(revision->name);
    const char *row[COLUMNS];
    fill_row(row, arena, revision, options->time_format);
    struct map *fields = map_new_ordered(arena);
    for (size_t i = 0; i < COLUMNS; i++)
        map_set(fields, text_of(keys[i]), value_cstring(row[i]));
    return value_map(fields);
}

static int print_releases(const struct revisions *shown, const struct session *session, struct error **error)
{
    const struct list_options *options = session->options;
    if (options->output != OUTPUT_TABLE) {
        struct list *list = list_new(session->arena, shown->count);
        vector_each(release, shown)
            list_push(session->arena, list, to_value(session->arena, *release, options));
        return print_value(value_list(list), options->output, error);
    }
    if (!options->listing.names_only) {
        print_rows(shown, session);
        return 0;
    }
    vector_each(release, shown)
        print_format("%s\n", (*release)->name);
    return 0;
}

static int list(struct session *session, struct error **error)
{
    const struct list_options *options = session->options;
    if (options->offset < 0)
        return error_set_code(error, ERROR_USAGE, "--offset cannot be negative");
    if (session_connect(session, error) < 0)
        return -1;

    struct listing listing = options->listing;
    listing.namespace = options->all_namespaces ? NULL : session->cluster.namespace;
    listing.statuses = statuses_of(options);
    listing.offset = (size_t)options->offset;
    listing.limit = (size_t)MAX(options->max, 0);

    cleanup_error struct error *unreadable = NULL;
    struct revisions shown;
    if (listing_find(&shown, &unreadable, session->arena, &session->cluster, &listing, error) < 0 ||
        print_releases(&shown, session, error) < 0)
        return -1;
    return unreadable ? error_take(error, &unreadable) : 0;
}

static int list_run(struct invocation *invocation, struct error **error)
{
    return session_run(invocation, NULL, list, error);
}

const struct command command_list = {
    .name = "list",
    .aliases = (const char *const[]){ "ls", NULL },
    .summary = "list releases",
    .examples = "hookrun list -n shop\n"
                "hookrun list -A --failed",
    .most_used = "namespace all-namespaces filter short output",
    .flags = list_flags,
    .options_size = sizeof(struct list_options),
    .run = list_run,
};
