#include "chart/schema/format.h"

#include "base/utf8.h"
#include "gocompat/quote.h"
#include "gocompat/regex.h"
#include "gocompat/time_layout.h"
#include "gocompat/uri.h"

#include <arpa/inet.h>

#define ALPHANUMERICS ASCII_DIGITS ASCII_LETTERS

/* Each of these returns why a text is not of its format, or NULL. */
typedef const char *format_check(struct arena *arena, struct text text);

static size_t span(struct text text, const char *characters)
{
    return text_take_span(&text, text_of(characters)).length;
}

/* The first character that is not `allowed`, in quotes; NULL if there is none. */
static const char *stray(struct arena *arena, struct text text, const char *allowed)
{
    struct text rest = text_from(text, span(text, allowed));
    return rest.length ? quote_character(arena, utf8_next(&rest)) : NULL;
}

static bool contains(struct text text, const char *part)
{
    return text_find(text, text_of(part)) != TEXT_NOT_FOUND;
}

static size_t count_parts(struct text text, char separator)
{
    size_t count = 0;
    for (struct text part; text_split(&part, &text, separator);)
        count++;
    return count;
}

static const char *within(struct arena *arena, const char *context, const char *fault)
{
    return fault ? arena_printf(arena, "%s: %s", context, fault) : NULL;
}

/* The number in `length` digits at `start`; -1 if they are not there. */
static int number_at(struct text text, size_t start, size_t length)
{
    int64_t number;
    if (start + length > text.length || span(text_from(text, start), ASCII_DIGITS) < length)
        return -1;
    return text_to_integer(&number, text_slice(text, start, start + length)) ? (int)number : -1;
}

static const char *fault_of(struct arena *arena, const struct error *error)
{
    return error ? arena_strdup(arena, error->message) : NULL;
}

static const char *check_regex(struct arena *arena, struct text text)
{
    cleanup_error struct error *error = NULL;
    struct regex *regex;
    regex_compile(&regex, arena, text, &error);
    return fault_of(arena, error);
}

static const char *check_pointer(UNUSED struct arena *arena, struct text text)
{
    if (text.length && text.data[0] != '/')
        return "not starting with /";
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] == '~' && !span(text_from(text, i + 1), "01"))
            return "~ must be followed by 0 or 1";
    return NULL;
}

static const char *check_relative_pointer(struct arena *arena, struct text text)
{
    size_t digits = span(text, ASCII_DIGITS);
    if (!digits)
        return "must start with non-negative integer";
    if (digits > 1 && text.data[0] == '0')
        return "starts with zero";
    return text_is(text_from(text, digits), "#") ? NULL : check_pointer(arena, text_from(text, digits));
}

static const char *check_uuid(struct arena *arena, struct text text)
{
    static const size_t lengths[] = { 8, 4, 4, 4, 12 };
    if (count_parts(text, '-') != ARRAY_LENGTH(lengths))
        return "must have 5 elements";
    struct text group;
    for (size_t i = 0; text_split(&group, &text, '-'); i++) {
        if (group.length != lengths[i])
            return arena_printf(arena, "element %zu must be %zu characters long", i + 1, lengths[i]);
        const char *character = stray(arena, group, ASCII_DIGITS "abcdefABCDEF");
        if (character)
            return arena_printf(arena, "non-hex character %s", character);
    }
    return NULL;
}

static const char *check_units(struct arena *arena, struct text text, const char *units)
{
    for (const char *allowed = units; text.length; text = text_from(text, 1)) {
        if (!span(text, ASCII_DIGITS))
            return "missing number";
        text = text_from(text, span(text, ASCII_DIGITS));
        if (!text.length)
            return "missing unit";
        struct text unit = text_slice(text, 0, 1);
        if (!span(unit, allowed))
            return arena_printf(arena, span(unit, units) ? "unit %s out of order" : "invalid unit %s",
                                stray(arena, unit, ""));
        allowed = strchr(allowed, unit.data[0]) + 1;
    }
    return NULL;
}

static const char *check_duration(struct arena *arena, struct text text)
{
    if (!text_has_prefix(text, TEXT("P")))
        return "must start with P";
    struct text rest = text_from(text, 1), part;
    if (!rest.length)
        return "nothing after P";
    if (text_has_suffix(rest, TEXT("W")))
        return rest.length == 1                             ? "no number in week"
               : span(rest, ASCII_DIGITS) < rest.length - 1 ? "invalid week"
                                                            : NULL;
    const char *fault = NULL;
    for (int i = 0; !fault && text_split(&part, &rest, 'T'); i++) {
        if (i > 0 && !part.length)
            return "no time elements";
        fault = i > 1 ? "more than one T" : check_units(arena, part, i ? "HMS" : "YMD");
    }
    return fault;
}

static const char *check_date(struct arena *arena, struct text text)
{
    cleanup_error struct error *error = NULL;
    time_layout_parse(&(struct zoned_time){ 0 }, arena, TEXT("2006-01-02"), text, &zone_utc, &error);
    return fault_of(arena, error);
}

