/* help.h: the text of --help, made from a command's table. */
#pragma once

#include "cli/command_line.h"

struct text help_text(const struct command_line *line, struct arena *arena);
void help_print(const struct command_line *line, struct arena *arena);
