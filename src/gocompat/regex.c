#include "gocompat/regex.h"

#include "base/memory.h"
#include "base/utf8.h"
#include "gocompat/regex_syntax.h"
#include "gocompat/unicode.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Each search gets few steps of backtracking. The searches in one subject share many more, which are granted only once
 * it is known that they can end in a match. */
enum { FEW_STEPS = 1000 * 1000, MANY_STEPS = 300 * 1000 * 1000, STEPS_PER_BYTE = 100 };
enum { HEAP_KIB = 256 * 1024, LINEAR_WORKSPACE = 2000, MAX_PATTERN = 256 * 1024 };

/* Go allows 1,000, but pcre2 recurses as it compiles, and may be called with little stack left. */
enum { MAX_NESTING = 250 };

struct regex {
    struct text pattern;
    struct strings group_names; /* of group 1 and up */
    pcre2_code *code;
    PCRE2_SIZE *offsets; /* where each group of the latest match starts and ends */
    pcre2_match_context *limits;
    struct text searched; /* the subject as pcre2 sees it */
    struct buffer mended;
    uint64_t spare_steps;
};

static void regex_release(void *resource)
{
    struct regex *regex = resource;
    pcre2_code_free(regex->code);
    pcre2_match_context_free(regex->limits);
    buffer_free(&regex->mended);
}

static int compile_translated(struct regex *regex, struct text translated, struct error **error)
{
    pcre2_compile_context *context = must_allocate(pcre2_compile_context_create(NULL));
    pcre2_set_parens_nest_limit(context, MAX_NESTING);
    pcre2_set_compile_extra_options(context, PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);
    int problem;
    PCRE2_SIZE offset;
    /* Possessive repeats would scan without their steps being counted. */
    regex->code = pcre2_compile((PCRE2_SPTR)translated.data, translated.length,
                                PCRE2_UTF | PCRE2_ANCHORED | PCRE2_NO_AUTO_POSSESS, &problem, &offset, context);
    pcre2_compile_context_free(context);
    if (regex->code)
        return 0;
    bool deep = problem == PCRE2_ERROR_PARENTHESES_NEST_TOO_DEEP;
    return regex_syntax_error(error, deep ? "expression nests too deeply" : "expression too large", regex->pattern);
}

int regex_compile(struct regex **out, struct arena *arena, struct text pattern, struct error **error)
{
    if (pattern.length > MAX_PATTERN)
        return regex_syntax_error(error, "expression too large", pattern);
    struct regex *regex = arena_make(arena, struct regex);
    regex->pattern = arena_text(arena, pattern);

    /* pcre2 counts steps afresh at each starting place. Skipping ahead inside the pattern makes it one count for the
     * whole search, and makes Go's group N pcre2's group N + 1. */
    cleanup_buffer struct buffer translated = { 0 };
    buffer_add(&translated, TEXT("(?s:.*?)("));
    if (regex_translate(&translated, &regex->group_names, arena, regex->pattern, error) < 0)
        return -1;
    buffer_add_byte(&translated, ')');
    if (compile_translated(regex, buffer_text(&translated), error) < 0)
        return -1;

    regex->offsets = arena_calloc(arena, regex->group_names.count + 1, 2 * sizeof(*regex->offsets));
    regex->limits = must_allocate(pcre2_match_context_create(NULL));
    pcre2_set_heap_limit(regex->limits, HEAP_KIB);
    arena_defer(arena, regex_release, regex);
    *out = regex;
    return 0;
}

/* To Go, a byte that is not UTF-8 is a character like any other. pcre2 gets a control character in its place. */
static void set_subject(struct regex *regex, struct text subject)
{
    regex->spare_steps = MANY_STEPS;
    regex->searched = subject.length ? subject : TEXT("");
    if (utf8_is_valid(subject))
        return;
    regex->mended.length = 0;
    buffer_add(&regex->mended, subject);
    for (struct text rest = subject; rest.length;) {
        size_t offset = subject.length - rest.length;
        if (utf8_next(&rest) == UTF8_REPLACEMENT && rest.data == subject.data + offset + 1)
            regex->mended.data[offset] = '\x1a';
    }
    regex->searched = buffer_text(&regex->mended);
}

/* The match data is not kept between searches, since it holds on to all the memory that backtracking took. */
static int backtrack(struct regex *regex, size_t position, uint64_t steps)
{
    pcre2_set_match_limit(regex->limits, MIN(steps + (uint64_t)regex->searched.length * STEPS_PER_BYTE, UINT32_MAX));
    pcre2_match_data *match = must_allocate(pcre2_match_data_create_from_pattern(regex->code, NULL));
    int result = pcre2_match(regex->code, (PCRE2_SPTR)regex->searched.data, regex->searched.length, position,
                             PCRE2_NO_UTF_CHECK, match, regex->limits);
    if (result >= 0)
        memcpy(regex->offsets, pcre2_get_ovector_pointer(match) + 2,
               (regex->group_names.count + 1) * 2 * sizeof(*regex->offsets));
    pcre2_match_data_free(match);
    return result;
}

/* Go never backtracks, so charts hold patterns that pcre2 gives up on, nearly always because they do not match.
 * Its other algorithm reads the subject once, and tells whether there is a match but not which one Go would pick. */
