- deployment: &deployment
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: d, uid: d, generation: 2, annotations: {deployment.kubernetes.io/revision: "2"}}
    spec: {replicas: 2, progressDeadlineSeconds: 600}
    status:
      observedGeneration: 2
      replicas: 2
      updatedReplicas: 2
      readyReplicas: 2
      availableReplicas: 2
      conditions:
        - &available {type: Available, status: "True"}
        - {type: Progressing, status: "True", reason: NewReplicaSetAvailable}
  rolling: &rolling {status.replicas: 3, status.updatedReplicas: 1}
  new_set: &new_set
    kind: ReplicaSet
    metadata:
      {name: d-new, uid: new, annotations: {deployment.kubernetes.io/revision: "2"}, ownerReferences: [{uid: d}]}
    spec: {replicas: 1}
    status: {replicas: 1}
  old_set: &old_set
    kind: ReplicaSet
    metadata:
      {name: d-old, uid: old, annotations: {deployment.kubernetes.io/revision: "1"}, ownerReferences: [{uid: d}]}
  pod: &pod
    kind: Pod
    metadata: {name: p, ownerReferences: [{uid: new}]}
    status: {containerStatuses: [{name: c, state: {waiting: {reason: InvalidImageName}}}]}
  crashing: &crashing {containerStatuses: [{name: c, state: {waiting: {reason: CrashLoopBackOff}}}]}
  overdue: &overdue
    <<: *rolling
    status.conditions:
      - type: Progressing
        status: "False"
        reason: ProgressDeadlineExceeded
        message: ReplicaSet "d-new" has timed out progressing.

- {name: rolled out, object: *deployment, verdict: Current Ready}
- {name: old API, object: *deployment, with: {apiVersion: extensions/v1beta1, status: {}}, verdict: InProgress}
- {name: beta API, object: *deployment, with: {apiVersion: apps/v1beta2, status: {}}, verdict: InProgress}
- name: not yet seen
  object: *deployment
  with: {metadata.generation: 3}
  verdict: InProgress LatestGenerationNotObserved
- {name: paused, object: *deployment, with: {spec.paused: true, status: {}}, verdict: Current Paused}
- {name: rolling, object: *deployment, with: *rolling, verdict: InProgress LessUpdated}
- {name: unready, object: *deployment, with: {status.readyReplicas: 1}, verdict: InProgress LessReady}
- {name: warming up, object: *deployment, with: {status.availableReplicas: 1}, verdict: InProgress LessAvailable}
- name: old pods remain
  object: *deployment
  with: {status.replicas: 3, status.readyReplicas: 3}
  verdict: InProgress ExtraPods
- {name: unconfirmed, object: *deployment, with: {status.conditions: [*available]}, verdict: InProgress}
- name: without a deadline there is no Progressing
  object: *deployment
  with: {status.conditions: [*available], spec.progressDeadlineSeconds: 2147483647}
  verdict: Current
- name: not Available
  object: *deployment
  with: {status.conditions: [], spec.progressDeadlineSeconds: null}
  verdict: InProgress DeploymentNotAvailable
- name: overdue
  object: *deployment
  with: *overdue
  related: [*new_set]
  verdict: Failed/final ProgressDeadlineExceeded
- {name: overdue alone, object: *deployment, with: *overdue, verdict: Failed/final}
- name: the deadline of the revision before a rollback
  object: *deployment
  with: *overdue
  related: [{<<: *new_set, with: {metadata.name: d-restored}}]
  verdict: InProgress
- name: a broken new pod
  object: *deployment
  with: *rolling
  related: [*old_set, *new_set, *pod]
  verdict: Failed/final InvalidImageName
  says: "1 of 2 pods updated: pod p: container c cannot start"
- name: a broken old pod
  object: *deployment
  with: *rolling
  related: [*old_set, *new_set, {<<: *pod, with: {metadata.ownerReferences: [{uid: old}]}}]
  verdict: InProgress LessUpdated
- name: a broken pod on its way out
  object: *deployment
  with: *rolling
  related: [*new_set, {<<: *pod, with: {metadata.deletionTimestamp: now}}]
  verdict: InProgress LessUpdated
- name: a Deployment does not share a crash
  object: *deployment
  with: *rolling
  related: [*new_set, {<<: *pod, status: *crashing}]
  verdict: InProgress/crash-loop CrashLoopBackOff p/c
- name: over quota
  object: *deployment
  with: *rolling
  related:
    - <<: *new_set
      status: {conditions: [{type: ReplicaFailure, status: "True", message: exceeded quota}]}
  verdict: InProgress/slow FailedCreate
  says: exceeded quota
- name: legacy allows maxUnavailable
  object: *deployment
  with: {spec.strategy.rollingUpdate: {maxUnavailable: 50%}}
  related: [{<<: *new_set, status: {readyReplicas: 1}}]
  legacy: true
  verdict: Current Ready
