#include "ready/verdict.h"

#include "base/utf8.h"

#include <ctype.h>
#include <stdio.h>

/* Controllers put whole stack traces in their messages. */
static void add_as_one_line(struct ready_verdict *verdict, struct text text)
{
    if (verdict->is_cut)
        return;
    cleanup_buffer struct buffer line = { 0 };
    buffer_add_string(&line, verdict->message);
    buffer_add_squeezed(&line, text_trim_end(text));
    verdict->is_cut = line.length >= sizeof verdict->message;
    if (verdict->is_cut) {
        line.length = utf8_cut(buffer_text(&line), sizeof verdict->message - sizeof READY_ELLIPSIS).length;
        buffer_add_string(&line, READY_ELLIPSIS);
    }
    memcpy(verdict->message, buffer_string(&line), line.length + 1);
}

PRINTF_LIKE(2, 0) static void add_formatted(struct ready_verdict *verdict, const char *format, va_list arguments)
{
    cleanup_buffer struct buffer text = { 0 };
    buffer_vprintf(&text, format, arguments);
    add_as_one_line(verdict, buffer_text(&text));
}

struct ready_verdict verdict_new(enum ready_status status, enum ready_trouble trouble, const char *reason,
                                 const char *format, ...)
{
    struct ready_verdict verdict = { .status = status, .trouble = trouble };
    verdict_set_reason(&verdict, ready_status_name(status));
    verdict_set_reason(&verdict, reason);

    va_list arguments;
    va_start(arguments, format);
    add_formatted(&verdict, format, arguments);
    va_end(arguments);
    return verdict;
}

void verdict_add(struct ready_verdict *verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_formatted(verdict, format, arguments);
    va_end(arguments);
}

void verdict_add_detail(struct ready_verdict *verdict, const char *detail)
{
    if (text_trim(text_of(detail)).length > 0)
        verdict_add(verdict, ": %s", detail);
}

void verdict_set_reason(struct ready_verdict *verdict, const char *reason)
{
    size_t length = 0;
    while (isalnum((unsigned char)reason[length]))
        length++;
    if (length > 0 && length < sizeof verdict->reason && reason[length] == '\0')
        memcpy(verdict->reason, reason, length + 1);
}

/* What does not fit is left out whole, since a part of a secret could not be masked. */
static void copy_whole(char *out, size_t size, const char *string)
{
    snprintf(out, size, "%s", strlen(string) < size ? string : READY_ELLIPSIS);
}

void verdict_set_field(struct ready_verdict *verdict, const char *format, ...)
{
    cleanup_buffer struct buffer field = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&field, format, arguments);
    va_end(arguments);
    copy_whole(verdict->field, sizeof verdict->field, buffer_string(&field));
}

struct ready_verdict verdict_from(const char *rule, const char *field, struct ready_verdict verdict)
{
    if (!*verdict.rule)
        copy_whole(verdict.rule, sizeof verdict.rule, rule);
    if (!*verdict.field && field)
        copy_whole(verdict.field, sizeof verdict.field, field);
    return verdict;
}

void verdict_set_culprit(struct ready_verdict *verdict, const char *pod, const char *container)
{
    snprintf(verdict->culprit.pod, sizeof verdict->culprit.pod, "%s", pod);
    snprintf(verdict->culprit.container, sizeof verdict->culprit.container, "%s", container);
}

void verdict_explain(struct ready_verdict *verdict, const struct ready_verdict *cause)
{
    if (cause->trouble == TROUBLE_NONE)
        return;
    verdict_add_detail(verdict, cause->message);
    verdict->culprit = cause->culprit;
    if (verdict->status == READY_FAILED)
        return;

    verdict_set_reason(verdict, cause->reason);
    verdict->trouble = cause->trouble;
    if (cause->trouble == TROUBLE_FINAL)
        verdict->status = READY_FAILED;
}

void ready_verdict_mask(struct ready_verdict *verdict, const struct mask *mask)
{
    struct text message = text_of(verdict->message);
    cleanup_buffer struct buffer masked = { 0 };
    if (verdict->is_cut) {
        mask_apply_cut(&masked, mask, text_slice(message, 0, message.length - strlen(READY_ELLIPSIS)));
        buffer_add_string(&masked, READY_ELLIPSIS);
    } else {
        mask_apply(&masked, mask, message);
    }
    snprintf(verdict->message, sizeof verdict->message, "%s", buffer_string(&masked));

    masked.length = 0;
    mask_apply(&masked, mask, text_of(verdict->field));
    verdict_set_field(verdict, "%s", buffer_string(&masked));
}