static int sweep(struct regex *regex, size_t position)
{
    int workspace[LINEAR_WORKSPACE];
    pcre2_match_data *match = must_allocate(pcre2_match_data_create(1, NULL));
    int result = pcre2_dfa_match(regex->code, (PCRE2_SPTR)regex->searched.data, regex->searched.length, position,
                                 PCRE2_NO_UTF_CHECK | PCRE2_DFA_SHORTEST, match, regex->limits, workspace,
                                 ARRAY_LENGTH(workspace));
    pcre2_match_data_free(match);
    return result;
}

static bool gave_up(int result)
{
    return result < PCRE2_ERROR_NOMATCH;
}

static int search(struct regex *regex, size_t position, bool wants_offsets)
{
    int result = backtrack(regex, position, FEW_STEPS);
    if (!gave_up(result))
        return result;
    result = sweep(regex, position);
    if (!gave_up(result) && (result < 0 || !wants_offsets))
        return result;

    /* pcre2 does not tell how many steps it took, so each try is granted more than the last, and charged in full. */
    result = PCRE2_ERROR_MATCHLIMIT;
    for (uint64_t steps = FEW_STEPS; result == PCRE2_ERROR_MATCHLIMIT && regex->spare_steps;) {
        steps = MIN(steps * 4, regex->spare_steps);
        regex->spare_steps -= steps;
        result = backtrack(regex, position, steps);
    }
    return result;
}

static int too_much_work(const struct regex *regex, struct error **error)
{
    return error_set(error, "regexp `%.*s` takes too much work on a text of %zu bytes; simplify its nested repeats",
                     TEXT_ARG(regex->pattern), regex->searched.length);
}

int regex_matches(bool *out, struct regex *regex, struct text subject, struct error **error)
{
    set_subject(regex, subject);
    int result = search(regex, 0, false);
    *out = result >= 0;
    return gave_up(result) ? too_much_work(regex, error) : 0;
}

int regex_next(struct regex_scan *scan, struct error **error)
{
    struct regex *regex = scan->regex;
    bool is_first = scan->position == 0;
    size_t previous_end = scan->end;
    if (is_first)
        set_subject(regex, scan->subject);
    scan->found = false;
    while (!scan->found && scan->position <= scan->subject.length) {
        int result = search(regex, scan->position, true);
        if (gave_up(result))
            return too_much_work(regex, error);
        if (result < 0)
            break;
        scan->start = regex->offsets[0];
        scan->end = regex->offsets[1];
        scan->found = is_first || scan->end != previous_end;

        struct text rest = text_from(regex->searched, scan->end);
        if (scan->start == scan->end && rest.length)
            utf8_next(&rest);
        scan->position = scan->subject.length - rest.length + (scan->start == scan->subject.length);
    }
    return 0;
}

/* False if there is no such group, or if it took no part in the match. */
static bool add_group(struct buffer *out, const struct regex_scan *scan, uint64_t number)
{
    if (number > scan->regex->group_names.count)
        return false;
    const PCRE2_SIZE *offsets = scan->regex->offsets + 2 * number;
    if (offsets[0] == PCRE2_UNSET)
        return false;
    buffer_add(out, text_slice(scan->subject, offsets[0], offsets[1]));
    return true;
}

static void add_reference(struct buffer *out, const struct regex_scan *scan, struct text name)
{
    int64_t number;
    if (text_to_integer(&number, name) && (name.length == 1 || name.data[0] != '0')) {
        add_group(out, scan, number);
        return;
    }
    const struct strings *names = &scan->regex->group_names;
    for (size_t i = 0; i < names->count; i++)
        if (text_is(name, names->items[i]) && add_group(out, scan, i + 1))
            return;
}

/* Reads the name or {name} after a $. It is as long as can be, so $1x names "1x". */
static bool take_reference(struct text *name, struct text *replacement)
{
    struct text rest = *replacement;
    bool braced = text_take(&rest, TEXT("{"));
    *name = rest;
    for (struct text ahead = rest; ahead.length; rest = ahead) {
        uint32_t code_point = utf8_next(&ahead);
        if (!unicode_is_letter(code_point) && !unicode_is_digit(code_point) && code_point != '_')
            break;
    }
    name->length -= rest.length;
    if (!name->length || (braced && !text_take(&rest, TEXT("}"))))
        return false;
    *replacement = rest;
    return true;
}

void regex_expand(struct buffer *out, const struct regex_scan *scan, struct text replacement, size_t limit)
{
    for (size_t dollar; out->length <= limit && (dollar = text_find(replacement, TEXT("$"))) != TEXT_NOT_FOUND;) {
        buffer_add(out, text_slice(replacement, 0, dollar));
        replacement = text_from(replacement, dollar + 1);
        struct text name;
        if (text_take(&replacement, TEXT("$")) || !take_reference(&name, &replacement))
            buffer_add_byte(out, '$');
        else
            add_reference(out, scan, name);
    }
    buffer_add(out, replacement);
}

void regex_quote(struct buffer *out, struct text text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (text_contains_byte(TEXT("\\.+*?()|[]{}^$"), text.data[i]))
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, text.data[i]);
    }
}
