#include "scaffold/stock_hooks.h"

#include "base/embedded.h"
#include "base/file.h"
#include "chart/schema/schema.h"
#include "scaffold/chart_edit.h"
#include "scaffold/hook_needs.h"
#include "value/yaml.h"

extern const struct embedded_file stock_hook_files[];

struct addition {
    struct arena *arena;
    const char *folder;
    struct chart *chart;
    struct text section; /* the hook's values, as they are written */
    struct map *values;  /* and as they read */
    struct file_changes changes;
};

/* Empty if there is no such file. */
static struct text built_in(const char *name)
{
    const struct embedded_file *file = stock_hook_files;
    while (file->name && !string_equal(file->name, name))
        file++;
    return file->contents;
}

int stock_hooks_list(struct list **out, struct arena *arena, struct error **error)
{
    struct value index;
    if (yaml_read(&index, arena, built_in("index.yaml"), &(struct yaml_options){ .name = "index.yaml" }, error) < 0)
        return -1;
    *out = index.list;
    return 0;
}

static int no_such_hook(struct arena *arena, const char *name, struct error **error)
{
    struct list *hooks;
    struct strings names = { 0 };
    if (stock_hooks_list(&hooks, arena, error) < 0)
        return -1;
    vector_each(hook, hooks)
        vector_push(arena, &names, arena_string(arena, value_text(value_at(*hook, "name"))));
    return error_set_code(error, ERROR_NOT_FOUND, "no ready-made hook is called \"%s\": choose from %s", name,
                          strings_join(arena, &names, ", "));
}

static int open_chart(struct addition *addition, struct error **error)
{
    if (!file_exists(path_join(addition->arena, addition->folder, "Chart.yaml")))
        return error_set(error, "it is not a folder with a Chart.yaml");
    if (chart_load(&addition->chart, addition->arena, addition->folder, &(struct warnings){ 0 }, error) < 0)
        return -1;
    return chart_is_library(addition->chart) ? error_set(error, "a library chart runs no hooks") : 0;
}

static int plan_template(struct addition *addition, const char *name, struct text template, struct error **error)
{
    const char *path =
        path_join(addition->arena, addition->folder, arena_printf(addition->arena, "templates/hook-%s.yaml", name));
    if (file_exists(path))
        return error_set_code(error, ERROR_CONFLICT, "%s already exists", path);
    vector_push(addition->arena, &addition->changes, (struct file_change){ path, template });
    return 0;
}

static int plan_values(struct addition *addition, struct error **error)
{
    struct file_change change = { path_join(addition->arena, addition->folder, "values.yaml") };
    struct text old = TEXT("");
    if ((file_exists(change.path) && file_read(&old, addition->arena, change.path, CHART_FILE_LIMIT, error) < 0) ||
        chart_edit_values(&change.contents, addition->arena, old, addition->section, error) < 0)
        return -1;
    vector_push(addition->arena, &addition->changes, change);
    return 0;
}

/* The chart's defaults need not satisfy its schema, which may demand values of the user. They must fare no worse. */
static int check_schema(const struct addition *addition, struct text schema, const struct chart_fetcher *fetcher,
                        struct error **error)
{
    struct arena *arena = addition->arena;
    const struct map_entry *added = &addition->values->entries[0];
    struct map *values = addition->chart->values ? map_clone(arena, addition->chart->values) : map_new(arena);
    struct chart edited = *addition->chart;
    edited.schema.contents = schema;
    text_take(&edited.schema.contents, TEXT("\xEF\xBB\xBF"));

    cleanup_buffer struct buffer before = { 0 }, after = { 0 };
    if (schema_check(&before, addition->chart, values, fetcher, &(struct warnings){ 0 }, error) < 0)
        return -1;
    map_set(values, added->key, added->value);
    if (schema_check(&after, &edited, values, fetcher, &(struct warnings){ 0 }, error) < 0)
        return -1;
    if (after.length > before.length)
        return error_set(error, "make values.schema.json accept %.*s first:\n%.*s", TEXT_ARG(added->key),
                         TEXT_ARG(text_trim_end(buffer_text(&after))));
    return 0;
}

static int plan_schema(struct addition *addition, const struct chart_fetcher *fetcher, struct error **error)
{
    if (!addition->chart->schema.contents.length)
        return 0;
    struct file_change change = { path_join(addition->arena, addition->folder, addition->chart->schema.name) };
    struct text old;
    if (file_read(&old, addition->arena, change.path, CHART_FILE_LIMIT, error) < 0 ||
        chart_edit_schema(&change.contents, addition->arena, old, addition->values->entries[0].key, error) < 0 ||
        check_schema(addition, change.contents, fetcher, error) < 0)
        return -1;
    if (!text_equal(change.contents, old))
        vector_push(addition->arena, &addition->changes, change);
    return 0;
}

int stock_hooks_add(struct added_hook *out, struct arena *arena, const struct hook_request *request,
                    struct error **error)
{
    const char *name = request->name, *folder = request->folder;
    struct text template = built_in(arena_printf(arena, "%s/hook.yaml", name));
    if (!template.length)
        return no_such_hook(arena, name, error);

    struct addition addition = { arena, folder, .section = built_in(arena_printf(arena, "%s/values.yaml", name)) };
    if (values_parse(&addition.values, arena, name, addition.section, NULL, error) < 0 ||
        open_chart(&addition, error) < 0 ||
        hook_needs_write(&template, arena, &request->needs, addition.chart, request->warnings, error) < 0 ||
        plan_template(&addition, name, template, error) < 0 || plan_values(&addition, error) < 0 ||
        plan_schema(&addition, request->fetcher, error) < 0 || file_write_together(&addition.changes, error) < 0)
        return error_wrap(error, "cannot add %s to %s", name, folder);

    *out = (struct added_hook){ .key = addition.values->entries[0].key };
    vector_each(change, &addition.changes)
        vector_push(arena, &out->paths, change->path);
    return 0;
}
