/* command_line.h: reads the program's arguments with Helm's syntax. Runs nothing and prints nothing. */
#pragma once

#include "cli/command.h"
#include "cli/options/global_options.h"

/* All of it lives in the arena that it was parsed with, and borrows the words. */
struct command_line {
    const struct command *command;
    struct strings path; /* the names that lead to the command, the program's first */
    struct global_options *global;
    void *options;
    struct flag_set flags; /* the command's own, then the global ones */
    size_t own_flag_count;
    struct strings operands;
    const struct flag *unfinished; /* the last word, if it is a flag that still needs its value */
    const char *probably_meant;    /* such as "--wait=legacy" for "--wait legacy"; usually NULL */
};

/* Finds the command below `root` that `words` name, and stores their flags. Defaults are not filled in, and the
 * operands are not counted. Even after a failure *out holds all that was understood, which completion relies on. */
int command_line_parse(struct command_line *out, struct arena *arena, const struct command *root,
                       const struct strings *words, struct error **error);

/* The one of `words` that stands where the name of a command below `root` would, or NULL. */
const char *const *command_line_first_name(struct arena *arena, const struct command *root,
                                           const struct strings *words);

/* Fails, showing the usage line, unless the command takes that many operands. */
int command_line_check_operands(const struct command_line *line, struct arena *arena, struct error **error);

/* Such as "hookrun get values RELEASE [flags]". */
const char *command_line_usage(const struct command_line *line, struct arena *arena);
