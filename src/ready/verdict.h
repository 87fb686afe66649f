/* verdict.h: making verdicts. Each is a plain value; its message is kept to one line and cut to fit. */
#pragma once

#include "ready/ready.h"

struct ready_verdict verdict_new(enum ready_status status, enum ready_trouble trouble, const char *reason,
                                 const char *format, ...) PRINTF_LIKE(4, 5);

#define verdict_current(...) verdict_new(READY_CURRENT, TROUBLE_NONE, __VA_ARGS__)
#define verdict_waiting(...) verdict_new(READY_IN_PROGRESS, TROUBLE_NONE, __VA_ARGS__)
#define verdict_slow(...) verdict_new(READY_IN_PROGRESS, TROUBLE_SLOW, __VA_ARGS__)
#define verdict_failed(...) verdict_new(READY_FAILED, TROUBLE_FINAL, __VA_ARGS__)
#define verdict_unreadable(error) verdict_new(READY_UNKNOWN, TROUBLE_NONE, "Unreadable", "%s", (error)->message)

/* Adds to the message, with no separator. */
void verdict_add(struct ready_verdict *verdict, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds ": " and `detail`, unless that is empty. */
void verdict_add_detail(struct ready_verdict *verdict, const char *detail);

/* Takes a reason that a controller wrote, unless it is not a single word. */
void verdict_set_reason(struct ready_verdict *verdict, const char *reason);
void verdict_set_field(struct ready_verdict *verdict, const char *format, ...) PRINTF_LIKE(2, 3);
/* The verdict, with `rule` and `field` where it names none yet. `field` may be NULL. */
struct ready_verdict verdict_from(const char *rule, const char *field, struct ready_verdict verdict);
#define verdict_by(field, verdict) verdict_from("", field, verdict)
void verdict_set_culprit(struct ready_verdict *verdict, const char *pod, const char *container);

/* Explains `verdict` by `cause`, if that is any trouble. One that is already Failed keeps its reason and grade. */
void verdict_explain(struct ready_verdict *verdict, const struct ready_verdict *cause);
