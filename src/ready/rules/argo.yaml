# Argo CD, Rollouts, Workflows and Events.
# Checked against Argo CD's guide to automated sync and its types of Application and ApplicationSet conditions;
# utils/rollout/rolloututil.go, PauseReason, BlueGreenStrategy and AnalysisPhase in argo-rollouts; WorkflowPhase and the
# CronWorkflow conditions in argo-workflows; and status_types.go and the reconcilers of sensors and sources in
# argo-events.

# An Application that is synced by hand stays OutOfSync, and its resources Missing, until somebody does so.
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  inProgress: status.operationState.phase in ['Running', 'Terminating']
  failed: >-
    status.health.status == 'Degraded' || status.conditions.exists(c, c.type.endsWith('Error')) ||
    status.sync.status != 'Synced' && status.operationState.phase in ['Failed', 'Error']
  current: >-
    (!spec.?syncPolicy.automated.hasValue() || spec.syncPolicy.automated.enabled == false) &&
    status.sync.status == 'OutOfSync' ||
    status.sync.status == 'Synced' && status.health.status in ['Healthy', 'Suspended']

- apiVersion: argoproj.io/v1alpha1
  kind: ApplicationSet
  inProgress: status.conditions.exists(c, c.type == 'RolloutProgressing' && c.status == 'True')
  failed: status.conditions.exists(c, c.type == 'ErrorOccurred' && c.status == 'True')
  current: status.conditions.exists(c, c.type == 'ResourcesUpToDate' && c.status == 'True')

# A Rollout that is meant to wait for somebody to promote it blocks no more than a paused Deployment does. A timed
# pause ends by itself, and one after an inconclusive analysis was not meant. Before version 1.0 there is no phase, and
# the counts and ReplicaSet hashes have to tell.
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  inProgress: >-
    has(spec.workloadRef) && has(status.workloadObservedGeneration) &&
    metadata.annotations['rollout.argoproj.io/workload-generation'] != status.workloadObservedGeneration ||
    status.?phase.orValue('Paused') == 'Paused' && !spec.?paused.orValue(false) &&
    (status.pauseConditions.exists(p, p.reason.startsWith('Inconclusive')) || status.phase == 'Paused' &&
     (has(spec.strategy.canary.steps[status.currentStepIndex].pause.duration) ||
      spec.strategy.blueGreen.autoPromotionSeconds > 0 && spec.strategy.blueGreen.?autoPromotionEnabled.orValue(true)))
  failed: >-
    has(status.phase) ? status.phase == 'Degraded' : status.conditions.exists(c,
      c.type == 'InvalidSpec' && c.status == 'True' || c.reason in ['ProgressDeadlineExceeded', 'RolloutAborted'])
  current: >-
    has(status.phase) ? status.phase in ['Healthy', 'Paused'] :
    spec.paused || size(status.pauseConditions) > 0 ||
    status.updatedReplicas == spec.?replicas.orValue(1) && status.availableReplicas >= status.updatedReplicas &&
    (status.blueGreen.activeSelector == status.currentPodHash ||
     status.replicas == status.updatedReplicas && !has(spec.strategy.blueGreen) &&
     status.?stableRS.or(status.?canary.stableRS).orValue(status.currentPodHash) == status.currentPodHash)

- apiVersion: argoproj.io/v1alpha1
  kind: [AnalysisRun, Experiment, Workflow]
  failed: status.phase in ['Failed', 'Error', 'Inconclusive']
  current: status.phase in ['Successful', 'Succeeded']

# Its phase and counts are about the workflows that it has started.
- apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  failed: status.conditions.exists(c, c.type in ['SpecError', 'SubmissionError'] && c.status == 'True')
  current: true

# A source or a sensor is not deployed until its bus is.
- apiVersion: argoproj.io/v1alpha1
  kind: [EventBus, EventSource, Sensor]
  failed: >-
    status.conditions.exists(c, c.status == 'False' &&
      !(c.?reason.orValue('') in ['EventBusNotFound', 'EventBusNotReady']))
  maybeFailed: status.conditions.exists(c, c.status == 'False' && c.reason == 'EventBusNotFound')
  current: size(status.conditions) > 0 && status.conditions.all(c, c.status == 'True')
