#include "source/repo/index.h"

#include "source/repo/index_skim.h"
#include "value/json.h"
#include "value/yaml.h"

static const struct yaml_selection entry_fields[] = { { "version" }, { "urls" }, { "digest" }, { 0 } };
static const struct yaml_selection no_fields[] = { { 0 } };

struct reading {
    struct arena *arena;
    const char *chart; /* the one to find; NULL to check them all */
    struct version_choice *choice;
    struct index_entry best;
    struct strings names;
};

static struct yaml_options options_for(const struct yaml_selection *selection)
{
    return (struct yaml_options){ "index.yaml", .keep_integers = true, .keep_floats = true, .select = selection };
}

static bool on_chart(struct text name, void *context)
{
    struct reading *reading = context;
    if (!reading->chart)
        vector_push(reading->arena, &reading->names, arena_string(reading->arena, name));
    return !reading->chart || text_is(name, reading->chart);
}

/* As in Helm, an entry that makes no sense is passed over. */
static void consider(struct reading *reading, struct value entry, struct arena *scratch)
{
    struct value urls = value_at(entry, "urls");
    if (urls.kind != VALUE_LIST || !urls.list->count ||
        !version_choice_offer(reading->choice, yaml_scalar_text(scratch, value_at(entry, "version"))))
        return;
    reading->best = (struct index_entry){
        .version = reading->choice->best.original.data,
        .url = arena_string(reading->arena, value_text(urls.list->items[0])),
        .digest = arena_string(reading->arena, yaml_scalar_text(scratch, value_at(entry, "digest"))),
    };
}

static bool read_entries(struct reading *reading, struct value entries, struct arena *scratch)
{
    if (entries.kind == VALUE_LIST && reading->chart) {
        vector_each(entry, entries.list)
            consider(reading, *entry, scratch);
    }
    return entries.kind == VALUE_LIST || entries.kind == VALUE_NIL;
}

static bool on_entries(struct text list, bool is_json, void *context)
{
    cleanup_arena struct arena *scratch = arena_new();
    const struct yaml_options options = options_for(entry_fields);
    struct value entries;
    int result = is_json ? json_read(&entries, scratch, list, JSON_KEEP_INTEGERS, NULL)
                         : yaml_read(&entries, scratch, list, &options, NULL);
    return result == 0 && read_entries(context, entries, scratch);
}

static int parse_whole(struct reading *reading, FILE *index, struct error **error)
{
    const struct yaml_selection charts[] = {
        { reading->chart ? reading->chart : "*", reading->chart ? entry_fields : no_fields },
        { 0 },
    };
    const struct yaml_selection top[] = { { "apiVersion" }, { "entries", charts }, { 0 } };
    const struct yaml_options options = options_for(top);
    cleanup_arena struct arena *scratch = arena_new();
    struct value document;
    if (fseek(index, 0, SEEK_SET) < 0)
        return error_set_errno(error, "reading index.yaml");
    if (yaml_read_file(&document, scratch, index, &options, error) < 0)
        return -1;
    if (value_at(document, "apiVersion").kind == VALUE_NIL)
        return error_set(error, "index.yaml is not an index of charts: it has no apiVersion");

    struct value entries = value_at(document, "entries");
    if (entries.kind != VALUE_MAP)
        return entries.kind == VALUE_NIL ? 0 : error_set(error, "index.yaml: entries is not a map");
    map_each(chart, entries.map) {
        if (on_chart(chart->key, reading) && !read_entries(reading, chart->value, scratch))
            return error_set(error, "index.yaml: entries.%.*s is not a list", TEXT_ARG(chart->key));
    }
    return 0;
}

static bool skim(struct reading *reading, FILE *index)
{
    cleanup_buffer struct buffer rest = { 0 };
    struct value document;
    return index_skim(&rest, index, &(struct skim_visitor){ on_chart, on_entries, reading }) &&
           yaml_read(&document, reading->arena, buffer_text(&rest), &(struct yaml_options){ 0 }, NULL) == 0 &&
           value_at(document, "apiVersion").kind != VALUE_NIL;
}

int index_find(struct index_entry *out, FILE *index, const char *chart, struct version_choice *choice,
               struct error **error)
{
    const struct version_choice untouched = *choice;
    struct reading reading = { choice->arena, chart, choice };
    if (!skim(&reading, index)) {
        *choice = untouched;
        if (parse_whole(&reading, index, error) < 0)
            return -1;
    }
    *out = reading.best;
    return 0;
}

int index_check(struct strings *names, struct arena *arena, FILE *index, struct error **error)
{
    struct reading reading = { arena };
    if (!skim(&reading, index)) {
        reading.names.count = 0;
        if (parse_whole(&reading, index, error) < 0)
            return -1;
    }
    strings_add(arena, names, reading.names.items, reading.names.count);
    return 0;
}
