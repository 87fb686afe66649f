/* The file format is that of RFC 9636. */
#include "gocompat/zone.h"

#include "base/clock.h"
#include "base/file.h"

#include <stdlib.h>

enum { HOUR = 3600, DAY = 24 * HOUR, HEADER_SIZE = 44, SETTING_SIZE = 6, MAX_FILE_SIZE = 1024 * 1024 };

static const char *const zone_folders[] = { "/usr/share/zoneinfo", "/usr/share/lib/zoneinfo", "/etc/zoneinfo" };

/* When clocks change each year: on a weekday of a month, where week 5 is the last. */
struct yearly_change {
    int64_t month, week, weekday;
    int32_t time;
};

struct zone {
    const char *name;
    bool is_local;

    /* The past: when each change took place, and the index of the setting that it brought. */
    struct text change_times, change_settings;
    size_t time_size;
    struct zone_setting *settings;
    size_t setting_count;

    /* From the last change on. */
    struct zone_setting standard, summer;
    struct yearly_change summer_start, summer_end;
};

const struct zone zone_utc = { "UTC", .standard.abbreviation = "UTC" };

static int64_t read_signed(const char *bytes, size_t size)
{
    uint64_t bits = bytes[0] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | (uint8_t)bytes[i];
    return (int64_t)bits;
}

static bool take_bytes(struct text *out, struct text *rest, uint64_t count)
{
    if (count > rest->length)
        return false;
    *out = text_slice(*rest, 0, count);
    *rest = text_from(*rest, count);
    return true;
}

static bool read_settings(struct zone *zone, struct arena *arena, struct text records, struct text abbreviations)
{
    const char *terminated = arena_string(arena, abbreviations);
    zone->setting_count = records.length / SETTING_SIZE;
    zone->settings = arena_calloc(arena, zone->setting_count, sizeof(*zone->settings));
    for (size_t i = 0; i < zone->setting_count; i++) {
        const char *record = records.data + i * SETTING_SIZE;
        int64_t offset = read_signed(record, 4);
        if ((uint8_t)record[5] >= abbreviations.length || llabs(offset) > 2 * DAY)
            return false;
        zone->settings[i] = (struct zone_setting){ (int32_t)offset, record[4], terminated + (uint8_t)record[5] };
    }
    size_t latest = 0;
    for (size_t i = 0; i < zone->change_settings.length; i++) {
        latest = (uint8_t)zone->change_settings.data[i];
        if (latest >= zone->setting_count)
            return false;
    }
    if (zone->setting_count)
        zone->standard = zone->settings[latest];
    return zone->setting_count > 0;
}

static bool take_block(struct zone *zone, struct arena *arena, struct text *rest, size_t time_size)
{
    enum { UT_FLAGS, STANDARD_FLAGS, LEAPS, CHANGES, SETTINGS, CHARACTERS, COUNTS };
    struct text header, records, abbreviations, skipped;
    if (!take_bytes(&header, rest, HEADER_SIZE) || !text_has_prefix(header, TEXT("TZif")))
        return false;
    uint64_t counts[COUNTS];
    for (size_t i = 0; i < COUNTS; i++)
        counts[i] = (uint32_t)read_signed(header.data + HEADER_SIZE - 4 * (COUNTS - i), 4);
    zone->time_size = time_size;
    return take_bytes(&zone->change_times, rest, counts[CHANGES] * time_size) &&
           take_bytes(&zone->change_settings, rest, counts[CHANGES]) &&
           take_bytes(&records, rest, counts[SETTINGS] * SETTING_SIZE) &&
           take_bytes(&abbreviations, rest, counts[CHARACTERS]) &&
           take_bytes(&skipped, rest, counts[LEAPS] * (time_size + 4) + counts[STANDARD_FLAGS] + counts[UT_FLAGS]) &&
           read_settings(zone, arena, records, abbreviations);
}

static bool take_number(int64_t *out, struct text *rest, struct text prefix)
{
    return text_take(rest, prefix) && text_to_integer(out, text_take_digits(rest)) && *out < 200;
}

/* [+-]h[:mm[:ss]] */
static bool take_clock(int32_t *out, struct text *rest)
{
    int sign = text_is(text_take_span(rest, TEXT("+-")), "-") ? -1 : 1;
    int64_t hours, part;
    if (!take_number(&hours, rest, TEXT("")))
        return false;
    *out = sign * (int32_t)hours * HOUR;
    for (int unit = 60; unit && take_number(&part, rest, TEXT(":")); unit /= 60)
        *out += sign * (int32_t)part * unit;
    return true;
}

/* An abbreviation, perhaps in angle brackets, and its distance west of UTC if one is given. */
static bool take_setting(struct zone_setting *setting, struct arena *arena, struct text *rest)
{
    bool bracketed = text_take(rest, TEXT("<"));
    size_t length = 0;
    while (length < rest->length && (bracketed ? rest->data[length] != '>' : ascii_is_letter(rest->data[length])))
        length++;
    setting->abbreviation = arena_string(arena, text_slice(*rest, 0, length));
    *rest = text_from(*rest, length);
    text_take(rest, TEXT(">"));
    int32_t west;
    if (take_clock(&west, rest))
        setting->offset = -west;
    return length > 0;
}

static bool take_yearly_change(struct yearly_change *out, struct text *rest)
{
    out->time = 2 * HOUR;
    return take_number(&out->month, rest, TEXT(",M")) && take_number(&out->week, rest, TEXT(".")) &&
           take_number(&out->weekday, rest, TEXT(".")) && (!text_take(rest, TEXT("/")) || take_clock(&out->time, rest));
}

