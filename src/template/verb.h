/* verb.h: one directive of a format string, and how it prints each kind of scalar. */
#pragma once

#include "value/value.h"

struct verb {
    uint32_t letter;
    bool left, zero, plus, space, sharp; /* the flags - 0 + space # */
    bool go_syntax, field_names;         /* what # and + mean with %v */
    bool has_precision;
    size_t width, precision;
};

/* Each is false, and adds nothing, if the verb does not apply to the type. */
bool verb_print_bool(struct buffer *out, const struct verb *verb, bool boolean);
bool verb_print_integer(struct buffer *out, const struct verb *verb, struct value integer);
bool verb_print_float(struct buffer *out, const struct verb *verb, double real);
bool verb_print_string(struct buffer *out, const struct verb *verb, struct text text);

/* Brings what was added since `start` to the verb's width. */
void verb_pad(struct buffer *out, const struct verb *verb, size_t start);

/* Any value under any verb. In format.c. */
int verb_print(struct buffer *out, const struct verb *verb, struct value value, struct error **error);
