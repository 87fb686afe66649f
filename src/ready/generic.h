/* generic.h: the rule for custom resources that have no other. It reads their status as a person would. */
#pragma once

#include "ready/ready.h"

struct ready_verdict generic_check(const struct ready_input *input);

/* Whether the status says nothing of readiness, so that only the kind's definition tells if it ever will. */
bool generic_is_silent(json_object *object);

/* The part of the status that best accounts for a verdict which a rule has reached. False if none does. */
bool generic_describe(struct ready_verdict *out, json_object *object, enum ready_status status);