static const char *read_offset(int *minutes_east, struct text text)
{
    *minutes_east = 0;
    if (text_equal_ignoring_case(text, TEXT("Z")))
        return NULL;
    if (text.length != strlen("+07:00"))
        return "offset must be 6 characters long";
    if (!span(text, "+-"))
        return "offset must begin with plus/minus";
    if (text.data[3] != ':')
        return "missing colon in offset in correct place";
    int hours = number_at(text, 1, 2), minutes = number_at(text, 4, 2);
    if (hours < 0 || minutes < 0)
        return "invalid hour/min in offset";
    *minutes_east = (hours * 60 + minutes) * (text.data[0] == '+' ? 1 : -1);
    return hours > 23 || minutes > 59 ? "hour/min in offset out of range" : NULL;
}

static const char *check_time(UNUSED struct arena *arena, struct text text)
{
    enum { DAY = 24 * 60 };
    if (text.length < strlen("15:04:05Z"))
        return "less than 9 characters long";
    if (text.data[2] != ':' || text.data[5] != ':')
        return "missing colon in correct place";
    int hour = number_at(text, 0, 2), minute = number_at(text, 3, 2), second = number_at(text, 6, 2), offset;
    if (hour < 0 || minute < 0 || second < 0)
        return "invalid hour/min/sec";
    if (hour > 23 || minute > 59 || second > 60)
        return "hour/min/sec out of range";
    struct text rest = text_from(text, strlen("15:04:05"));
    if (rest.data[0] == '.') {
        size_t digits = span(text_from(rest, 1), ASCII_DIGITS);
        if (!digits)
            return "no digits in second fraction";
        rest = text_from(rest, 1 + digits);
    }
    const char *fault = read_offset(&offset, rest);
    if (!fault && second == 60 && (hour * 60 + minute - offset + DAY) % DAY != DAY - 1)
        return "invalid leap second";
    return fault;
}

static const char *check_date_time(struct arena *arena, struct text text)
{
    if (text.length < strlen("2006-01-02T15:04:05Z"))
        return "less than 20 characters long";
    if (!span(text_from(text, 10), "tT"))
        return "11th character must be t or T";
    const char *fault = within(arena, "invalid date element", check_date(arena, text_slice(text, 0, 10)));
    return fault ? fault : within(arena, "invalid time element", check_time(arena, text_from(text, 11)));
}

static const char *check_period(struct arena *arena, struct text text)
{
    if (!contains(text, "/"))
        return "missing slash";
    struct text start, end = text;
    text_split(&start, &end, '/');
    const char *fault = span(start, "P") ? within(arena, "invalid start duration", check_duration(arena, start))
                                         : within(arena, "invalid start date-time", check_date_time(arena, start));
    if (fault)
        return fault;
    return span(end, "P") && !span(start, "P") ? within(arena, "invalid end duration", check_duration(arena, end))
                                               : within(arena, "invalid end date-time", check_date_time(arena, end));
}

static const char *check_ipv4(struct arena *arena, struct text text)
{
    if (count_parts(text, '.') != 4)
        return "expected four decimals";
    for (struct text part; text_split(&part, &text, '.');) {
        int64_t number;
        if (part.length > 1 && part.data[0] == '0')
            return "leading zeros";
        if (!text_to_integer(&number, part))
            return arena_printf(arena, "strconv.Atoi: parsing %s: invalid syntax", quote_text(arena, part));
        if (number < 0 || number > 255)
            return "decimal must be between 0 and 255";
    }
    return NULL;
}

static const char *check_ipv6(struct arena *arena, struct text text)
{
    if (!contains(text, ":"))
        return "missing colon";
    if (contains(text, "%"))
        return "zone id is not a part of ipv6 address";
    struct in6_addr address;
    if (stray(arena, text, ALPHANUMERICS ":.") || inet_pton(AF_INET6, arena_string(arena, text), &address) != 1)
        return arena_printf(arena, "ParseAddr(%s): unable to parse IP", quote_text(arena, text));
    return NULL;
}

static const char *check_hostname(struct arena *arena, struct text text)
{
    text.length -= text_has_suffix(text, TEXT("."));
    if (text.length > 253)
        return "more than 253 characters long";
    for (struct text label; text_split(&label, &text, '.');) {
        if (label.length < 1 || label.length > 63)
            return "label must be 1 to 63 characters long";
        if (label.data[0] == '-' || label.data[label.length - 1] == '-')
            return label.data[0] == '-' ? "label starts with hyphen" : "label ends with hyphen";
        const char *character = stray(arena, label, ALPHANUMERICS "-");
        if (character)
            return arena_printf(arena, "invalid character %s", character);
    }
    return NULL;
}

/* Takes `first` and `last` off the ends of *text, if both are there. */
static bool unwrap(struct text *text, char first, char last)
{
    bool wrapped = text->length > 1 && text->data[0] == first && text->data[text->length - 1] == last;
    if (wrapped)
        *text = text_slice(*text, 1, text->length - 1);
    return wrapped;
}

