/* Go's patterns take linear time, so charts hold some on which plain backtracking would never end. Each search is tried
 * plainly first, which is fastest. If a subject takes too many steps, the searches in it go on with checkpoints in the
 * pattern. Without backreferences, what failed once from a place in the pattern and a place in the subject fails again,
 * so a checkpoint turns back whatever comes to it twice at one position. The match stays the same, groups included. */
#include "gocompat/regex.h"

#include "base/memory.h"
#include "base/table.h"
#include "base/utf8.h"
#include "gocompat/regex_syntax.h"
#include "gocompat/unicode.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Each plain search gets a few steps. Those in one subject share more, by its length. */
enum { FEW_STEPS = 1000, SHARED_STEPS = 20 * 1000, SHARED_STEPS_PER_BYTE = 20 };
/* For a pattern that is too large to take checkpoints. */
enum { MANY_STEPS = 300 * 1000 * 1000 };
enum { HEAP_KIB = 256 * 1024, SWEEP_WORKSPACE = 20000, MAX_PATTERN = 256 * 1024 };

/* Go allows 1,000, but pcre2 recurses as it compiles, and may be called with little stack left. */
enum { MAX_NESTING = 250 };

/* Where in the subject each checkpoint has been passed. */
struct visits {
    struct arena *arena;     /* NULL while the searches are plain */
    struct table by_callout; /* to a bit for each position */
    VECTOR(uint8_t *) all;
};

struct regex {
    struct text pattern;
    struct strings group_names; /* of group 1 and up */
    pcre2_code *plain, *with_checkpoints;
    PCRE2_SIZE *offsets; /* where each group of the latest match starts and ends */
    pcre2_match_context *context;

    struct text searched; /* the subject as pcre2 sees it */
    struct buffer mended;
    uint64_t spare_steps;
    struct visits visits;
};

static void forget_visits(struct regex *regex)
{
    arena_free(regex->visits.arena);
    regex->visits = (struct visits){ 0 };
}

static void regex_release(void *resource)
{
    struct regex *regex = resource;
    pcre2_code_free(regex->plain);
    pcre2_code_free(regex->with_checkpoints);
    pcre2_match_context_free(regex->context);
    buffer_free(&regex->mended);
    forget_visits(regex);
}

static int compile(pcre2_code **out, struct strings *group_names, struct arena *arena, struct text pattern,
                   enum regex_form form, struct error **error)
{
    /* pcre2 counts steps afresh at each starting place. Skipping ahead inside the pattern makes it one count for the
     * whole search, and makes Go's group N pcre2's group N + 1. */
    cleanup_buffer struct buffer translated = { 0 };
    buffer_add(&translated, TEXT("(?s:.*?)("));
    if (regex_translate(&translated, group_names, arena, pattern, form, error) < 0)
        return -1;
    buffer_add_byte(&translated, ')');

    pcre2_compile_context *context = must_allocate(pcre2_compile_context_create(NULL));
    pcre2_set_parens_nest_limit(context, MAX_NESTING);
    pcre2_set_compile_extra_options(context, PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);
    int problem;
    PCRE2_SIZE offset;
    /* Possessive repeats would scan without their steps being counted. */
    *out = pcre2_compile((PCRE2_SPTR)translated.data, translated.length,
                         PCRE2_UTF | PCRE2_ANCHORED | PCRE2_NO_AUTO_POSSESS, &problem, &offset, context);
    pcre2_compile_context_free(context);
    if (*out)
        return 0;
    bool deep = problem == PCRE2_ERROR_PARENTHESES_NEST_TOO_DEEP;
    return regex_syntax_error(error, deep ? "expression nests too deeply" : "expression too large", pattern);
}

/* pcre2 makes copies of a group that has a count. The address of a callout's string tells those apart. */
static int pass_checkpoint(pcre2_callout_block *block, void *context)
{
    struct visits *visits = context;
    const struct text callout = { (const char *)&block->callout_string, sizeof(block->callout_string) };
    uint8_t *bits = table_get(&visits->by_callout, callout);
    if (!bits) {
        if (arena_size(visits->arena) > HEAP_KIB * KIB)
            return PCRE2_ERROR_HEAPLIMIT;
        bits = arena_calloc(visits->arena, block->subject_length / 8 + 1, 1);
        table_set(visits->arena, &visits->by_callout, arena_text(visits->arena, callout), bits);
        vector_push(visits->arena, &visits->all, bits);
    }
    const uint8_t bit = 1U << block->current_position % 8;
    const bool was_here = bits[block->current_position / 8] & bit;
    bits[block->current_position / 8] |= bit;
    return was_here;
}