/* A rule such as CET-1CEST,M3.5.0,M10.5.0/3. Without one, the last setting stays. */
static void read_yearly_rule(struct zone *zone, struct arena *arena, struct text rule)
{
    struct zone_setting standard = { 0 };
    if (!take_setting(&standard, arena, &rule))
        return;
    struct zone_setting summer = { standard.offset + HOUR, true };
    if (take_setting(&summer, arena, &rule) && take_yearly_change(&zone->summer_start, &rule) &&
        take_yearly_change(&zone->summer_end, &rule)) {
        zone->standard = standard;
        zone->summer = summer;
    }
}

const struct zone *zone_read(struct arena *arena, const char *name, struct text contents)
{
    struct zone *zone = arena_make(arena, struct zone);
    zone->name = name;
    if (!take_block(zone, arena, &contents, 4))
        return NULL;
    /* All but the oldest files go on to say it again with 64-bit times. */
    if (contents.length && !take_block(zone, arena, &contents, 8))
        return NULL;
    read_yearly_rule(zone, arena, text_trim(contents));
    return zone;
}

static const struct zone *load_file(struct arena *arena, const char *name, const char *path)
{
    struct text contents;
    return file_read(&contents, arena, path, MAX_FILE_SIZE, NULL) < 0 ? NULL : zone_read(arena, name, contents);
}

const struct zone *zone_load(struct arena *arena, struct text name)
{
    if (!name.length || text_is(name, "UTC"))
        return &zone_utc;
    /* The name comes from a chart, and must not lead out of the folder. */
    if (name.data[0] == '/' || text_find(name, TEXT("..")) != TEXT_NOT_FOUND || text_contains_byte(name, '\0'))
        return NULL;
    const char *kept = arena_string(arena, name);
    const struct zone *zone = NULL;
    for (size_t i = 0; !zone && i < ARRAY_LENGTH(zone_folders); i++)
        zone = load_file(arena, kept, path_join(arena, zone_folders[i], kept));
    return zone;
}

const struct zone *zone_local(struct arena *arena)
{
    const char *name = getenv("TZ");
    const struct zone *zone;
    if (name && name[0] == ':')
        name++;
    if (!name || string_equal(name, "/etc/localtime"))
        zone = load_file(arena, "Local", "/etc/localtime");
    else
        zone = name[0] == '/' ? load_file(arena, name, name) : zone_load(arena, text_of(name));
    struct zone *local = arena_make(arena, struct zone);
    *local = zone ? *zone : zone_utc;
    local->is_local = true;
    return local;
}

const struct zone *zone_fixed(struct arena *arena, struct text name, int32_t offset)
{
    struct zone *zone = arena_make(arena, struct zone);
    zone->name = arena_string(arena, name);
    zone->standard = (struct zone_setting){ offset, false, zone->name };
    return zone;
}

const char *zone_name(const struct zone *zone)
{
    return zone->name;
}

bool zone_is_local(const struct zone *zone)
{
    return zone->is_local;
}

/* The time that clocks show as the change comes. */
static int64_t wall_of_change(const struct yearly_change *change, int64_t year)
{
    bool last = change->week == 5;
    int64_t week_start = calendar_seconds(year, change->month + last, last ? -6 : change->week * 7 - 6);
    const int64_t thursday = 4; /* as 1970 began */
    int64_t days_on = ((change->weekday - thursday - week_start / DAY) % 7 + 7) % 7;
    return week_start + days_on * DAY + change->time;
}

static struct zone_setting yearly_setting_at(const struct zone *zone, int64_t seconds)
{
    if (!zone->summer.abbreviation)
        return zone->standard;
    int64_t year = timestamp_parts((struct timestamp){ .seconds = seconds, .set = true }).tm_year + INT64_C(1900);
    int64_t start = wall_of_change(&zone->summer_start, year) - zone->standard.offset;
    int64_t end = wall_of_change(&zone->summer_end, year) - zone->summer.offset;
    bool is_summer = start < end ? seconds >= start && seconds < end : seconds >= start || seconds < end;
    return is_summer ? zone->summer : zone->standard;
}

struct zone_setting zone_setting_at(const struct zone *zone, int64_t seconds)
{
    size_t passed = zone->change_settings.length;
    while (passed && read_signed(zone->change_times.data + (passed - 1) * zone->time_size, zone->time_size) > seconds)
        passed--;
    if (passed == zone->change_settings.length)
        return yearly_setting_at(zone, seconds);
    return zone->settings[passed ? (uint8_t)zone->change_settings.data[passed - 1] : 0];
}

int64_t zone_seconds_at_wall(const struct zone *zone, int64_t wall)
{
    int64_t guess = wall - zone_setting_at(zone, wall).offset;
    return wall - zone_setting_at(zone, guess).offset;
}

bool zone_find_abbreviation(int32_t *offset, const struct zone *zone, struct text abbreviation, int64_t wall)
{
    /* An abbreviation may have meant several offsets over the years. The one in force then is best. */
    bool found = false;
    for (size_t i = 0; i < zone->setting_count; i++) {
        const struct zone_setting *setting = &zone->settings[i];
        if (!text_is(abbreviation, setting->abbreviation))
            continue;
        struct zone_setting in_force = zone_setting_at(zone, wall - setting->offset);
        if (text_is(abbreviation, in_force.abbreviation))
            *offset = in_force.offset;
        else if (!found)
            *offset = setting->offset;
        found = true;
    }
    return found;
}
