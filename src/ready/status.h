/* status.h: reading what controllers write in an object's status: generations, conditions, counts and times.
 * All of these borrow, and accept NULL and fields of any shape. */
#pragma once

#include "ready/verdict.h"

/* Whether `part`, which is the object's status or one of its conditions, says that it describes another generation. */
bool status_is_stale(json_object *object, json_object *part);
/* Whether the status as a whole is stale. Flux, among others, moves status.observedGeneration only on a success, so a
 * Ready or Stalled condition of this generation outweighs it. */
bool status_is_behind(json_object *object);
/* Whether a controller has reported on the object at all, or the object has no generation to report on. */
bool status_is_observed(json_object *object);
/* The verdict for an object whose status is stale or not yet observed. */
struct ready_verdict status_unobserved(void);
/* The verdict for one whose status is still to come. */
struct ready_verdict status_unreported(void);
/* The verdict for one that `field` shows to stand still on purpose. */
struct ready_verdict status_paused(const char *field);

/* A field that Kubernetes keeps as a count in 32 bits, held to that range so that sums cannot overflow. */
int64_t status_count(json_object *object, const char *path, int64_t fallback);
/* An RFC 3339 field in seconds since 1970; 0 if there is none. */
int64_t status_time(json_object *object, const char *path);
/* "True" or "False" for a boolean, or a string that spells one in any case; NULL for anything else. */
const char *status_truth(json_object *field);

/* The condition of this type, or NULL if there is none or it is stale. */
json_object *condition_find(json_object *object, const char *type);
/* The same, but NULL as well unless its status is True, or False. */
json_object *condition_if_true(json_object *object, const char *type);
json_object *condition_if_false(json_object *object, const char *type);

/* "" if absent. The status is spelled as by status_truth(), however the operator wrote it. */
const char *condition_status(json_object *condition);
const char *condition_type(json_object *condition);
const char *condition_reason(json_object *condition);
const char *condition_message(json_object *condition);

/* A verdict in the condition's own words. */
struct ready_verdict condition_verdict(enum ready_status status, enum ready_trouble trouble, json_object *condition);
