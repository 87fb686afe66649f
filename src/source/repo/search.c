#include "source/repo/search.h"

#include "base/table.h"
#include "base/utf8.h"
#include "chart/metadata.h"
#include "gocompat/regex.h"
#include "gocompat/unicode.h"
#include "source/repo/repository_list.h"

/* A query is matched against one line of all of a chart's fields, which a pattern can anchor to with \v. */
#define FIELD_END '\v'

struct search {
    struct arena *arena;
    const char *range;
    struct text word; /* in lower case, unless there is a pattern */
    struct regex *pattern;
    const char *repository;
    struct search_hits hits;
    size_t earlier_hits; /* those of other repositories */
};

static struct text lower_case(struct arena *arena, struct text text)
{
    cleanup_buffer struct buffer lower = { 0 };
    while (text.length)
        utf8_add(&lower, unicode_to_lower(utf8_next(&text)));
    return buffer_finish(&lower, arena);
}

static struct text line_for(struct arena *arena, const char *repository, const struct map *metadata)
{
    cleanup_buffer struct buffer line = { 0 };
    const char *name = shape_string(metadata, "name");
    buffer_printf(&line, "%s%c%s/%s%c%s%c", name, FIELD_END, repository, name, FIELD_END,
                  shape_string(metadata, "description"), FIELD_END);
    const struct list *keywords = shape_list(metadata, "keywords");
    vector_each(keyword, keywords) {
        buffer_add_repeated(&line, ' ', keyword != keywords->items);
        buffer_add(&line, value_text(*keyword));
    }
    return buffer_finish(&line, arena);
}

static bool rank_match(size_t *rank, const struct search *search, struct text line, struct arena *scratch)
{
    struct regex_scan scan = { search->pattern, line };
    if (search->pattern) {
        regex_next(&scan, NULL);
    } else {
        line = lower_case(scratch, line);
        scan.start = text_find(line, search->word);
        scan.found = scan.start != TEXT_NOT_FOUND;
    }
    *rank = 0;
    for (size_t i = 0; scan.found && i < scan.start; i++)
        *rank += line.data[i] == FIELD_END;
    return scan.found;
}

static void on_entry(struct text chart, struct value entry, struct arena *scratch, void *context)
{
    struct search *search = context;
    struct arena *arena = search->arena;
    struct map *metadata;
    struct search_hit hit;
    if (shape_read(&metadata, scratch, &metadata_shape, entry, NULL) < 0 ||
        metadata_validate(metadata, scratch, NULL) < 0 ||
        !rank_match(&hit.rank, search, line_for(scratch, search->repository, metadata), scratch) ||
        !version_fits(shape_string(metadata, "version"), search->range))
        return;
    hit.name = arena_printf(arena, "%s/%.*s", search->repository, TEXT_ARG(chart));
    hit.version = arena_strdup(arena, shape_string(metadata, "version"));
    hit.app_version = arena_strdup(arena, shape_string(metadata, "appVersion"));
    hit.description = arena_strdup(arena, shape_string(metadata, "description"));
    vector_push(arena, &search->hits, hit);
}

static void on_restart(void *context)
{
    struct search *search = context;
    search->hits.count = search->earlier_hits;
}

static void search_in(struct search *search, const struct source_client *client, struct repository *repository)
{
    static const struct yaml_selection fields[] = {
        { "name" }, { "version" }, { "appVersion" }, { "description" }, { "keywords" }, { 0 },
    };
    const struct index_visitor visitor = { NULL, fields, on_entry, on_restart, search };
    cleanup_error struct error *failure = NULL;
    search->repository = repository->name;
    search->earlier_hits = search->hits.count;
    if (repository_open(client, repository, &failure) < 0 || index_visit(repository->index, &visitor, &failure) < 0) {
        warnings_add(&client->warnings, "passing over repository %s: %s", repository->name, failure->message);
        on_restart(search);
    }
}

static int compare_hits(const void *a, const void *b)
{
    const struct search_hit *first = a, *second = b;
    if (first->rank != second->rank)
        return first->rank < second->rank ? -1 : 1;
    if (!string_equal(first->name, second->name))
        return strcmp(first->name, second->name);
    struct semver versions[2];
    semver_parse(&versions[0], text_of(first->version), NULL);
    semver_parse(&versions[1], text_of(second->version), NULL);
    return semver_compare(&versions[1], &versions[0]);
}

int search_repositories(struct search_hits *out, const struct source_client *client, const char *query,
                        const struct search_options *options, struct error **error)
{
    struct arena *arena = client->arena;
    struct search search = { arena, options->devel ? ">0.0.0-0" : ">0.0.0", lower_case(arena, text_of(query)) };
    struct repositories repositories;
    if (is_given(options->version))
        search.range = options->version;
    if (version_choice_start(&(struct version_choice){ 0 }, arena, search.range, error) < 0 ||
        (options->is_pattern && regex_compile(&search.pattern, arena, text_of(query), error) < 0) ||
        repository_list_read(&repositories, client, error) < 0)
        return -1;
    if (!repositories.count)
        return error_set(error, "no repositories configured: add one with 'hookrun repo add'");

    vector_each(repository, &repositories)
        search_in(&search, client, *repository);
    vector_sort(&search.hits, compare_hits);

    struct table shown = { 0 };
    *out = (struct search_hits){ 0 };
    vector_each(hit, &search.hits) {
        const char *key = options->all_versions ? arena_printf(arena, "%s %s", hit->name, hit->version) : hit->name;
        if (!table_get(&shown, text_of(key)))
            vector_push(arena, out, *hit);
        table_set(arena, &shown, text_of(key), hit);
    }
    return 0;
}