static const char *check_mailbox(struct arena *arena, struct text text)
{
    if (text.length > 64)
        return "local part more than 64 characters long";
    if (unwrap(&text, '"', '"'))
        return contains(text, "\\") || contains(text, "\"")
                   ? "backslash and quote are not allowed within quoted local part"
                   : NULL;
    if (span(text, ".") || text_has_suffix(text, TEXT(".")))
        return span(text, ".") ? "starts with dot" : "ends with dot";
    if (contains(text, ".."))
        return "consecutive dots";
    const char *character = stray(arena, text, ALPHANUMERICS ".!#$%&'*+-/=?^_`{|}~");
    return character ? arena_printf(arena, "invalid character %s", character) : NULL;
}

static const char *check_email(struct arena *arena, struct text text)
{
    if (text.length > 254)
        return "more than 255 characters long";
    if (!contains(text, "@"))
        return "missing @";
    size_t at = text.length - 1;
    while (text.data[at] != '@')
        at--;
    const char *fault = check_mailbox(arena, text_slice(text, 0, at));
    if (fault)
        return fault;
    struct text domain = text_from(text, at + 1);
    if (!unwrap(&domain, '[', ']'))
        return within(arena, "invalid domain", check_hostname(arena, domain));
    if (text_has_prefix(domain, TEXT("IPv6:")))
        return within(arena, "invalid ipv6 address", check_ipv6(arena, text_from(domain, strlen("IPv6:"))));
    return within(arena, "invalid ipv4 address", check_ipv4(arena, domain));
}

static const char *uri_fault(struct arena *arena, struct text text)
{
    cleanup_error struct error *error = NULL;
    uri_parse(&(struct uri){ 0 }, arena, text, &error);
    return fault_of(arena, error);
}

static const char *check_uri(struct arena *arena, struct text text)
{
    const char *fault = uri_fault(arena, text);
    return fault || uri_split(text).scheme.data ? fault : "relative url";
}

static const char *check_uri_reference(struct arena *arena, struct text text)
{
    return contains(text, "\\") ? "contains \\" : uri_fault(arena, text);
}

static const char *check_uri_template(struct arena *arena, struct text text)
{
    const char *fault = uri_fault(arena, text);
    for (struct text path = uri_split(text).path, segment; !fault && text_split(&segment, &path, '/');) {
        bool open = false;
        for (size_t i = 0; i < segment.length; i++) {
            if (segment.data[i] == (open ? '{' : '}'))
                return "nested curly braces";
            open ^= segment.data[i] == '{' || segment.data[i] == '}';
        }
        fault = open ? "no matching closing brace" : NULL;
    }
    return fault;
}

static bool has_leading_zero(struct text text)
{
    return text.length > 1 && text.data[0] == '0' && span(text, ASCII_DIGITS) == text.length;
}

/* Checks what follows `mark` in *version, and cuts it off. */
static const char *check_identifiers(struct arena *arena, struct text *version, char mark, const char *name)
{
    struct text rest = *version, identifier;
    text_split(version, &rest, mark);
    if (mark == '+' && rest.data && !rest.length)
        return "build is empty";
    while (text_split(&identifier, &rest, '.')) {
        const char *character = stray(arena, identifier, ALPHANUMERICS "-");
        if (!identifier.length)
            return arena_printf(arena, "%s identifier is empty", name);
        if (character)
            return arena_printf(arena, "invalid character %s in %s identifier", character, name);
        if (mark == '-' && has_leading_zero(identifier))
            return "pre-release numeric identifier starts with zero";
    }
    return NULL;
}

static const char *check_semver(struct arena *arena, struct text text)
{
    static const char *const names[] = { "major", "minor", "patch" };
    const char *fault = check_identifiers(arena, &text, '+', "build");
    if (!fault)
        fault = check_identifiers(arena, &text, '-', "pre-release");
    if (!fault && count_parts(text, '.') != ARRAY_LENGTH(names))
        fault = "versionCore must have 3 numbers separated by dot";
    struct text part;
    for (size_t i = 0; !fault && i < ARRAY_LENGTH(names) && text_split(&part, &text, '.'); i++) {
        if (!part.length || has_leading_zero(part))
            fault = arena_printf(arena, "%s %s", names[i], part.length ? "starts with zero" : "is empty");
        else if (span(part, ASCII_DIGITS) < part.length)
            fault = arena_printf(arena, "%s contains non-digit", names[i]);
    }
    return fault;
}

const char *schema_format_fault(struct arena *arena, struct text format, struct text text)
{
    static const struct {
        const char *name;
        format_check *check;
    } formats[] = {
        { "date", check_date },
        { "date-time", check_date_time },
        { "duration", check_duration },
        { "email", check_email },
        { "hostname", check_hostname },
        { "ipv4", check_ipv4 },
        { "ipv6", check_ipv6 },
        { "iri", check_uri },
        { "iri-reference", check_uri_reference },
        { "json-pointer", check_pointer },
        { "period", check_period },
        { "regex", check_regex },
        { "relative-json-pointer", check_relative_pointer },
        { "semver", check_semver },
        { "time", check_time },
        { "uri", check_uri },
        { "uri-reference", check_uri_reference },
        { "uri-template", check_uri_template },
        { "uuid", check_uuid },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++)
        if (text_is(format, formats[i].name))
            return formats[i].check(arena, text);
    return NULL;
}
