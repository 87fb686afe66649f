/* Regular expressions. The pattern is the first argument and the subject the second. */
#include "base/table.h"
#include "gocompat/regex.h"
#include "template/format.h"
#include "template/functions/family.h"

enum variant_flags { MUST = 1 << 0, LITERAL = 1 << 1 };

/* What pcre2 holds for a pattern is outside the arena and its limit, so only this many are kept. */
enum { MAX_CACHED = 512 };

/* The patterns that a set has compiled. */
struct cache {
    struct arena *arena;
    struct table regexes;
};

static void cache_empty(void *resource)
{
    struct cache *cache = resource;
    if (cache->arena)
        arena_free(cache->arena);
    *cache = (struct cache){ 0 };
}

static int compile(struct regex **out, const struct template_call *call, struct error **error)
{
    void **slot = call_cache(call, template_regex_functions);
    if (!*slot) {
        *slot = arena_make(call->arena, struct cache);
        arena_defer(call->arena, cache_empty, *slot);
    }
    struct cache *cache = *slot;
    *out = table_get(&cache->regexes, call_text(call, 0));
    if (*out)
        return 0;
    if (cache->regexes.count == MAX_CACHED)
        cache_empty(cache);
    if (!cache->arena)
        cache->arena = arena_new();
    if (regex_compile(out, cache->arena, call_text(call, 0), error) < 0) {
        cache_empty(cache);
        return -1;
    }
    table_set(cache->arena, &cache->regexes, call_text(call, 0), *out);
    return 0;
}

/* Finds the first match. Without MUST, a bad pattern is reported in the words of Go's panic. */
static int start_scan(struct regex_scan *scan, const struct template_call *call, struct error **error)
{
    *scan = (struct regex_scan){ .subject = call_text(call, 1) };
    if (compile(&scan->regex, call, error) == 0)
        return regex_next(scan, error);
    if (call->function->variant & MUST)
        return -1;
    cleanup_buffer struct buffer quoted = { 0 };
    format_printf(&quoted, TEXT("%#q"), call->arguments, 1, NULL);
    return error_wrap(error, "regexp: Compile(%s)", buffer_string(&quoted));
}

static int push_part(struct list *list, const struct template_call *call, size_t start, size_t end,
                     struct error **error)
{
    list_push(call->arena, list, value_string(text_slice(call_text(call, 1), start, end)));
    return call_reserve(call, list->count, sizeof(struct value), error);
}

/* Without MUST, a bad pattern matches nothing. */
FUNCTION(regex_match)
{
    bool must = call->function->variant & MUST;
    struct regex *regex;
    *result = value_bool(false);
    if (compile(&regex, call, must ? error : NULL) < 0)
        return must ? -1 : 0;
    return regex_matches(&result->boolean, regex, call_text(call, 1), error);
}

FUNCTION(regex_find)
{
    struct regex_scan scan;
    if (start_scan(&scan, call, error) < 0)
        return -1;
    return give_text(result, scan.found ? text_slice(scan.subject, scan.start, scan.end) : TEXT(""));
}

/* Here and in regexSplit, a negative count is no limit. */
FUNCTION(regex_find_all)
{
    struct regex_scan scan;
    struct list *found;
    if (start_scan(&scan, call, error) < 0 || call_new_list(&found, call, &value_type_string_list, 0, error) < 0)
        return -1;
    while (scan.found && found->count < (uint64_t)call_integer(call, 2))
        if (push_part(found, call, scan.start, scan.end, error) < 0 || regex_next(&scan, error) < 0)
            return -1;
    found->is_nil = found->count == 0;
    return give(result, value_list(found));
}

/* An empty match at either end makes no empty part. */
FUNCTION(regex_split)
{
    uint64_t most = call_integer(call, 2);
    struct regex_scan scan;
    struct list *parts;
    if (start_scan(&scan, call, error) < 0 || call_new_list(&parts, call, &value_type_string_list, 0, error) < 0)
        return -1;
    *result = value_list(parts);
    parts->is_nil = most == 0;
    if (parts->is_nil)
        return 0;

    size_t start = 0, last_match = 0;
    while (scan.found && parts->count + 1 < most) {
        if (scan.end > 0 && push_part(parts, call, start, scan.start, error) < 0)
            return -1;
        last_match = scan.start;
        start = scan.end;
        if (regex_next(&scan, error) < 0)
            return -1;
    }
    bool has_last = scan.subject.length ? last_match < scan.subject.length : call_text(call, 0).length > 0;
    return has_last ? push_part(parts, call, start, scan.subject.length, error) : 0;
}

FUNCTION(regex_replace)
{
    struct regex_scan scan;
    if (start_scan(&scan, call, error) < 0)
        return -1;
    cleanup_buffer struct buffer out = { 0 };
    size_t copied = 0;
    while (scan.found) {
        buffer_add(&out, text_slice(scan.subject, copied, scan.start));
        if (call->function->variant & LITERAL)
            buffer_add(&out, call_text(call, 2));
        else
            regex_expand(&out, &scan, call_text(call, 2), VALUE_MEMORY_LIMIT);
        copied = scan.end;
        if (call_reserve(call, out.length, 1, error) < 0 || regex_next(&scan, error) < 0)
            return -1;
    }
    buffer_add(&out, text_from(scan.subject, copied));
    return give_buffer(result, call, &out);
}

FUNCTION(regex_quote_meta)
{
    cleanup_buffer struct buffer out = { 0 };
    regex_quote(&out, call_text(call, 0));
    return give_buffer(result, call, &out);
}

const struct template_function template_regex_functions[] = {
    { "mustRegexFind", regex_find, { ARG_STRING, ARG_STRING }, MUST },
    { "mustRegexFindAll", regex_find_all, { ARG_STRING, ARG_STRING, ARG_INT }, MUST },
    { "mustRegexMatch", regex_match, { ARG_STRING, ARG_STRING }, MUST },
    { "mustRegexReplaceAll", regex_replace, { ARG_STRING, ARG_STRING, ARG_STRING }, MUST },
    { "mustRegexReplaceAllLiteral", regex_replace, { ARG_STRING, ARG_STRING, ARG_STRING }, MUST | LITERAL },
    { "mustRegexSplit", regex_split, { ARG_STRING, ARG_STRING, ARG_INT }, MUST },
    { "regexFind", regex_find, { ARG_STRING, ARG_STRING } },
    { "regexFindAll", regex_find_all, { ARG_STRING, ARG_STRING, ARG_INT } },
    { "regexMatch", regex_match, { ARG_STRING, ARG_STRING } },
    { "regexQuoteMeta", regex_quote_meta, { ARG_STRING } },
    { "regexReplaceAll", regex_replace, { ARG_STRING, ARG_STRING, ARG_STRING } },
    { "regexReplaceAllLiteral", regex_replace, { ARG_STRING, ARG_STRING, ARG_STRING }, LITERAL },
    { "regexSplit", regex_split, { ARG_STRING, ARG_STRING, ARG_INT } },
    { 0 },
};
