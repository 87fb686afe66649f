#include "chart/schema/standard.h"

#include "gocompat/uri.h"

#define HOST "json-schema.org"

/* From 2019-09 on, a draft comes in parts. Each is a vocabulary, vocab/NAME, and has a metaschema, meta/NAME. */
struct part {
    const char *name;
    enum schema_draft draft;
    unsigned keywords; /* enum schema_vocabulary */
    bool only_annotates;
    bool is_extra; /* the draft's main metaschema leaves it out */
};

/* In the order in which Helm reports their failures. */
static const struct part parts[] = {
    { "core", DRAFT_2019, VOCABULARY_CORE },
    { "applicator", DRAFT_2019, VOCABULARY_APPLICATOR | VOCABULARY_UNEVALUATED },
    { "validation", DRAFT_2019, VOCABULARY_VALIDATION },
    { "meta-data", DRAFT_2019, VOCABULARY_META_DATA },
    { "format", DRAFT_2019, VOCABULARY_FORMAT },
    { "content", DRAFT_2019, VOCABULARY_CONTENT },

    { "core", DRAFT_2020, VOCABULARY_CORE },
    { "applicator", DRAFT_2020, VOCABULARY_APPLICATOR },
    { "unevaluated", DRAFT_2020, VOCABULARY_UNEVALUATED },
    { "validation", DRAFT_2020, VOCABULARY_VALIDATION },
    { "meta-data", DRAFT_2020, VOCABULARY_META_DATA },
    { "format-annotation", DRAFT_2020, VOCABULARY_FORMAT, .only_annotates = true },
    { "format-assertion", DRAFT_2020, VOCABULARY_FORMAT, .is_extra = true },
    { "content", DRAFT_2020, VOCABULARY_CONTENT },
    { 0 },
};

#define SITE(scheme, folder)                      \
    {                                             \
        folder, scheme "://" HOST folder "schema" \
    }

static const struct {
    const char *folder; /* of all its documents */
    const char *metaschema;
} sites[] = {
    [DRAFT_4] = SITE("http", "/draft-04/"),          [DRAFT_6] = SITE("http", "/draft-06/"),
    [DRAFT_7] = SITE("http", "/draft-07/"),          [DRAFT_2019] = SITE("https", "/draft/2019-09/"),
    [DRAFT_2020] = SITE("https", "/draft/2020-12/"),
};

const char *schema_metaschema_uri(enum schema_draft draft)
{
    return sites[draft].metaschema;
}

/* A document or vocabulary of the standard. */
struct place {
    enum schema_draft draft;
    struct text path; /* in the draft's folder; empty if the URL leads elsewhere */
};

/* Either scheme will do. */
static struct place locate(struct text url)
{
    struct uri uri = uri_split(url);
    if (uri_is_web(uri) && text_is(uri.authority, HOST)) {
        if (text_is(uri.path, "/schema")) /* stands for the latest draft */
            return (struct place){ DRAFT_2020, TEXT("schema") };
        for (enum schema_draft draft = DRAFT_4; draft <= DRAFT_2020; draft++)
            if (text_has_prefix(uri.path, text_of(sites[draft].folder)))
                return (struct place){ draft, text_from(uri.path, strlen(sites[draft].folder)) };
    }
    return (struct place){ .path = TEXT("") };
}

bool schema_find_draft(enum schema_draft *out, struct text uri)
{
    struct place place = locate(uri);
    if (!text_is(place.path, "schema"))
        return false;
    *out = place.draft;
    return true;
}

static const struct part *find_part(struct text url, struct text folder)
{
    struct place place = locate(url);
    if (!text_has_prefix(place.path, folder))
        return NULL;
    for (const struct part *part = parts; part->name; part++)
        if (part->draft == place.draft && text_is(text_from(place.path, folder.length), part->name))
            return part;
    return NULL;
}

static unsigned turned_on_by(const struct part *part)
{
    return part->only_annotates ? 0 : part->keywords;
}

bool schema_find_vocabulary(unsigned *out, struct text uri)
{
    const struct part *part = find_part(uri, TEXT("vocab/"));
    *out = part ? turned_on_by(part) : 0;
    return part != NULL;
}

