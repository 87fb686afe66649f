/* Nothing backtracks: each piece of the pattern turns the set of path offsets that the pieces before it can reach
 * into the next such set. */
#include "gocompat/glob.h"

#include "base/memory.h"
#include "base/utf8.h"

struct matcher {
    struct text pattern; /* what is left of it */
    struct text path;
    bool is_extended;
    bool is_malformed;
};

static uint32_t take_literal(struct matcher *matcher)
{
    text_take(&matcher->pattern, TEXT("\\"));
    if (matcher->pattern.length)
        return utf8_next(&matcher->pattern);
    matcher->is_malformed = true;
    return 0;
}

static uint32_t take_class_member(struct matcher *matcher)
{
    if (text_has_prefix(matcher->pattern, TEXT("]")) ||
        (!matcher->is_extended && text_has_prefix(matcher->pattern, TEXT("-"))))
        matcher->is_malformed = true;
    return take_literal(matcher);
}

/* Takes what follows a "[". An extended class is either one range or a list, in which a dash is only a dash. */
static bool take_class(struct matcher *matcher, uint32_t character)
{
    bool is_negated = text_take(&matcher->pattern, text_of(matcher->is_extended ? "!" : "^")), is_member = false;
    for (bool is_first = true; !matcher->is_malformed; is_first = false) {
        uint32_t low = take_class_member(matcher);
        bool is_range = (is_first || !matcher->is_extended) && text_take(&matcher->pattern, TEXT("-"));
        uint32_t high = is_range ? take_class_member(matcher) : low;
        is_member |= low <= character && character <= high;
        if (text_take(&matcher->pattern, TEXT("]")))
            break;
        matcher->is_malformed |= is_range && matcher->is_extended;
    }
    return is_member != is_negated;
}

/* Takes one piece that stands for a single character, and tells whether that may be `character`. */
static bool take_single(struct matcher *matcher, uint32_t character)
{
    if (text_take(&matcher->pattern, TEXT("?")))
        return character != '/';
    return text_take(&matcher->pattern, TEXT("[")) ? take_class(matcher, character)
                                                   : take_literal(matcher) == character;
}

static void advance_single(struct matcher *matcher, bool *reached)
{
    /* From the end, so that an offset that has just been reached is not advanced again. */
    reached[matcher->path.length] = false;
    for (size_t offset = matcher->path.length; offset-- > 0;) {
        if (!reached[offset])
            continue;
        struct matcher trial = *matcher;
        struct text rest = text_from(matcher->path, offset);
        reached[offset] = false;
        if (take_single(&trial, utf8_next(&rest)))
            reached[matcher->path.length - rest.length] = true;
    }
    take_single(matcher, 0);
}

static void advance_star(struct matcher *matcher, bool *reached)
{
    bool crosses_slashes = matcher->is_extended && text_take(&matcher->pattern, TEXT("*"));
    for (struct text rest = matcher->path; rest.length;) {
        bool was_reached = reached[matcher->path.length - rest.length];
        if ((utf8_next(&rest) != '/' || crosses_slashes) && was_reached)
            reached[matcher->path.length - rest.length] = true;
    }
}

static void advance_sequence(struct matcher *matcher, bool *reached, int depth);

static void advance_choice(struct matcher *matcher, bool *reached, int depth)
{
    size_t count = matcher->path.length + 1;
    cleanup_free bool *start = xmalloc(count);
    cleanup_free bool *branch = xmalloc(count);
    memcpy(start, reached, count);
    memset(reached, 0, count);
    do {
        memcpy(branch, start, count);
        advance_sequence(matcher, branch, depth + 1);
        for (size_t i = 0; i < count; i++)
            reached[i] |= branch[i];
    } while (text_take(&matcher->pattern, TEXT(",")));
    /* The end of the pattern closes any open brace, as it does in Helm. */
    text_take(&matcher->pattern, TEXT("}"));
}

static void advance_sequence(struct matcher *matcher, bool *reached, int depth)
{
    matcher->is_malformed |= depth > MAX_DEPTH;
    while (matcher->pattern.length && !matcher->is_malformed) {
        if (depth > 0 && (matcher->pattern.data[0] == ',' || matcher->pattern.data[0] == '}'))
            return;
        if (text_take(&matcher->pattern, TEXT("*")))
            advance_star(matcher, reached);
        else if (matcher->is_extended && text_take(&matcher->pattern, TEXT("{")))
            advance_choice(matcher, reached, depth);
        else
            advance_single(matcher, reached);
    }
}

static bool run(struct matcher *matcher)
{
    cleanup_free bool *reached = xcalloc(matcher->path.length + 1, sizeof(*reached));
    reached[0] = true;
    advance_sequence(matcher, reached, 0);
    return reached[matcher->path.length] && !matcher->is_malformed;
}

bool glob_is_valid(struct text pattern, enum glob_dialect dialect)
{
    struct matcher matcher = { .pattern = pattern, .path = TEXT(""), .is_extended = dialect == GLOB_EXTENDED };
    run(&matcher);
    return !matcher.is_malformed;
}

static bool is_literal(struct text pattern)
{
    for (size_t i = 0; i < pattern.length; i++)
        if (strchr("*?[{\\", pattern.data[i]))
            return false;
    return true;
}

bool glob_matches(struct text pattern, enum glob_dialect dialect, struct text path)
{
    /* Helm lets the plain text on both sides of a lone double star overlap, so that one slash may serve for two. */
    size_t stars = dialect == GLOB_EXTENDED ? text_find(pattern, TEXT("**")) : TEXT_NOT_FOUND;
    if (stars != TEXT_NOT_FOUND) {
        struct text before = text_slice(pattern, 0, stars), after = text_from(pattern, stars + 2);
        if (is_literal(before) && is_literal(after))
            return text_has_prefix(path, before) && text_has_suffix(path, after);
    }
    return run(&(struct matcher){ .pattern = pattern, .path = path, .is_extended = dialect == GLOB_EXTENDED });
}
