/* flag.h: tables of flags, and how their values reach the fields of an options struct. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

/* Each type names the field that receives the flag. */
enum flag_type {
    FLAG_BOOL = 1,    /* bool; takes a value only after "=" */
    FLAG_STRING,      /* const char * */
    FLAG_INT,         /* int */
    FLAG_DURATION,    /* int64_t, in milliseconds */
    FLAG_CHOICE,      /* int: the index of the word in `choices` */
    FLAG_LIST,        /* struct strings: one item each time the flag is given */
    FLAG_COMMA_LIST,  /* struct strings: each value is split at commas, as CSV */
    FLAG_GROUP,       /* a struct with a table of its own, `group`; the row has no name */
    FLAG_UNSUPPORTED, /* no field: a flag of Helm's that is refused by name, with `help` as the reason */
    FLAG_HEADING,     /* no field and no name: see FLAGS_ABOUT() */
};

/* The headings of --help, in its order. */
enum flag_topic {
    TOPIC_GENERAL,
    TOPIC_VALUES,
    TOPIC_WAITING,
    TOPIC_HOOKS,
    TOPIC_APPLYING,
    TOPIC_LOCK,
    TOPIC_RENDERING,
    TOPIC_SOURCES,
    TOPIC_OUTPUT,
    TOPIC_NO_EFFECT,
    TOPIC_COUNT,
};

/* A row that gives its topic to the flags after it in its own table. */
#define FLAGS_ABOUT(subject)                     \
    {                                            \
        .type = FLAG_HEADING, .topic = (subject) \
    }

/* A table ends with a zeroed row. Of two rows with one name, the first counts. */
struct flag {
    const char *name;
    enum flag_type type;
    size_t offset;
    const char *help;
    char letter;                /* its short form */
    const char *placeholder;    /* what help calls its value, such as "FILE" */
    const char *fallback;       /* its value when it is not given, as it would be typed */
    const char *variable;       /* an environment variable that comes before `fallback` */
    const char *implied;        /* its value when given without "=": the value is then optional */
    const char *old_name;       /* Helm 3's spelling, which works too */
    const char *const *choices; /* ends with NULL */
    const struct flag *group;
    enum flag_topic topic; /* of this flag, or of all in this group whatever its table says */
};

/* A flag, tied to the field that it fills. */
struct bound_flag {
    const struct flag *flag;
    void *field;
    bool given;
    enum flag_topic topic;
};

struct flag_set {
    struct bound_flag *items;
    size_t count, capacity;
};

/* Adds the rows of `table`, which may be NULL, and of the groups in it. */
void flag_set_add(struct arena *arena, struct flag_set *set, const struct flag *table, void *options);

/* These give NULL when there is no such flag. */
struct bound_flag *flag_set_find(const struct flag_set *set, struct text name);
struct bound_flag *flag_set_find_letter(const struct flag_set *set, char letter);

/* Fills the fields of the flags that were not given. A variable with a bad value is passed over, with a warning. */
int flag_set_fill_defaults(struct arena *arena, const struct flag_set *set, const struct warnings *warnings,
                           struct error **error);

/* Parses `value` into the field. `value` is borrowed, and must last as long as `arena`. */
int flag_store(struct arena *arena, const struct bound_flag *bound, const char *value, struct error **error);

/* Reads a value as a FLAG_DURATION does. */
int flag_parse_duration(int64_t *milliseconds, const char *value, struct error **error);

/* Its value when none follows "=". NULL if it needs one, and so takes the next word. */
const char *flag_implied_value(const struct flag *flag);

/* Adds what its value is called: "FILE", "DURATION", "table|json|yaml". */
void flag_add_placeholder(struct buffer *out, const struct flag *flag);
