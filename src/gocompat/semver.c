#include "gocompat/semver.h"

#include "gocompat/quote.h"

enum { MAX_VERSION_LENGTH = 256, MAX_RANGE_LENGTH = 512, MAX_ALTERNATIVES = 32 };

/* Helm's grammar lets a bar into a number by mistake, and that decides which complaint "1|2" gets. */
#define DIGITS_AND_WILDCARDS ASCII_DIGITS "xX*|"
#define SPACES " \t\n\f\r"

/* A version as it is written. Numbers that are left out are empty. */
struct spelling {
    struct text numbers[3], prerelease, metadata;
};

static bool is_numeric(struct text text)
{
    text_take_digits(&text);
    return text.length == 0;
}

/* The length of the dot-separated identifiers that `text` starts with. */
static size_t identifiers_length(struct text text)
{
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (ascii_is_alphanumeric(text.data[i]) || text.data[i] == '-')
            length = i + 1;
        else if (text.data[i] != '.' || i == 0 || length != i)
            break;
    }
    return length;
}

static struct text take_suffix(struct text *rest, struct text mark)
{
    struct text after = *rest;
    size_t length = text_take(&after, mark) ? identifiers_length(after) : 0;
    if (length)
        *rest = text_from(after, length);
    return text_slice(after, 0, length);
}

static bool take_spelling(struct spelling *out, struct text *rest, struct text number_bytes)
{
    *out = (struct spelling){ 0 };
    struct text ahead = *rest;
    text_take(&ahead, TEXT("v"));
    for (size_t i = 0; i < 3 && (i == 0 || text_take(&ahead, TEXT("."))); i++) {
        out->numbers[i] = text_take_span(&ahead, number_bytes);
        if (!out->numbers[i].length)
            break;
        *rest = ahead;
    }
    if (!out->numbers[0].length)
        return false;
    out->prerelease = take_suffix(rest, TEXT("-"));
    out->metadata = take_suffix(rest, TEXT("+"));
    return true;
}

static int read_number(uint64_t *out, struct text digits, struct error **error)
{
    *out = 0;
    for (size_t i = 0; i < digits.length; i++)
        if (!ascii_is_digit(digits.data[i]) || __builtin_mul_overflow(*out, 10, out) ||
            __builtin_add_overflow(*out, digits.data[i] - '0', out))
            return error_set(error,
                             "error parsing version segment: strconv.ParseUint: parsing \"%.*s\": value out of range",
                             TEXT_ARG(digits));
    return 0;
}

int semver_check_prerelease(struct text prerelease, struct error **error)
{
    if (identifiers_length(prerelease) != prerelease.length)
        return error_set(error, "invalid prerelease string");
    for (struct text rest = prerelease, part; text_split(&part, &rest, '.');)
        if (part.length > 1 && part.data[0] == '0' && is_numeric(part))
            return error_set(error, "version segment starts with 0");
    return 0;
}

int semver_check_metadata(struct text metadata, struct error **error)
{
    return identifiers_length(metadata) == metadata.length ? 0 : error_set(error, "invalid metadata string");
}

static int read_spelling(struct semver *out, const struct spelling *spelling, struct error **error)
{
    *out = (struct semver){ .prerelease = spelling->prerelease, .metadata = spelling->metadata };
    if (read_number(&out->major, spelling->numbers[0], error) < 0 ||
        read_number(&out->minor, spelling->numbers[1], error) < 0 ||
        read_number(&out->patch, spelling->numbers[2], error) < 0)
        return -1;
    return semver_check_prerelease(out->prerelease, error);
}

int semver_parse(struct semver *out, struct text text, struct error **error)
{
    if (text.length > MAX_VERSION_LENGTH)
        return error_set(error, "version string is too long (max %d bytes)", MAX_VERSION_LENGTH);
    struct spelling spelling;
    struct text rest = text;
    if (!take_spelling(&spelling, &rest, TEXT(ASCII_DIGITS)) || rest.length)
        return error_set(error, "invalid semantic version");
    if (read_spelling(out, &spelling, error) < 0)
        return -1;
    out->original = text;
    return 0;
}