- name: which is rounded down
  object: *deployment
  with: {spec.strategy.rollingUpdate: {maxUnavailable: 25%, maxSurge: 25%}, status.readyReplicas: 1}
  legacy: true
  verdict: InProgress
- name: but one pod must be ready
  object: *deployment
  with: {spec: {replicas: 1, strategy: {rollingUpdate: {maxUnavailable: 1}}}}
  related: [*new_set]
  legacy: true
  verdict: InProgress LessReady
- {name: legacy unseen, object: *deployment, with: {status.observedGeneration: null}, legacy: true, verdict: InProgress}

- stateful: &stateful
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: s, uid: s, generation: 1}
    spec: {replicas: 2}
    status:
      {observedGeneration: 1, replicas: 2, readyReplicas: 2, currentReplicas: 2, updatedReplicas: 2,
       currentRevision: b, updateRevision: b}
  member: &member
    kind: Pod
    metadata: {name: s-0, labels: {controller-revision-hash: b}, ownerReferences: [{uid: s}]}
    status: *crashing
- {name: stateful set, object: *stateful, verdict: Current Ready}
- {name: on delete, object: *stateful, with: {spec.updateStrategy.type: OnDelete, status: {}}, verdict: Current}
- {name: two revisions, object: *stateful, with: {status.currentRevision: a}, verdict: InProgress RevisionMismatch}
- {name: shrinking, object: *stateful, with: {status.replicas: 3}, verdict: InProgress ExtraPods}
- name: partition reached
  object: *stateful
  with: {spec.updateStrategy.rollingUpdate.partition: 1, status.updatedReplicas: 1, status.currentRevision: a}
  verdict: Current
- name: partition not reached
  object: *stateful
  with: {spec.updateStrategy.rollingUpdate.partition: 0, status.updatedReplicas: 1}
  verdict: InProgress LessUpdated
- name: legacy compares revisions at partition 0
  object: *stateful
  with: {spec.updateStrategy.rollingUpdate.partition: 0, status.currentRevision: a}
  legacy: true
  verdict: InProgress RevisionMismatch
- name: crashing member
  object: *stateful
  with: {status.readyReplicas: 1}
  related: [*member]
  verdict: Failed/crash-loop
- name: an old member that blocks the update
  object: *stateful
  with: {status.readyReplicas: 1, status.updateRevision: c}
  related: [*member]
  verdict: InProgress/slow UpdateBlocked

- daemons: &daemons
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: ds, uid: ds, generation: 1, annotations: {deprecated.daemonset.template.generation: "1"}}
    status:
      {observedGeneration: 1, desiredNumberScheduled: 3, currentNumberScheduled: 3, updatedNumberScheduled: 3,
       numberReady: 2, numberAvailable: 2}
  homeless: &homeless
    kind: Pod
    metadata: {name: ds-a, labels: {pod-template-generation: "1"}, ownerReferences: [{uid: ds}]}
    status: {conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}
- {name: daemon set, object: *daemons, with: {status.numberReady: 3, status.numberAvailable: 3}, verdict: Current}
- {name: new daemon set, object: *daemons, with: {status: {desiredNumberScheduled: 0}}, verdict: InProgress}
- name: no nodes
  object: *daemons
  with: {status: {observedGeneration: 1, desiredNumberScheduled: 0}}
  verdict: Current
- {name: daemons on delete, object: *daemons, with: {spec.updateStrategy.type: OnDelete}, verdict: Current OnDelete}
- {name: a full node, object: *daemons, related: [*homeless], verdict: InProgress/slow Unschedulable}
- {name: does not hold a hook, object: *daemons, related: [*homeless], hook: true, verdict: Current Ready}
- name: an earlier template's pod
  object: *daemons
  with: {apiVersion: extensions/v1beta1, spec.templateGeneration: 2}
  related: [*homeless]
  verdict: InProgress LessReady
- name: legacy rounds up for daemons
  object: *daemons
  with: {spec.updateStrategy.rollingUpdate.maxUnavailable: 10%}
  legacy: true
  verdict: Current

- set: &set
    apiVersion: apps/v1
    kind: ReplicaSet
    metadata: {name: r}
    status: {replicas: 1, fullyLabeledReplicas: 1, readyReplicas: 1, availableReplicas: 1}
- {name: replica set, object: *set, verdict: Current Ready}
- {name: surplus replica, object: *set, with: {status.replicas: 2}, verdict: InProgress ExtraPods}
- name: replica failure
  object: *set
  with: {status.conditions: [{type: ReplicaFailure, status: "True"}]}
  verdict: InProgress
- {name: legacy passes no pods, object: *set, with: {status: {}}, legacy: true, verdict: Current}
- name: a controller written by hand, with no UIDs
  object: *set
  with: {apiVersion: v1, kind: ReplicationController, status.readyReplicas: 0}
  related: [{kind: Pod, metadata: {ownerReferences: [{kind: ReplicationController, name: r}]}, status: *crashing}]
  verdict: Failed/crash-loop
