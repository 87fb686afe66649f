/* generic.h: the rule for custom resources that have no other. It goes by the conventions that operators
 * share, which hookrun-readiness(7) lists. */
#pragma once

#include "ready/ready.h"

struct ready_verdict generic_check(const struct ready_input *input);
/* The Stalled condition, which outranks built-in rules too. False if it does not hold. */
bool generic_check_stalled(struct ready_verdict *out, json_object *object);

/* The field of its spec that tells its controller to leave it alone; NULL if none does. */
const char *generic_pause_flag(json_object *object);

/* Whether the status says nothing of readiness, so that only the kind's definition tells if it ever will. */
bool generic_is_silent(const struct ready_input *input);

/* The part of the status that best accounts for a verdict which a rule has reached. False if none does. */
bool generic_describe(struct ready_verdict *out, const struct ready_input *input, enum ready_status status);
