# Cluster API. A false condition of v1beta1 has a severity, and only Error is a failure. In v1beta2, Available takes
# the place of Ready for all but machines.
# Checked against the condition severities, the phases, the RollingOut and ResourcesApplied conditions,
# MachineHealthCheckStatus and the contract for control planes in kubernetes-sigs/cluster-api, and the EKS conditions of
# its AWS provider.

- apiVersion: cluster.x-k8s.io/v1beta1
  kind: [Cluster, Machine, MachinePool]
  inProgress: >-
    !spec.?paused.orValue(false) && status.conditions.exists(c, c.type == 'RollingOut' && c.status == 'True')
  failed: &failed >-
    status.phase == 'Failed' || has(status.failureReason) || has(status.failureMessage) ||
    status.conditions.exists(c, c.type in ['Ready', 'TopologyReconciled'] && c.status == 'False' &&
      (c.severity == 'Error' || c.reason == 'ReconcileFailed'))
  current: >-
    spec.paused || status.phase in (kind == 'Cluster' ? ['Provisioned'] : ['Running']) &&
    status.?conditions.orValue([]).all(c, c.status == 'True' || !(c.type in ['Ready', 'Available']))

- apiVersion: cluster.x-k8s.io/v1beta1
  kind: [MachineDeployment, MachineSet]
  failed: *failed
  current: >-
    spec.paused || status.?phase.orValue('Running') == 'Running' &&
    status.?readyReplicas.orValue(0) == spec.replicas && status.?replicas.orValue(0) == spec.replicas &&
    status.?updatedReplicas.or(status.?upToDateReplicas).orValue(spec.replicas) == spec.replicas

- apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineHealthCheck
  current: status.?currentHealthy.orValue(0) >= status.?expectedMachines.orValue(0)

- apiVersion: controlplane.cluster.x-k8s.io/v1beta1
  inProgress: >-
    status.updatedReplicas < status.replicas || status.upToDateReplicas < status.replicas ||
    status.conditions.exists(c, c.type.matches('(Creating|Updating|RollingOut)$') && c.status == 'True')
  failed: *failed
  current: >-
    kind.endsWith('Template') ||
    status.conditions.exists(c, c.type in ['Ready', 'Available'] && c.status == 'True') &&
    status.conditions.all(c, c.type != 'Ready' || c.status == 'True') ||
    status.ready && !has(status.conditions)

# It has no conditions until some cluster matches its selector.
- apiVersion: addons.cluster.x-k8s.io/v1beta1
  kind: ClusterResourceSet
  failed: status.conditions.exists(c, c.type == 'ResourcesApplied' && c.status == 'False')
  current: self.?status.conditions.orValue([]).all(c, c.type != 'ResourcesApplied' || c.status == 'True')
