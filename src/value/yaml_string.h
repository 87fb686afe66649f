/* yaml_string.h: how the YAML writer quotes, escapes and folds a string. Private to it. */
#pragma once

#include "base/buffer.h"

enum { YAML_INDENT = 2 };

struct yaml_output {
    struct buffer *buffer;
    size_t line_start; /* where in the buffer the current line starts */
    bool pretty;       /* toYamlPretty uses a later library, which folds no lines and lets tabs into block scalars */
};

/* Ends the current line, unless it is empty, and indents the next. */
void yaml_start_line(struct yaml_output *output, size_t indent);

/* Adds valid UTF-8. Any lines after the first are indented by `indent`. */
void yaml_add_string(struct yaml_output *output, struct text string, size_t indent);

/* Adds a key on one line. False, with nothing added, if it is too long or has line breaks, and so needs a "?". */
bool yaml_add_simple_key(struct yaml_output *output, struct text key);