int regex_compile(struct regex **out, struct arena *arena, struct text pattern, struct error **error)
{
    if (pattern.length > MAX_PATTERN)
        return regex_syntax_error(error, "expression too large", pattern);
    struct regex *regex = arena_make(arena, struct regex);
    regex->pattern = arena_text(arena, pattern);
    if (compile(&regex->plain, &regex->group_names, arena, regex->pattern, REGEX_PLAIN, error) < 0)
        return -1;

    regex->offsets = arena_calloc(arena, regex->group_names.count + 1, 2 * sizeof(*regex->offsets));
    regex->context = must_allocate(pcre2_match_context_create(NULL));
    pcre2_set_heap_limit(regex->context, HEAP_KIB);
    pcre2_set_callout(regex->context, pass_checkpoint, &regex->visits);
    arena_defer(arena, regex_release, regex);
    *out = regex;
    return 0;
}

/* To Go, a byte that is not UTF-8 is a character like any other. pcre2 gets a control character in its place. */
static void set_subject(struct regex *regex, struct text subject)
{
    forget_visits(regex);
    regex->spare_steps = SHARED_STEPS + (uint64_t)subject.length * SHARED_STEPS_PER_BYTE;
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
static int backtrack(struct regex *regex, const pcre2_code *code, size_t position, uint64_t steps)
{
    pcre2_set_match_limit(regex->context, MIN(steps, UINT32_MAX));
    pcre2_match_data *match = must_allocate(pcre2_match_data_create_from_pattern(code, NULL));
    int result = pcre2_match(code, (PCRE2_SPTR)regex->searched.data, regex->searched.length, position,
                             PCRE2_NO_UTF_CHECK, match, regex->context);
    if (result >= 0)
        memcpy(regex->offsets, pcre2_get_ovector_pointer(match) + 2,
               (regex->group_names.count + 1) * 2 * sizeof(*regex->offsets));
    pcre2_match_data_free(match);
    return result;
}

/* pcre2 does not tell how many steps it took, so each try is granted more than the last, and charged in full. The first
 * search is mostly the only one, and gets as many again at once. */
static int search_plainly(struct regex *regex, size_t position)
{
    if (position == 0)
        return backtrack(regex, regex->plain, position, regex->spare_steps);
    int result = backtrack(regex, regex->plain, position, FEW_STEPS);
    for (uint64_t steps = FEW_STEPS; result == PCRE2_ERROR_MATCHLIMIT && regex->spare_steps;) {
        steps = MIN(steps * 4, regex->spare_steps);
        regex->spare_steps -= steps;
        result = backtrack(regex, regex->plain, position, steps);
    }
    return result;
}

static int search_with_checkpoints(struct regex *regex, size_t position)
{
    struct visits *visits = &regex->visits;
    if (!visits->arena)
        visits->arena = arena_new();
    if (!regex->with_checkpoints && compile(&regex->with_checkpoints, &(struct strings){ 0 }, visits->arena,
                                            regex->pattern, REGEX_WITH_CHECKPOINTS, NULL) < 0)
        return backtrack(regex, regex->plain, position, MANY_STEPS);
    /* The visits of earlier searches stand as failures, but for those where the last match ended. */
    vector_each(bits, &visits->all)
        (*bits)[position / 8] &= ~(1U << position % 8);
    return backtrack(regex, regex->with_checkpoints, position, UINT32_MAX);
}

/* pcre2's other algorithm needs no memory for each character, but tells only whether there is a match. */
static int sweep(const struct regex *regex, size_t position)
{
    cleanup_free int *workspace = xcalloc(SWEEP_WORKSPACE, sizeof(*workspace));
    pcre2_match_data *match = must_allocate(pcre2_match_data_create(1, NULL));
    int result =
        pcre2_dfa_match(regex->with_checkpoints, (PCRE2_SPTR)regex->searched.data, regex->searched.length, position,
                        PCRE2_NO_UTF_CHECK | PCRE2_DFA_SHORTEST, match, NULL, workspace, SWEEP_WORKSPACE);
    pcre2_match_data_free(match);
    return result;
}

static bool gave_up(int result)
{
    return result < PCRE2_ERROR_NOMATCH;
}

static int search(struct regex *regex, size_t position, bool wants_offsets)
{
    int result = regex->visits.arena ? PCRE2_ERROR_MATCHLIMIT : search_plainly(regex, position);
    if (gave_up(result))
        result = search_with_checkpoints(regex, position);
    if (!gave_up(result) || !regex->with_checkpoints)
        return result;
    int swept = sweep(regex, position);
    return swept >= 0 && wants_offsets ? result : swept;
}

static int too_much_work(const struct regex *regex, struct error **error)
{
    return error_set(error, "regexp `%.*s` takes too much work on a text of %zu bytes; match smaller pieces of it",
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
