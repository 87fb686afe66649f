# The OpenTelemetry Operator. statusReplicas reads "READY/ALL". A sidecar has no pods of its own, and a DaemonSet
# may match no node.
# Checked against internal/status/collector/collector.go in open-telemetry/opentelemetry-operator.

- apiVersion: opentelemetry.io/v1beta1
  kind: OpenTelemetryCollector
  current: >-
    spec.mode == 'sidecar' || spec.replicas == 0 || spec.managementState == 'unmanaged' ||
    (has(status.scale.statusReplicas) && has(status.scale.replicas) ?
      status.scale.statusReplicas == string(status.scale.replicas) + '/' + string(status.scale.replicas) &&
      (status.scale.replicas > 0 || spec.mode == 'daemonset') :
      spec.mode == 'daemonset' && has(status.version))
