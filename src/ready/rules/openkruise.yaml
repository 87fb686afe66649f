# OpenKruise's workloads. A partition, or a pause, keeps some pods at the old revision on purpose.
# Checked against the API types of CloneSet, StatefulSet and DaemonSet in openkruise/kruise.

- apiVersion: apps.kruise.io/v1alpha1
  kind: [CloneSet, StatefulSet]
  current: >-
    spec.updateStrategy.paused || spec.updateStrategy.rollingUpdate.paused ||
    status.updatedReadyReplicas >= spec.?replicas.orValue(1) ||
    has(status.observedGeneration) && status.?readyReplicas.orValue(0) >= spec.?replicas.orValue(1) &&
    (spec.updateStrategy.type == 'OnDelete' || status.?updatedReplicas.orValue(0) >= status.?expectedUpdatedReplicas
      .orValue(spec.?replicas.orValue(1) - spec.?updateStrategy.rollingUpdate.partition.orValue(0)))

- apiVersion: apps.kruise.io/v1alpha1
  kind: DaemonSet
  current: >-
    spec.updateStrategy.type == 'OnDelete' || spec.updateStrategy.rollingUpdate.paused ||
    status.numberReady >= status.desiredNumberScheduled &&
    (spec.updateStrategy.rollingUpdate.partition.endsWith('%') || status.?updatedNumberScheduled.orValue(0) >=
      status.desiredNumberScheduled - spec.?updateStrategy.rollingUpdate.partition.orValue(0))
