# The Prometheus Operator. Available is False or Degraded while pods start. Monitors and rules need no status.
# Checked against the condition types in the operator's monitoring/v1 API.

- apiVersion: monitoring.coreos.com/v1
  kind: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]
  failed: status.conditions.exists(c, c.type == 'Reconciled' && c.status == 'False')
  current: >-
    spec.paused || status.conditions.exists(c, c.type == 'Available' && c.status == 'True') &&
    !(status.?updatedReplicas.orValue(0) < status.?replicas.orValue(0))
