#include "source/repo/index.h"

#include "source/repo/index_skim.h"
#include "value/json.h"

static const struct yaml_selection no_fields[] = { { 0 } };

struct reading {
    const struct index_visitor *visitor;
    struct arena *arena;  /* for the names */
    struct strings names; /* of the charts that were wanted, so far */
};

static struct yaml_options options_for(const struct yaml_selection *selection)
{
    return (struct yaml_options){ "index.yaml", .keep_integers = true, .keep_floats = true, .select = selection };
}

static bool on_chart(struct text name, void *context)
{
    struct reading *reading = context;
    const bool is_wanted = !reading->visitor->chart || text_is(name, reading->visitor->chart);
    if (is_wanted)
        vector_push(reading->arena, &reading->names, arena_string(reading->arena, name));
    return is_wanted;
}

static bool read_entries(const struct reading *reading, struct value entries, struct arena *scratch)
{
    const struct index_visitor *visitor = reading->visitor;
    if (entries.kind == VALUE_LIST && visitor->entry) {
        vector_each(entry, entries.list)
            visitor->entry(text_of(reading->names.items[reading->names.count - 1]), *entry, scratch, visitor->context);
    }
    return entries.kind == VALUE_LIST || entries.kind == VALUE_NIL;
}

static bool on_entries(struct text list, bool is_json, void *context)
{
    const struct reading *reading = context;
    cleanup_arena struct arena *scratch = arena_new();
    const struct yaml_options options = options_for(reading->visitor->fields);
    struct value entries;
    int result = is_json ? json_read(&entries, scratch, list, JSON_KEEP_INTEGERS, NULL)
                         : yaml_read(&entries, scratch, list, &options, NULL);
    return result == 0 && read_entries(reading, entries, scratch);
}

static int parse_whole(struct reading *reading, FILE *index, struct error **error)
{
    const struct index_visitor *visitor = reading->visitor;
    const struct yaml_selection charts[] = { { visitor->chart ? visitor->chart : "*", visitor->fields }, { 0 } };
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

static int read_index(struct reading *reading, FILE *index, struct error **error)
{
    if (skim(reading, index))
        return 0;
    reading->names.count = 0;
    if (reading->visitor->restart)
        reading->visitor->restart(reading->visitor->context);
    return parse_whole(reading, index, error);
}

int index_visit(FILE *index, const struct index_visitor *visitor, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    return read_index(&(struct reading){ visitor, arena }, index, error);
}

int index_check(struct strings *names, struct arena *arena, FILE *index, struct error **error)
{
    struct reading reading = { &(struct index_visitor){ .fields = no_fields }, arena };
    if (read_index(&reading, index, error) < 0)
        return -1;
    strings_add(arena, names, reading.names.items, reading.names.count);
    return 0;
}

struct finding {
    struct index_entry *best;
    struct version_choice *choice, untouched;
};

/* As in Helm, an entry that makes no sense is passed over. */
static void consider(UNUSED struct text chart, struct value entry, struct arena *scratch, void *context)
{
    const struct finding *finding = context;
    struct version_choice *choice = finding->choice;
    struct value urls = value_at(entry, "urls");
    if (urls.kind != VALUE_LIST || !urls.list->count ||
        !version_choice_offer(choice, yaml_scalar_text(scratch, value_at(entry, "version"))))
        return;
    *finding->best = (struct index_entry){
        .version = choice->best.original.data,
        .url = arena_string(choice->arena, value_text(urls.list->items[0])),
        .digest = arena_string(choice->arena, yaml_scalar_text(scratch, value_at(entry, "digest"))),
    };
}

static void reconsider(void *context)
{
    const struct finding *finding = context;
    *finding->choice = finding->untouched;
}

int index_find(struct index_entry *out, FILE *index, const char *chart, struct version_choice *choice,
               struct error **error)
{
    static const struct yaml_selection fields[] = { { "version" }, { "urls" }, { "digest" }, { 0 } };
    struct finding finding = { out, choice, *choice };
    *out = (struct index_entry){ 0 };
    return index_visit(index, &(struct index_visitor){ chart, fields, consider, reconsider, &finding }, error);
}
