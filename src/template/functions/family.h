/* family.h: what the files of this folder share: their tables, and the ways in which a body gives its result. */
#pragma once

#include "template/function.h"

extern const struct template_function template_certificate_functions[];
extern const struct template_function template_date_functions[];
extern const struct template_function template_decimal_functions[];
extern const struct template_function template_default_functions[];
extern const struct template_function template_dict_functions[];
extern const struct template_function template_document_functions[];
extern const struct template_function template_encoding_functions[];
extern const struct template_function template_list_functions[];
extern const struct template_function template_number_functions[];
extern const struct template_function template_password_functions[];
extern const struct template_function template_path_functions[];
extern const struct template_function template_random_functions[];
extern const struct template_function template_regex_functions[];
extern const struct template_function template_string_functions[];
extern const struct template_function template_type_functions[];
extern const struct template_function template_url_functions[];
extern const struct template_function template_version_functions[];
extern const struct template_function template_word_functions[];

/* Begins the body of a function or method, which sees `result`, `call` and `error`. */
#define FUNCTION(name) \
    static int name(struct value *result, UNUSED const struct template_call *call, UNUSED struct error **error)

/* What Go says when Sprig uses a nil without looking. */
#define NIL_DEREFERENCE "runtime error: invalid memory address or nil pointer dereference"

static inline int64_t call_integer(const struct template_call *call, size_t index)
{
    return call->arguments[index].integer;
}

/* These set the result and give 0, to be returned. */
static inline int give(struct value *result, struct value value)
{
    *result = value;
    return 0;
}

static inline int give_text(struct value *result, struct text text)
{
    return give(result, value_string(text));
}

static inline int give_buffer(struct value *result, const struct template_call *call, struct buffer *buffer)
{
    if (call_extend_argument(result, call, buffer_text(buffer)))
        return 0;
    return give_text(result, buffer_finish(buffer, call->arena));
}

/* For the functions that give the message of an error as if it were their result. */
static inline int give_message(struct value *result, const struct template_call *call, const struct error *failure)
{
    return give(result, value_cstring(arena_strdup(call->arena, failure->message)));
}

/* The String method of any type that has a `format`. */
static inline int method_string(struct value *result, const struct template_call *call, UNUSED struct error **error)
{
    cleanup_buffer struct buffer out = { 0 };
    call->self.structure->type->format(&out, call->self);
    return give_buffer(result, call, &out);
}

/* An empty list of `type`, with room for `capacity` items, if the render's memory allows that many. */
static inline int call_new_list(struct list **out, const struct template_call *call, const struct value_type *type,
                                uint64_t capacity, struct error **error)
{
    if (call_reserve(call, capacity, sizeof(struct value), error) < 0)
        return -1;
    *out = list_new(call->arena, capacity);
    (*out)->type = type;
    return 0;
}
