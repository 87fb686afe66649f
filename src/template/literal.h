/* literal.h: the constants that a template can spell, and Go's rules for giving them a type. */
#pragma once

#include "template/lexer.h"
#include "value/value.h"

/* The value of a string, character, number or bool token where nothing asks for a type. An integer too large for an
 * int is a GO_UINT64, which the interpreter refuses in such a place. */
int literal_read(struct value *out, struct arena *arena, const struct token *token, struct error **error);

/* A numeric constant converts to any type that holds it exactly. These are false for every other value. */
bool literal_to_int(int64_t *out, struct value literal);
bool literal_to_uint(uint64_t *out, struct value literal);
bool literal_to_float(double *out, struct value literal);

/* complex128, which only a literal can make. Its fields are the real and the imaginary part. */
extern const struct value_type literal_type_complex;

static inline bool value_is_complex(struct value value)
{
    return value.kind == VALUE_STRUCT && value.structure->type == &literal_type_complex;
}
