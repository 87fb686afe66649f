/* checkers.h: the rule of each kind that hookrun knows by heart. ready.c picks one, having already dealt with objects
 * that are missing or being deleted and, unless it says otherwise, with a stale status. */
#pragma once

#include "ready/ready.h"

/* batch.c */
struct ready_verdict check_job(const struct ready_input *input);
struct ready_verdict check_pod(const struct ready_input *input);

/* workload.c */
struct ready_verdict check_daemon_set(const struct ready_input *input);
struct ready_verdict check_deployment(const struct ready_input *input);
struct ready_verdict check_replica_set(const struct ready_input *input);
struct ready_verdict check_stateful_set(const struct ready_input *input);

/* resource.c */
struct ready_verdict check_api_service(const struct ready_input *input);
struct ready_verdict check_definition(const struct ready_input *input);
struct ready_verdict check_disruption_budget(const struct ready_input *input);
struct ready_verdict check_namespace(const struct ready_input *input);
struct ready_verdict check_node(const struct ready_input *input);
struct ready_verdict check_service(const struct ready_input *input);
struct ready_verdict check_volume_claim(const struct ready_input *input);
/* The name of the claim's StorageClass; NULL if it has none. */
const char *check_claim_class(json_object *claim);

/* gateway_route.c */
struct ready_verdict check_route(const struct ready_input *input);

/* config_connector.c. It compares the generations itself. */
struct ready_verdict check_config_connector(const struct ready_input *input);
