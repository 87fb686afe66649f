#include "chart/schema/load.h"

#include "base/utf8.h"
#include "chart/schema/standard.h"
#include "gocompat/quote.h"
#include "gocompat/uri.h"
#include "value/json.h"

#define MAX_DOCUMENTS 1000
#define MAX_METASCHEMA_CHAIN 16

/* Helm calls the schema file:///values.schema.json, and so looks for its neighbours at the root of the file system.
 * Here that root is the chart, and no schema reads a file outside it. */
static int read_chart_file(struct text *out, const struct chart *chart, struct text name, struct error **error)
{
    *out = chart->schema.contents;
    if (text_is(name, "values.schema.json"))
        return 0;
    vector_each(file, &chart->raw) {
        *out = file->contents;
        if (text_is(name, file->name))
            return 0;
    }
    return error_set(error, "the chart has no file %.*s", TEXT_ARG(name));
}

/* Sets *name to what errors should call the text. */
static int fetch(struct text *out, const char **name, struct schema_library *library, const char *url,
                 struct error **error)
{
    struct uri uri = uri_split(text_of(url));
    if (library->documents.count >= MAX_DOCUMENTS)
        return error_set(error, "a schema may refer to at most %d documents", MAX_DOCUMENTS);
    if (text_is(uri.scheme, "file") && text_has_prefix(uri.path, TEXT("/"))) {
        *name = uri_decode(library->arena, text_from(uri.path, 1)).data;
        return read_chart_file(out, library->chart, text_of(*name), error);
    }
    if (text_is(uri.scheme, "urn")) {
        warnings_add(library->warnings, "the schema refers to %s, which cannot be resolved and so allows anything",
                     url);
        *out = TEXT("true");
        return 0;
    }
    if (!uri_is_web(uri) || !library->fetcher || !library->fetcher->get)
        return error_set(error, "no URLLoader registered for %s", quote_text(library->arena, text_of(url)));
    return library->fetcher->get(out, library->arena, url, library->fetcher->context, error);
}

static int read_document(struct value *out, struct schema_library *library, const char *url, struct error **error)
{
    *out = schema_standard_document(library->arena, url);
    if (out->kind != VALUE_NIL)
        return 0;
    struct text text;
    const char *name = url;
    if (fetch(&text, &name, library, url, error) < 0)
        return error_wrap(error, "failing loading %s", quote_text(library->arena, text_of(url)));
    return json_read_named(out, library->arena, utf8_from_file(library->arena, text), JSON_KEEP_INTEGERS, name, error);
}

int schema_read_document(struct value *out, struct schema_library *library, const char *url, struct error **error)
{
    struct value *document = table_get(&library->documents, text_of(url));
    if (!document) {
        document = arena_make(library->arena, struct value);
        if (read_document(document, library, url, error) < 0)
            return -1;
        table_set(library->arena, &library->documents, text_of(url), document);
    }
    *out = *document;
    return 0;
}

/* From 2019-09 on, a format is only a note unless a metaschema says otherwise. */
struct schema_dialect schema_standard_dialect(enum schema_draft draft)
{
    unsigned always = VOCABULARY_CORE | VOCABULARY_APPLICATOR | VOCABULARY_UNEVALUATED | VOCABULARY_VALIDATION;
    return (struct schema_dialect){ draft, always | (draft < DRAFT_2019 ? VOCABULARY_FORMAT : 0) };
}

static int add_vocabulary(struct schema_dialect *dialect, struct text uri, struct error **error)
{
    unsigned turned_on;
    if (!schema_find_vocabulary(&turned_on, uri))
        return error_set(error, "unsupported vocabulary \"%.*s\"", TEXT_ARG(uri));
    dialect->vocabularies |= turned_on;
    return 0;
}

/* Like Helm, heeds only the vocabularies that the metaschema requires. */
static int read_vocabularies(struct schema_dialect *dialect, struct value metaschema, struct error **error)
{
    struct value listed = value_at(metaschema, "$vocabulary");
    *dialect = schema_standard_dialect(dialect->draft);
    if (dialect->draft < DRAFT_2019 || listed.kind != VALUE_MAP)
        return 0;
    dialect->vocabularies = VOCABULARY_CORE;
    map_each(entry, listed.map)
        if (value_equal(entry->value, value_bool(true)) && add_vocabulary(dialect, entry->key, error) < 0)
            return -1;
    return 0;
}

/* A custom metaschema names its own, and so on until one is standard. The first says which vocabularies count. */
int schema_read_dialect(struct schema_dialect *dialect, struct schema_library *library, struct value source,
                        struct error **error)
{
    struct value first = VALUE_NONE, uri = value_at(source, "$schema");
    if (uri.kind != VALUE_STRING)
        return 0;
    for (int steps = 0; uri.kind == VALUE_STRING && !schema_find_draft(&dialect->draft, value_text(uri)); steps++) {
        struct text url = value_text(uri);
        if (steps == MAX_METASCHEMA_CHAIN)
            return error_set(error, "cycle in resolving $schema in %s", quote_text(library->arena, url));
        url.length = MIN(url.length, text_find(url, TEXT("#")));
        struct value metaschema;
        if (schema_read_document(&metaschema, library, arena_string(library->arena, url), error) < 0)
            return -1;
        first = steps ? first : metaschema;
        uri = value_at(metaschema, "$schema");
    }
    return read_vocabularies(dialect, first, error);
}
