/* status.h: puts what the server says, or its silence, into words for the user. No credential and no value of a
 * Secret gets into them. Private to kube/. */
#pragma once

#include "kube/exchange.h"

/* The Status object of a failure, which the caller owns; NULL if the response has none. */
json_object *kube_status_parse(const struct http_response *response);

/* Whether a webhook or an admission policy said no. A webhook may choose any status for that. */
bool kube_status_is_denial(json_object *refusal);
/* Whether the server could not ask a webhook that it must ask. */
bool kube_status_is_webhook_failure(json_object *refusal);

/* Fails unless the response is a whole 2xx. */
int kube_status_check(const struct kube_exchange *exchange, const struct http_response *response, json_object *refusal,
                      struct error **error);

/* Passes on the response's Warning headers. */
void kube_status_warn(const struct kube_exchange *exchange, const struct http_response *response);
