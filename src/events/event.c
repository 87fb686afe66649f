#include "events/event.h"

void reporter_say(struct reporter *reporter, enum event_type type, const char *format, ...)
{
    cleanup_buffer struct buffer message = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    reporter_emit(reporter, &(struct event){ .type = type, .message = buffer_string(&message) });
}

void event_describe_verdict(struct buffer *out, const struct ready_verdict *verdict)
{
    buffer_add_string(out, verdict->message);
    if (verdict->trouble != TROUBLE_NONE && !strcasestr(verdict->message, verdict->reason))
        buffer_printf(out, " (%s)", verdict->reason);
}

static void warn(void *reporter, const char *message)
{
    reporter_emit(reporter, &(struct event){ .type = EVENT_WARNING, .message = message });
}

struct warnings reporter_warnings(struct reporter *reporter)
{
    return (struct warnings){ warn, reporter };
}
