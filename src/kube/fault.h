/* fault.h: decides whether an exchange tries again, and when. Private to kube/. */
#pragma once

#include "kube/exchange.h"

/* Takes note of how an attempt ended, and gives the pause before the next: NEVER if this answer stands.
 * `refusal` is the response's Status object, or NULL. */
int64_t kube_fault_judge(struct kube_exchange *exchange, const struct http_response *response, json_object *refusal);

/* The same for an attempt that was not made because the credential plugin failed. */
int64_t kube_fault_judge_plugin(struct kube_exchange *exchange);

/* How long the next attempt waits for a sign of life. */
int64_t kube_fault_silence(const struct kube_exchange *exchange);
