/* cause.h: why pods are not running, from their status and their Events.
 * A cause is a verdict for verdict_explain(). Its trouble is TROUBLE_NONE when nothing is known to be wrong. */
#pragma once

#include "ready/related.h"
#include "ready/status.h"

/* The worst thing that is wrong with one pod. The message does not name the pod. */
struct ready_verdict cause_in_pod(const struct ready_input *input, json_object *pod);

/* The verdict on a workload or Job and, unless that is Current, the worst cause among the pods of the revision that it
 * is rolling out. If `lacks_pods`, its controller's failure to create them counts too. */
struct ready_verdict cause_explain(const struct ready_input *input, struct ready_verdict verdict, bool lacks_pods);

/* What a Warning Event says; no trouble for NULL. */
struct ready_verdict cause_from_event(const struct ready_input *input, json_object *event);

/* The pod's PodScheduled condition if the scheduler has found no node for it, or else NULL. */
json_object *cause_unschedulable(json_object *pod);
