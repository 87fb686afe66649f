#include "cli/options/flag.h"

#include "base/process.h"
#include "gocompat/duration.h"

#include <limits.h>

#define NANOSECONDS_IN_MILLISECOND 1000000

static void add_table(struct arena *arena, struct flag_set *set, const struct flag *table, void *options,
                      enum flag_topic imposed)
{
    enum flag_topic heading = TOPIC_GENERAL;
    for (const struct flag *flag = table; flag && flag->type; flag++) {
        void *field = (char *)options + flag->offset;
        enum flag_topic topic = imposed ? imposed : flag->topic;
        if (flag->type == FLAG_HEADING)
            heading = flag->topic;
        else if (flag->type == FLAG_GROUP)
            add_table(arena, set, flag->group, field, topic);
        else if (!flag_set_find(set, text_of(flag->name)))
            vector_push(arena, set, (struct bound_flag){ flag, field, .topic = topic ? topic : heading });
    }
}

void flag_set_add(struct arena *arena, struct flag_set *set, const struct flag *table, void *options)
{
    add_table(arena, set, table, options, TOPIC_GENERAL);
}

struct bound_flag *flag_set_find(const struct flag_set *set, struct text name)
{
    vector_each(bound, set) {
        if (text_is(name, bound->flag->name) || (bound->flag->old_name && text_is(name, bound->flag->old_name)))
            return bound;
    }
    return NULL;
}

struct bound_flag *flag_set_find_letter(const struct flag_set *set, char letter)
{
    vector_each(bound, set) {
        if (letter && bound->flag->letter == letter)
            return bound;
    }
    return NULL;
}

const char *flag_implied_value(const struct flag *flag)
{
    return flag->type == FLAG_BOOL ? "true" : flag->implied;
}

static void add_choices(struct buffer *out, const struct flag *flag, const char *separator)
{
    for (const char *const *choice = flag->choices; *choice; choice++)
        buffer_printf(out, "%s%s", choice == flag->choices ? "" : separator, *choice);
}

void flag_add_placeholder(struct buffer *out, const struct flag *flag)
{
    if (flag->placeholder)
        buffer_add_string(out, flag->placeholder);
    else if (flag->choices)
        add_choices(out, flag, "|");
    else
        buffer_add_string(out, flag->type == FLAG_INT ? "N" : flag->type == FLAG_DURATION ? "DURATION" : "VALUE");
}

/* The spellings are Go's. */
static int parse_bool(bool *out, const char *value, struct error **error)
{
    static const char *const spellings[][2] = {
        { "false", "true" }, { "False", "True" }, { "FALSE", "TRUE" }, { "f", "t" }, { "F", "T" }, { "0", "1" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(spellings); i++) {
        if (string_equal(value, spellings[i][false]) || string_equal(value, spellings[i][true])) {
            *out = string_equal(value, spellings[i][true]);
            return 0;
        }
    }
    return error_set(error, "expected true or false");
}

static int parse_int(int *out, const char *value, struct error **error)
{
    int64_t number;
    if (!text_to_integer(&number, text_of(value)) || number < INT_MIN || number > INT_MAX)
        return error_set(error, "expected a whole number of at most %d", INT_MAX);
    *out = (int)number;
    return 0;
}

int flag_parse_duration(int64_t *milliseconds, const char *value, struct error **error)
{
    int64_t nanoseconds;
    if (duration_parse(&nanoseconds, text_of(value), error) < 0)
        return error_add(error, " (write it like 90s or 5m)");
    if (nanoseconds < 0)
        return error_set(error, "a duration cannot be negative");
    /* Rounded up, since 0 often means "never". */
    *milliseconds = nanoseconds / NANOSECONDS_IN_MILLISECOND + (nanoseconds % NANOSECONDS_IN_MILLISECOND != 0);
    return 0;
}

static int parse_choice(int *out, const struct flag *flag, const char *value, struct error **error)
{
    for (int i = 0; flag->choices[i]; i++) {
        if (string_equal(value, flag->choices[i])) {
            *out = i;
            return 0;
        }
    }
    cleanup_buffer struct buffer choices = { 0 };
    add_choices(&choices, flag, ", ");
    return error_set(error, "expected one of %s", buffer_string(&choices));
}

/* Reads one CSV field, and leaves *cursor at the comma or NUL that ends it. */
static int read_field(struct buffer *out, const char **cursor, struct error **error)
{
    const char *at = *cursor;
    if (*at == '"') {
        for (at++; at[0] != '"' || at[1] == '"'; at += *at == '"' ? 2 : 1) {
            if (!*at)
                return error_set(error, "a quote is not closed");
            buffer_add_byte(out, *at);
        }
        at++;
    } else {
        size_t length = strcspn(at, ",\"");
        buffer_add(out, (struct text){ at, length });
        at += length;
    }
    if (*at && *at != ',')
        return error_set(error, "quotes must surround a whole item of the list");
    *cursor = at;
    return 0;
}

static int parse_comma_list(struct strings *out, struct arena *arena, const char *value, struct error **error)
{
    if (!*value)
        return 0;
    cleanup_buffer struct buffer field = { 0 };
    do {
        if (read_field(&field, &value, error) < 0)
            return -1;
        vector_push(arena, out, buffer_finish(&field, arena).data);
    } while (*value++);
    return 0;
}

int flag_store(struct arena *arena, const struct bound_flag *bound, const char *value, struct error **error)
{
    switch (bound->flag->type) {
    case FLAG_BOOL:
        return parse_bool(bound->field, value, error);
    case FLAG_STRING:
        *(const char **)bound->field = value;
        return 0;
    case FLAG_INT:
        return parse_int(bound->field, value, error);
    case FLAG_DURATION:
        return flag_parse_duration(bound->field, value, error);
    case FLAG_CHOICE:
        return parse_choice(bound->field, bound->flag, value, error);
    case FLAG_LIST:
        vector_push(arena, (struct strings *)bound->field, value);
        return 0;
    case FLAG_COMMA_LIST:
        return parse_comma_list(bound->field, arena, value, error);
    case FLAG_GROUP:
    case FLAG_HEADING:
    case FLAG_UNSUPPORTED:
        break;
    }
    return error_set(error, "not supported: %s", bound->flag->help);
}

static bool fill_from_variable(struct arena *arena, const struct bound_flag *bound, const struct warnings *warnings)
{
    const char *variable = bound->flag->variable;
    const char *value = variable ? environment_get(variable) : NULL;
    if (!value)
        return false;

    /* Helm carries on after a bad variable, so a CI job that has one must keep working. */
    cleanup_error struct error *problem = NULL;
    if (flag_store(arena, bound, value, &problem) < 0)
        warnings_add(warnings, "ignoring %s: %s", variable, problem->message);
    return !problem;
}

int flag_set_fill_defaults(struct arena *arena, const struct flag_set *set, const struct warnings *warnings,
                           struct error **error)
{
    vector_each(bound, set) {
        if (bound->given || fill_from_variable(arena, bound, warnings) || !bound->flag->fallback)
            continue;
        if (flag_store(arena, bound, bound->flag->fallback, error) < 0)
            return error_wrap(error, "the default of --%s", bound->flag->name);
    }
    return 0;
}
