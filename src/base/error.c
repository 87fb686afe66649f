#include "base/error.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <errno.h>

/* Adds the calling function's `format` and what follows it to a buffer. */
#define ADD_FORMATTED(buffer, format)              \
    do {                                           \
        va_list arguments;                         \
        va_start(arguments, format);               \
        buffer_vprintf(buffer, format, arguments); \
        va_end(arguments);                         \
    } while (0)

void error_free(struct error *error)
{
    if (error)
        free(error->message);
    free(error);
}

void error_clear(struct error **error)
{
    if (error)
        error_free(steal_pointer(error));
}

static void replace(struct error **error, enum error_code code, struct buffer *message)
{
    error_clear(error);
    *error = xmalloc(sizeof **error);
    **error = (struct error){ code, buffer_steal(message) };
}

void error_record(struct error **error, enum error_code code, const char *format, ...)
{
    if (!error)
        return;
    struct buffer message = { 0 };
    ADD_FORMATTED(&message, format);
    replace(error, code, &message);
}

void error_record_errno(struct error **error, const char *format, ...)
{
    if (!error)
        return;
    int number = errno;
    struct buffer message = { 0 };
    ADD_FORMATTED(&message, format);
    const char *cause = strerror(number);
    buffer_printf(&message, ": %c%s", ascii_lower(cause[0]), cause + 1);
    replace(error, number == ENOENT ? ERROR_NOT_FOUND : ERROR_FAILED, &message);
}

void error_prepend(struct error **error, const char *format, ...)
{
    if (!error || !*error)
        return;
    struct buffer message = { 0 };
    ADD_FORMATTED(&message, format);
    buffer_printf(&message, ": %s", (*error)->message);
    replace(error, (*error)->code, &message);
}

void error_append(struct error **error, const char *format, ...)
{
    if (!error || !*error)
        return;
    struct buffer message = { 0 };
    buffer_add_string(&message, (*error)->message);
    ADD_FORMATTED(&message, format);
    replace(error, (*error)->code, &message);
}

void error_merge(struct error **error, struct error **other)
{
    if (error && !*error)
        *error = steal_pointer(other);
    if (*other)
        error_append(error, "\n%s", (*other)->message);
    error_clear(other);
}

void warnings_add(const struct warnings *warnings, const char *format, ...)
{
    if (!warnings || !warnings->warn)
        return;
    cleanup_buffer struct buffer message = { 0 };
    ADD_FORMATTED(&message, format);
    warnings->warn(warnings->context, buffer_string(&message));
}
