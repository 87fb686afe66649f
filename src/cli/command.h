/* command.h: a command is one file and one table. The table drives parsing, --help and completion, and a test
 * compares it with the command's man page. Each command has a line in commands/all.def. */
#pragma once

#include "cli/options/flag.h"

struct global_options;

/* What `run` is given. */
struct invocation {
    struct arena *arena; /* lasts until the command ends */
    const struct global_options *global;
    void *options; /* zeroed, then filled from the command's flags */
    struct strings operands;
    struct strings given; /* the names of the flags that are on the command line */
    int exit_status;      /* a command that succeeds may raise it */
    const char *command;  /* its name */
};

/* What shell completion offers for the first operand. */
enum operand_kind { OPERAND_OTHER, OPERAND_RELEASE, OPERAND_PATH, OPERAND_COMMAND, OPERAND_CHOICE };

#define ANY_NUMBER SIZE_MAX

struct command {
    const char *name;
    const char *const *aliases; /* ends with NULL */
    const char *summary;        /* one line, lower case, no full stop; without one the command is hidden */
    const char *operands;       /* for the usage line, such as "[NAME] CHART" */
    const char *examples;       /* a command line or two that --help opens with, parted by newlines */
    const char *most_used;      /* the flags that --help lists first, global ones too, such as "values set namespace" */
    size_t min_operands, max_operands;
    enum operand_kind completes;
    const char *const *choices; /* for OPERAND_CHOICE; ends with NULL */
    const struct flag *flags;
    size_t options_size;
    int (*run)(struct invocation *invocation, struct error **error);
    const struct command *const *subcommands; /* instead of `run`; ends with NULL */
    const char *unsupported;                  /* instead of `run`: why this command of Helm's is refused */
};

/* A row for `subcommands` that refuses one of Helm's by name. */
#define UNSUPPORTED_COMMAND(word, reason) (&(const struct command){ .name = (word), .unsupported = (reason) })

/* The program itself. Every other command is below it. */
extern const struct command command_root;

/* The subcommand with this name or alias, or NULL. */
const struct command *command_find(const struct command *parent, const char *word);

#define COMMAND(name) extern const struct command command_##name;
#include "cli/commands/all.def"
#undef COMMAND