bool schema_is_standard(const char *url)
{
    enum schema_draft draft;
    return schema_find_draft(&draft, text_of(url)) || find_part(text_of(url), TEXT("meta/"));
}

static const char *part_uri(struct arena *arena, const struct part *part, const char *folder)
{
    return arena_printf(arena, "https://" HOST "%s%s/%s", sites[part->draft].folder, folder, part->name);
}

static struct value map_of(struct arena *arena, const char *key, struct value value)
{
    struct map *map = map_new(arena);
    map_set(map, text_of(key), value);
    return value_map(map);
}

static struct value list_of_strings(struct arena *arena, const char *const *strings, size_t count)
{
    struct list *list = list_new(arena, count);
    for (size_t i = 0; i < count; i++)
        list_push(arena, list, value_cstring(strings[i]));
    return value_list(list);
}

/* A metaschema called `uri` for the keywords of `vocabularies`. */
static struct map *new_document(struct arena *arena, enum schema_draft draft, const char *uri, unsigned vocabularies)
{
    static const char *const types[] = { "object", "boolean" };
    struct map *document = map_new(arena);
    map_set(document, TEXT("$schema"), value_cstring(schema_metaschema_uri(draft)));
    map_set(document, draft == DRAFT_4 ? TEXT("id") : TEXT("$id"), value_cstring(uri));
    if (draft == DRAFT_2019)
        map_set(document, TEXT("$recursiveAnchor"), value_bool(true));
    if (draft >= DRAFT_2020)
        map_set(document, TEXT("$dynamicAnchor"), value_cstring("meta"));
    map_set(document, TEXT("type"), list_of_strings(arena, types, draft == DRAFT_4 ? 1 : 2));
    schema_describe_keywords(document, draft, vocabularies);
    return document;
}

static struct map *part_document(struct arena *arena, const struct part *part)
{
    struct map *document = new_document(arena, part->draft, part_uri(arena, part, "meta"), part->keywords);
    map_set(document, TEXT("$vocabulary"), map_of(arena, part_uri(arena, part, "vocab"), value_bool(true)));
    return document;
}

static struct map *document_in_parts(struct arena *arena, enum schema_draft draft)
{
    struct map *document = new_document(arena, draft, schema_metaschema_uri(draft), 0), *listed = map_new(arena);
    struct list *references = list_new(arena, ARRAY_LENGTH(parts));
    for (const struct part *part = parts; part->name; part++) {
        if (part->draft != draft || part->is_extra)
            continue;
        bool is_required = turned_on_by(part) != VOCABULARY_FORMAT;
        map_set(listed, text_of(part_uri(arena, part, "vocab")), value_bool(is_required));
        list_push(arena, references, map_of(arena, "$ref", value_cstring(part_uri(arena, part, "meta"))));
    }
    map_set(document, TEXT("$vocabulary"), value_map(listed));
    map_set(document, TEXT("allOf"), value_list(references));
    return document;
}

/* Draft 4 alone refuses a keyword that stands without the one it modifies. */
static struct value draft_4_dependencies(struct arena *arena)
{
    struct map *dependencies = map_new(arena);
    for (const struct schema_keyword *keyword = schema_keywords; keyword->name; keyword++)
        if (keyword->needs && !keyword->check && schema_draft_has(DRAFT_4, keyword->drafts))
            map_set(dependencies, text_of(keyword->name), list_of_strings(arena, &keyword->needs, 1));
    return value_map(dependencies);
}

static struct map *whole_document(struct arena *arena, enum schema_draft draft)
{
    struct map *document = new_document(arena, draft, schema_metaschema_uri(draft), ~0U);
    if (draft == DRAFT_4)
        map_set(document, TEXT("dependencies"), draft_4_dependencies(arena));
    return document;
}

struct value schema_standard_document(struct arena *arena, const char *url)
{
    enum schema_draft draft;
    if (schema_find_draft(&draft, text_of(url)))
        return value_map(draft < DRAFT_2019 ? whole_document(arena, draft) : document_in_parts(arena, draft));
    const struct part *part = find_part(text_of(url), TEXT("meta/"));
    return part ? value_map(part_document(arena, part)) : VALUE_NONE;
}
