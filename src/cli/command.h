/* command.h: a command is one file and one table. The table drives parsing, --help and completion, and a test
 * compares it with the command's man page. */
#pragma once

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
};

/* A table ends with a zeroed row. */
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
};

struct global_options;

/* What `run` is given. */
struct invocation {
    struct arena *arena; /* lasts until the command ends */
    const struct global_options *global;
    void *options; /* zeroed, then filled from the command's flags */
    struct strings operands;
    int exit_status; /* a command that succeeds may raise it */
};

/* What shell completion offers for the first operand. */
enum operand_kind { OPERAND_OTHER, OPERAND_RELEASE, OPERAND_PATH };

#define ANY_NUMBER SIZE_MAX

struct command {
    const char *name;
    const char *const *aliases; /* ends with NULL */
    const char *summary;        /* one line, lower case, no full stop */
    const char *operands;       /* for the usage line, such as "[NAME] CHART" */
    size_t min_operands, max_operands;
    enum operand_kind completes;
    const struct flag *flags;
    size_t options_size;
    int (*run)(struct invocation *invocation, struct error **error);
    const struct command *const *subcommands; /* instead of `run`; ends with NULL */
};
