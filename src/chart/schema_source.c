#include "chart/schema_load.h"

#include "base/embedded.h"
#include "base/quote.h"
#include "base/utf8.h"
#include "chart/schema_uri.h"
#include "value/json.h"

#define STANDARD_HOST "json-schema.org"
#define MAX_DOCUMENTS 1000
#define MAX_METASCHEMA_CHAIN 16

extern const struct embedded_file schema_metaschemas[];

const char *schema_metaschema_uri(enum schema_draft draft)
{
    static const char *const uris[] = {
        [DRAFT_4] = "http://" STANDARD_HOST "/draft-04/schema",
        [DRAFT_6] = "http://" STANDARD_HOST "/draft-06/schema",
        [DRAFT_7] = "http://" STANDARD_HOST "/draft-07/schema",
        [DRAFT_2019] = "https://" STANDARD_HOST "/draft/2019-09/schema",
        [DRAFT_2020] = "https://" STANDARD_HOST "/draft/2020-12/schema",
    };
    return uris[draft];
}

static bool is_web(struct uri uri)
{
    return text_is(uri.scheme, "http") || text_is(uri.scheme, "https");
}

/* What follows the host in a URL of the standard's own site, by either scheme; empty for other URLs. */
static struct text standard_path(struct text url)
{
    struct uri uri = uri_split(url);
    if (!is_web(uri) || !text_is(uri.authority, STANDARD_HOST) || !uri.path.length)
        return TEXT("");
    return text_is(uri.path, "/schema") ? TEXT("draft/2020-12/schema") : text_from(uri.path, 1);
}

static const struct embedded_file *find_standard(const char *url)
{
    struct text path = standard_path(text_of(url));
    for (const struct embedded_file *file = schema_metaschemas; file->name; file++)
        if (text_has_prefix(text_of(file->name), path) && string_equal(file->name + path.length, ".json"))
            return file;
    return NULL;
}

bool schema_is_standard(const char *url)
{
    return find_standard(url) != NULL;
}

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
    const struct embedded_file *standard = find_standard(url);
    if (standard) {
        *out = standard->contents;
        return 0;
    }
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
    if (!is_web(uri) || !library->fetcher || !library->fetcher->get)
        return error_set(error, "no URLLoader registered for %s", quote_text(library->arena, text_of(url)));
    return library->fetcher->get(out, library->arena, url, library->fetcher->context, error);
}

int schema_read_document(struct value *out, struct schema_library *library, const char *url, struct error **error)
{
    struct value *document = table_get(&library->documents, text_of(url));
    if (!document) {
        struct text text;
        const char *name = url;
        if (fetch(&text, &name, library, url, error) < 0)
            return error_wrap(error, "failing loading %s", quote_text(library->arena, text_of(url)));
        document = arena_make(library->arena, struct value);
        if (json_read_named(document, library->arena, utf8_from_file(library->arena, text), JSON_KEEP_INTEGERS, name,
                            error) < 0)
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
    static const struct {
        const char *path;
        unsigned vocabularies;
    } known[] = {
        { "draft/2019-09/vocab/applicator", VOCABULARY_APPLICATOR | VOCABULARY_UNEVALUATED },
        { "draft/2019-09/vocab/content", 0 },
        { "draft/2019-09/vocab/core", VOCABULARY_CORE },
        { "draft/2019-09/vocab/format", VOCABULARY_FORMAT },
        { "draft/2019-09/vocab/meta-data", 0 },
        { "draft/2019-09/vocab/validation", VOCABULARY_VALIDATION },
        { "draft/2020-12/vocab/applicator", VOCABULARY_APPLICATOR },
        { "draft/2020-12/vocab/content", 0 },
        { "draft/2020-12/vocab/core", VOCABULARY_CORE },
        { "draft/2020-12/vocab/format-annotation", 0 },
        { "draft/2020-12/vocab/format-assertion", VOCABULARY_FORMAT },
        { "draft/2020-12/vocab/meta-data", 0 },
        { "draft/2020-12/vocab/unevaluated", VOCABULARY_UNEVALUATED },
        { "draft/2020-12/vocab/validation", VOCABULARY_VALIDATION },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(known); i++) {
        if (text_is(standard_path(uri), known[i].path)) {
            dialect->vocabularies |= known[i].vocabularies;
            return 0;
        }
    }
    return error_set(error, "unsupported vocabulary \"%.*s\"", TEXT_ARG(uri));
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

static bool find_draft(enum schema_draft *out, struct text uri)
{
    for (enum schema_draft draft = DRAFT_4; draft <= DRAFT_2020; draft++) {
        if (text_equal(standard_path(uri), standard_path(text_of(schema_metaschema_uri(draft))))) {
            *out = draft;
            return true;
        }
    }
    return false;
}

/* A custom metaschema names its own, and so on until one is standard. The first says which vocabularies count. */
int schema_read_dialect(struct schema_dialect *dialect, struct schema_library *library, struct value source,
                        struct error **error)
{
    struct value first = VALUE_NONE, uri = value_at(source, "$schema");
    if (uri.kind != VALUE_STRING)
        return 0;
    for (int steps = 0; uri.kind == VALUE_STRING && !find_draft(&dialect->draft, value_text(uri)); steps++) {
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
