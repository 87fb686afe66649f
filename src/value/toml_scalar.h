/* toml_scalar.h: the TOML reader's place in its input, and its keys, strings, numbers and times.
 * Private to the TOML reader and writer. */
#pragma once

#include "base/vector.h"
#include "value/toml.h"

struct toml_path {
    struct text *items;
    size_t count, capacity;
};

struct toml_input {
    struct arena *arena;
    struct text text, rest;
    struct toml_path path; /* of the value being read, or else of the current table */
    toml_time_maker *make_time;
    struct error **error;
};

/* The next byte; NUL at the end. */
static inline char toml_peek(const struct toml_input *input)
{
    return input->rest.length ? input->rest.data[0] : '\0';
}

/* Moves past `expected` if that comes next. */
bool toml_take(struct toml_input *input, const char *expected);
/* Moves past any of `characters`, and returns those that it passed. */
struct text toml_take_any(struct toml_input *input, const char *characters);

/* The next character in single quotes, for messages. */
const char *toml_next_quoted(const struct toml_input *input);
/* Sets the error, with the line and the key. */
int toml_fail(const struct toml_input *input, const char *format, ...) PRINTF_LIKE(2, 3);

/* One part of a dotted key; `data` is NULL if none starts here. */
int toml_read_name(struct text *out, struct toml_input *input);
/* Any value but an array or a table. */
int toml_read_scalar(struct value *out, struct toml_input *input);

void toml_add_string(struct buffer *out, struct text string);
/* Each name is quoted only if it has to be. */
void toml_add_key(struct buffer *out, const struct text *names, size_t count);
