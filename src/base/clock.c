#include "base/clock.h"

#include <time.h>

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return SECONDS(now.tv_sec) + now.tv_nsec / 1000000;
}

int64_t clock_monotonic(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t clock_sleepless(void)
{
#ifdef CLOCK_BOOTTIME
    return read_clock(CLOCK_BOOTTIME);
#else
    return read_clock(CLOCK_MONOTONIC); /* which on macOS does not stop */
#endif
}

int64_t clock_deadline(int64_t duration)
{
    int64_t now = clock_monotonic();
    return duration >= NEVER - now ? NEVER : now + duration;
}

struct timestamp timestamp_local(int64_t seconds, int32_t nanoseconds)
{
    struct tm local;
    bool known = localtime_r(&(time_t){ seconds }, &local);
    return (struct timestamp){ seconds, nanoseconds, known ? (int32_t)local.tm_gmtoff : 0, true };
}

struct timestamp timestamp_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return timestamp_local(now.tv_sec, (int32_t)now.tv_nsec);
}

/* Takes a number of exactly `digits` digits that is at most `largest`. */
static bool take_number(int *out, struct text *rest, size_t digits, int largest)
{
    int number = 0;
    for (size_t i = 0; i < digits; i++) {
        if (i == rest->length || !ascii_is_digit(rest->data[i]))
            return false;
        number = number * 10 + rest->data[i] - '0';
    }
    *rest = text_from(*rest, digits);
    *out = number;
    return number <= largest;
}

static bool take_offset(int32_t *out, struct text *rest)
{
    if (text_take_byte(rest, 'Z'))
        return true;
    int sign = text_take_byte(rest, '-') ? -1 : text_take_byte(rest, '+'), hours, minutes;
    if (!sign || !take_number(&hours, rest, 2, 24) || !text_take_byte(rest, ':') || !take_number(&minutes, rest, 2, 59))
        return false;
    *out = sign * (hours * 60 + minutes) * 60;
    return true;
}

bool timestamp_parse(struct timestamp *out, struct text text)
{
    struct tm parts = { 0 };
    bool valid = take_number(&parts.tm_year, &text, 4, 9999) && text_take_byte(&text, '-') &&
                 take_number(&parts.tm_mon, &text, 2, 12) && text_take_byte(&text, '-') &&
                 take_number(&parts.tm_mday, &text, 2, 31) && text_take_byte(&text, 'T') &&
                 take_number(&parts.tm_hour, &text, 2, 23) && text_take_byte(&text, ':') &&
                 take_number(&parts.tm_min, &text, 2, 59) && text_take_byte(&text, ':') &&
                 take_number(&parts.tm_sec, &text, 2, 59);
    if (!valid || !date_exists(parts.tm_year, parts.tm_mon, parts.tm_mday))
        return false;

    struct timestamp time = { .set = true };
    if (text_take_byte(&text, '.')) {
        for (int digit, unit = 100000000; take_number(&digit, &text, 1, 9); unit /= 10)
            time.nanoseconds += digit * unit;
    }
    if (!take_offset(&time.offset, &text) || text.length)
        return false;
    time.seconds = calendar_seconds(parts.tm_year, parts.tm_mon, parts.tm_mday) - time.offset;
    time.seconds += (parts.tm_hour * 60 + parts.tm_min) * 60 + parts.tm_sec;
    *out = time;
    return true;
}

struct tm timestamp_parts(struct timestamp time)
{
    struct tm parts;
    if (!time.set || !gmtime_r(&(time_t){ time.seconds + time.offset }, &parts))
        return (struct tm){ .tm_year = 1 - 1900, .tm_mday = 1, .tm_wday = 1 };
    return parts;
}

static void add_fraction(struct buffer *out, struct timestamp time)
{
    if (time.nanoseconds == 0)
        return;
    buffer_printf(out, ".%09d", time.nanoseconds);
    while (out->data[out->length - 1] == '0')
        out->length--;
}

void timestamp_format(struct buffer *out, struct timestamp time)
{
    struct tm parts = timestamp_parts(time);
    buffer_printf(out, "%04d-%02d-%02dT%02d:%02d:%02d", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday,
                  parts.tm_hour, parts.tm_min, parts.tm_sec);
    add_fraction(out, time);
    int minutes = MAX(time.offset, -time.offset) / 60;
    if (minutes)
        buffer_printf(out, "%c%02d:%02d", time.offset < 0 ? '-' : '+', minutes / 60, minutes % 60);
    else
        buffer_add_byte(out, 'Z');
}
