#include "gocompat/duration.h"

#include <inttypes.h>
#include <stdio.h>

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)

/* 0 if `name` is no unit. */
static uint64_t unit_size(struct text name)
{
    static const struct {
        const char *name;
        uint64_t size;
    } units[] = {
        { "ns", 1 },
        { "us", MICROSECOND },
        { "\u00b5s", MICROSECOND },
        { "\u03bcs", MICROSECOND },
        { "ms", MILLISECOND },
        { "s", SECOND },
        { "m", MINUTE },
        { "h", HOUR },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(units); i++) {
        if (text_is(name, units[i].name))
            return units[i].size;
    }
    return 0;
}

/* A unit reaches to the next number. */
static struct text take_unit(struct text *rest)
{
    size_t end = 0;
    while (end < rest->length && !ascii_is_digit(rest->data[end]) && rest->data[end] != '.')
        end++;
    struct text unit = text_slice(*rest, 0, end);
    *rest = text_from(*rest, end);
    return unit;
}

/* Adds whole.fraction units to *total. False on overflow. */
static bool add_amount(uint64_t *total, struct text whole, struct text fraction, uint64_t unit)
{
    uint64_t count = 0;
    for (size_t i = 0; i < whole.length; i++) {
        if (__builtin_mul_overflow(count, 10, &count) || __builtin_add_overflow(count, whole.data[i] - '0', &count))
            return false;
    }
    int64_t numerator = 0;
    fraction.length = MIN(fraction.length, 18);
    text_to_integer(&numerator, fraction);
    double denominator = 1;
    for (size_t i = 0; i < fraction.length; i++)
        denominator *= 10;

    uint64_t amount, part = (uint64_t)((double)numerator * ((double)unit / denominator));
    return !__builtin_mul_overflow(count, unit, &amount) && !__builtin_add_overflow(amount, part, &amount) &&
           !__builtin_add_overflow(*total, amount, total);
}

static int invalid(struct text text, struct error **error)
{
    return error_set(error, "time: invalid duration \"%.*s\"", TEXT_ARG(text));
}

int duration_parse(int64_t *nanoseconds, struct text text, struct error **error)
{
    struct text rest = text;
    bool negative = !text_take_byte(&rest, '+') && text_take_byte(&rest, '-');
    if (rest.length == 0)
        return invalid(text, error);
    if (text_is(rest, "0"))
        rest.length = 0;

    uint64_t total = 0;
    while (rest.length) {
        struct text whole = text_take_digits(&rest);
        struct text fraction = text_take_byte(&rest, '.') ? text_take_digits(&rest) : TEXT("");
        if (whole.length + fraction.length == 0)
            return invalid(text, error);

        struct text unit = take_unit(&rest);
        if (unit.length == 0)
            return error_set(error, "time: missing unit in duration \"%.*s\"", TEXT_ARG(text));
        if (!unit_size(unit))
            return error_set(error, "time: unknown unit \"%.*s\" in duration \"%.*s\"", TEXT_ARG(unit), TEXT_ARG(text));
        if (!add_amount(&total, whole, fraction, unit_size(unit)) || total > (uint64_t)INT64_MAX + negative)
            return invalid(text, error);
    }
    *nanoseconds = (int64_t)(negative ? -total : total);
    return 0;
}

static void add_decimal(struct buffer *out, uint64_t amount, uint64_t unit, const char *name)
{
    buffer_printf(out, "%" PRIu64 "%s", amount / unit, amount % unit ? "." : "");
    for (amount %= unit; amount; amount %= unit) {
        unit /= 10;
        buffer_add_byte(out, (char)('0' + amount / unit));
    }
    buffer_add_string(out, name);
}

void duration_format(struct buffer *out, int64_t nanoseconds)
{
    uint64_t size = nanoseconds < 0 ? -(uint64_t)nanoseconds : (uint64_t)nanoseconds;
    if (nanoseconds < 0)
        buffer_add_byte(out, '-');
    if (size >= HOUR)
        buffer_printf(out, "%" PRIu64 "h", size / HOUR);
    if (size >= MINUTE)
        buffer_printf(out, "%" PRIu64 "m", size % HOUR / MINUTE);

    if (size >= SECOND || size == 0)
        add_decimal(out, size % MINUTE, SECOND, "s");
    else if (size >= MILLISECOND)
        add_decimal(out, size, MILLISECOND, "ms");
    else if (size >= MICROSECOND)
        add_decimal(out, size, MICROSECOND, "\u00b5s");
    else
        add_decimal(out, size, 1, "ns");
}

struct duration_label duration_label(int64_t milliseconds)
{
    static const struct {
        int64_t size, minor_size; /* in seconds */
        char name, minor_name;
        int minor_digits;
    } units[] = { { 86400, 3600, 'd', 'h', 1 }, { 3600, 60, 'h', 'm', 2 }, { 60, 1, 'm', 's', 2 } };

    struct duration_label label;
    int64_t seconds = milliseconds / 1000;
    for (size_t i = 0; i < ARRAY_LENGTH(units); i++) {
        int64_t major = seconds / units[i].size;
        int minor = (int)(seconds % units[i].size / units[i].minor_size);
        if (major <= 0)
            continue;
        int length = snprintf(label.text, sizeof label.text, "%" PRId64 "%c", major, units[i].name);
        if (minor)
            snprintf(label.text + length, sizeof label.text - (size_t)length, "%0*d%c", units[i].minor_digits, minor,
                     units[i].minor_name);
        return label;
    }

    int tenths = (int)(milliseconds % 1000 / 100);
    if (seconds <= 0)
        snprintf(label.text, sizeof label.text, "%dms", (int)MAX(milliseconds, 0));
    else if (seconds < 10 && tenths)
        snprintf(label.text, sizeof label.text, "%d.%ds", (int)seconds, tenths);
    else
        snprintf(label.text, sizeof label.text, "%ds", (int)seconds);
    return label;
}
