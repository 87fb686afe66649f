/* error.h: errors as values that gather context on their way up.
 *
 * A function that can fail returns 0 or -1, takes its results first and `struct error **error` last.
 * *error must be NULL on entry. A caller that does not care why may pass NULL for `error`. */
#pragma once

#include "base/macros.h"

/* Only the failures that some caller treats differently have a code. */
enum error_code {
    ERROR_FAILED,
    ERROR_USAGE,
    ERROR_NOT_FOUND,
    ERROR_CONFLICT,
    ERROR_FORBIDDEN,
    ERROR_REJECTED, /* by a server, for what was sent and not for who sent it */
    ERROR_TIMEOUT,
    ERROR_INTERRUPTED,
    ERROR_TOO_LARGE,
    ERROR_CORRUPT,
};

struct error {
    enum error_code code;
    char *message;
};

void error_free(struct error *error);
DEFINE_CLEANUP(struct error, error_free)
#define cleanup_error CLEANUP(error_free)

/* All of these give -1, to be returned. */
#define error_set(error, ...) error_set_code(error, ERROR_FAILED, __VA_ARGS__)
#define error_set_code(error, code, ...) (error_record(error, code, __VA_ARGS__), error_result())
/* Adds ": " and the text of errno. ENOENT becomes ERROR_NOT_FOUND. */
#define error_set_errno(error, ...) (error_record_errno(error, __VA_ARGS__), error_result())
/* Puts "context: " before the message. */
#define error_wrap(error, ...) (error_prepend(error, __VA_ARGS__), error_result())
/* Puts more text after the message, with no separator: advice, or further lines. */
#define error_add(error, ...) (error_append(error, __VA_ARGS__), error_result())
/* Moves *other into *error. If that already holds one, the second message follows on a line of its own. */
#define error_take(error, other) (error_merge(error, other), error_result())

static inline bool error_is(const struct error *error, enum error_code code)
{
    return error && error->code == code;
}

/* Forgets an error that has been dealt with. */
void error_clear(struct error **error);

/* Behind the macros, which show the -1 to the compiler. */
void error_record(struct error **error, enum error_code code, const char *format, ...) PRINTF_LIKE(3, 4);
void error_record_errno(struct error **error, const char *format, ...) PRINTF_LIKE(2, 3);
void error_prepend(struct error **error, const char *format, ...) PRINTF_LIKE(2, 3);
void error_append(struct error **error, const char *format, ...) PRINTF_LIKE(2, 3);
void error_merge(struct error **error, struct error **other);
static inline int error_result(void)
{
    return -1;
}

/* Where a module that may not print sends its warnings. NULL or a zeroed one drops them. */
struct warnings {
    void (*warn)(void *context, const char *message);
    void *context;
};

void warnings_add(const struct warnings *warnings, const char *format, ...) PRINTF_LIKE(2, 3);