void semver_format(struct buffer *out, const struct semver *version)
{
    buffer_printf(out, "%ju.%ju.%ju", (uintmax_t)version->major, (uintmax_t)version->minor, (uintmax_t)version->patch);
    if (version->prerelease.length)
        buffer_printf(out, "-%.*s", TEXT_ARG(version->prerelease));
    if (version->metadata.length)
        buffer_printf(out, "+%.*s", TEXT_ARG(version->metadata));
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* Numbers come before words. A number too large for 64 bits counts as a word. */
static int compare_identifiers(struct text a, struct text b)
{
    uint64_t a_number, b_number;
    bool a_is_word = read_number(&a_number, a, NULL) < 0;
    bool b_is_word = read_number(&b_number, b, NULL) < 0;
    if (a_is_word != b_is_word)
        return a_is_word - b_is_word;
    if (!a_is_word)
        return compare_numbers(a_number, b_number);
    int order = text_compare(a, b);
    return (order > 0) - (order < 0);
}

static int compare_prereleases(struct text a, struct text b)
{
    if (!a.length || !b.length)
        return !a.length - !b.length;
    for (;;) {
        struct text a_part, b_part;
        bool more_a = text_split(&a_part, &a, '.');
        bool more_b = text_split(&b_part, &b, '.');
        if (!more_a || !more_b)
            return more_a - more_b;
        int order = compare_identifiers(a_part, b_part);
        if (order)
            return order;
    }
}

/* By the first `count` of major, minor and patch. */
static int compare_leading(const struct semver *a, const struct semver *b, int count)
{
    const int orders[] = { compare_numbers(a->major, b->major), compare_numbers(a->minor, b->minor),
                           compare_numbers(a->patch, b->patch) };
    for (int i = 0; i < MIN(count, 3); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

int semver_compare(const struct semver *a, const struct semver *b)
{
    int order = compare_leading(a, b, 3);
    return order ? order : compare_prereleases(a->prerelease, b->prerelease);
}

enum relation { EQUAL, UNEQUAL, ABOVE, BELOW, AT_LEAST, AT_MOST, TILDE, CARET };

static const struct {
    const char *sign;
    enum relation relation;
} signs[] = {
    { "!=", UNEQUAL }, { ">=", AT_LEAST }, { "=>", AT_LEAST }, { "<=", AT_MOST }, { "=<", AT_MOST }, { "~>", TILDE },
    { "~", TILDE },    { "^", CARET },     { ">", ABOVE },     { "<", BELOW },    { "=", EQUAL },    { "", EQUAL },
};

struct condition {
    enum relation relation;
    struct semver bound;
    int given; /* how many numbers come before the first that is missing or a wildcard; the others are 0 */
};

static bool is_within_tilde(const struct condition *condition, const struct semver *version)
{
    /* ~0.0.0 allows every version, as ~* does. */
    bool open = condition->given % 3 == 0 && compare_leading(&condition->bound, &(struct semver){ 0 }, 3) == 0;
    return open || compare_leading(version, &condition->bound, MIN(condition->given, 2)) == 0;
}

/* The first number that is not zero may not change. */
static bool is_within_caret(const struct condition *condition, const struct semver *version)
{
    const struct semver *bound = &condition->bound;
    int fixed = bound->major || condition->given == 1 ? 1 : bound->minor || condition->given == 2 ? 2 : 3;
    return compare_leading(version, bound, fixed) == 0;
}

/* A bare * is mostly taken as 0.0.0, so that >* and !=* hold for nearly every version. Helm reads it so. */
static bool holds(const struct condition *condition, const struct semver *version)
{
    int given = condition->given;
    int order = semver_compare(version, &condition->bound);
    int loose_order = given % 3 ? compare_leading(version, &condition->bound, given) : order;
    switch (condition->relation) {
    case EQUAL:
        return given == 3 ? order == 0 : order >= 0 && is_within_tilde(condition, version);
    case UNEQUAL:
        return loose_order || (given == 2 && compare_prereleases(version->prerelease, condition->bound.prerelease));
    case ABOVE:
        return loose_order > 0;
    case BELOW:
        return order < 0;
    case AT_LEAST:
        return order >= 0;
    case AT_MOST:
        return (given ? loose_order : compare_leading(version, &condition->bound, 2)) <= 0;
    case TILDE:
        return order >= 0 && is_within_tilde(condition, version);
    case CARET:
        return order >= 0 && is_within_caret(condition, version);
    }
    return false;
}

static enum relation take_relation(struct text *rest)
{
    size_t i = 0;
    while (!text_take(rest, text_of(signs[i].sign)))
        i++;
    text_take_span(rest, TEXT(SPACES));
    return signs[i].relation;
}

static bool is_wildcard(struct text number)
{
    return number.length == 0 || (number.length == 1 && text_contains_byte(TEXT("xX*"), number.data[0]));
}

static int read_bound(struct condition *condition, struct spelling spelling)
{
    while (condition->given < 3 && !is_wildcard(spelling.numbers[condition->given]))
        condition->given++;
    for (int i = condition->given; i < 3; i++)
        spelling.numbers[i].length = 0;
    return read_spelling(&condition->bound, &spelling, NULL);
}

/* Whether all the conditions hold. A prerelease passes only if one of them mentions a prerelease. */
static int matches_all(bool *out, struct text conditions, const struct semver *version, struct error **error)
{
    bool all_hold = true, readable = true, allowed = !version->prerelease.length;
    struct text rest = conditions;
    text_take_span(&rest, TEXT(SPACES));
    for (bool separated = true, more = true; more;) {
        struct condition condition = { .relation = take_relation(&rest) };
        struct spelling spelling;
        if (!separated || !take_spelling(&spelling, &rest, TEXT(DIGITS_AND_WILDCARDS))) {
            cleanup_buffer struct buffer quoted = { 0 };
            quote_add(&quoted, conditions, '"');
            return error_set(error, "improper constraint: %s", buffer_string(&quoted));
        }
        readable &= read_bound(&condition, spelling) == 0;
        all_hold &= holds(&condition, version);
        allowed |= condition.bound.prerelease.length > 0;

        separated = text_take_span(&rest, TEXT(SPACES)).length > 0;
        more = rest.length > 0;
        separated |= text_take(&rest, TEXT(","));
        text_take_span(&rest, TEXT(SPACES));
    }
    *out = all_hold && allowed;
    return readable ? 0 : error_set(error, "constraint parser error");
}

/* The version that comes next, as it is written; empty if there is none. */
static struct text take_written_version(struct text *rest)
{
    struct text start = *rest;
    take_spelling(&(struct spelling){ 0 }, rest, TEXT(DIGITS_AND_WILDCARDS));
    return text_slice(start, 0, start.length - rest->length);
}

/* Turns each "1.2 - 1.4" into ">= 1.2, <= 1.4 ". Complaints about a range quote it in this form. */
static void expand_hyphens(struct buffer *out, struct text range)
{
    while (range.length) {
        struct text rest = range;
        text_take_span(&rest, TEXT(SPACES));
        struct text low = take_written_version(&rest);
        bool hyphen = low.length && text_take_span(&rest, TEXT(SPACES)).length && text_take(&rest, TEXT("-")) &&
                      text_take_span(&rest, TEXT(SPACES)).length;
        struct text high = hyphen ? take_written_version(&rest) : TEXT("");
        if (high.length) {
            buffer_printf(out, ">= %.*s, <= %.*s ", TEXT_ARG(low), TEXT_ARG(high));
            text_take_span(&rest, TEXT(SPACES));
            range = rest;
        } else {
            buffer_add_byte(out, range.data[0]);
            range = text_from(range, 1);
        }
    }
}

int semver_matches(bool *out, struct text range, const struct semver *version, struct error **error)
{
    if (range.length > MAX_RANGE_LENGTH)
        return error_set(error, "constraint string is too long (max %d bytes)", MAX_RANGE_LENGTH);
    cleanup_buffer struct buffer expanded = { 0 };
    expand_hyphens(&expanded, range);

    *out = false;
    struct text rest = buffer_text(&expanded);
    for (int count = 0; count < MAX_ALTERNATIVES; count++) {
        size_t length = MIN(text_find(rest, TEXT("||")), rest.length);
        bool matches;
        if (matches_all(&matches, text_slice(rest, 0, length), version, error) < 0)
            return -1;
        *out |= matches;
        if (length == rest.length)
            return 0;
        rest = text_from(rest, length + 2);
    }
    return error_set(error, "too many constraint groups (max %d)", MAX_ALTERNATIVES);
}
