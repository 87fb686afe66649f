- job: &job
    apiVersion: batch/v1
    kind: Job
    metadata: {name: j, uid: job-1}
    status: {startTime: "2024-01-01T00:00:00Z"}
  complete: &complete [{type: Complete, status: "True"}]
  failed: &failed [{type: Failed, status: "True", reason: BackoffLimitExceeded, message: out of retries}]
  attempt: &attempt
    kind: Pod
    metadata: {name: j-a, creationTimestamp: "2024-01-01T00:00:10Z", ownerReferences: [{uid: job-1}]}
    status: {phase: Failed, containerStatuses: [{name: c, state: {terminated: {exitCode: 1}}}]}
  no_account: &no_account
    kind: Event
    type: Warning
    reason: FailedCreate
    involvedObject: {uid: job-1}
    lastTimestamp: "2024-01-01T00:00:05Z"
    message: 'pods "j-" is forbidden: error looking up service account a/b: serviceaccount "b" not found'

- {name: new job, object: *job, with: {status: {}}, started_jobs: true, verdict: InProgress JobNotStarted}
- {name: running job, object: *job, verdict: InProgress JobInProgress}
- {name: started is enough for --wait, object: *job, started_jobs: true, verdict: Current Started}
- {name: but not for a hook, object: *job, started_jobs: true, hook: true, verdict: InProgress}
- {name: completions, object: *job, with: {spec.completions: 3, status.succeeded: 2}, verdict: InProgress, says: 2 of 3}
- {name: complete job, object: *job, with: {status.conditions: *complete}, verdict: Current Complete}
- {name: suspended job, object: *job, with: {spec.suspend: true}, verdict: InProgress/slow Suspended}
- {name: suspended with --wait, object: *job, with: {spec.suspend: true}, started_jobs: true, verdict: Current}
- {name: retrying, object: *job, related: [*attempt], verdict: InProgress/slow ContainerFailed j-a/c exit 1}
- name: a failed job blames its last attempt
  object: *job
  with: {status.conditions: *failed}
  related:
    - *attempt
    - {<<: *attempt, with: {metadata.name: j-b, metadata.creationTimestamp: "2024-01-01T00:00:20Z"}}
    - {<<: *attempt, with: {metadata: {name: j-0, ownerReferences: [{uid: job-0}]}}}
  verdict: Failed/final BackoffLimitExceeded j-b/c exit 1
  says: "out of retries: pod j-b: container c failed with exit code 1"
- name: its pods are still being stopped
  object: *job
  with: {status.conditions: [{type: FailureTarget, status: "True", reason: DeadlineExceeded}]}
  verdict: InProgress/slow DeadlineExceeded
- name: a job that is deleted when it ends keeps its success
  object: *job
  with: {status.conditions: *complete, spec.ttlSecondsAfterFinished: 0, metadata.deletionTimestamp: now}
  verdict: Current
- name: and a hook its failure
  object: *job
  with: {status.conditions: *failed, metadata.deletionTimestamp: now}
  hook: true
  verdict: Failed/final
- {name: deleted while running, object: *job, with: {metadata.deletionTimestamp: now}, hook: true, verdict: Terminating}

- {name: no account, object: *job, hook: true, related: [*no_account], verdict: InProgress/stuck FailedCreate}
- name: a later pod overcomes that
  object: *job
  hook: true
  related: [*no_account, {<<: *attempt, status: {phase: Pending}}]
  verdict: InProgress JobInProgress
- {name: or the count, object: *job, with: {status.active: 1}, hook: true, related: [*no_account], verdict: InProgress}

- name: legacy job
  object: *job
  with: {status.conditions: *failed}
  legacy: true
  started_jobs: true
  verdict: Current
- {name: legacy running, object: *job, legacy: true, verdict: InProgress}
- {name: legacy succeeded, object: *job, with: {status.succeeded: 1}, legacy: true, verdict: Current}
- {name: legacy queue, object: *job, with: {spec.parallelism: 2}, legacy: true, verdict: Current}
- name: legacy failed
  object: *job
  with: {spec.backoffLimit: 0, status.failed: 1}
  legacy: true
  verdict: Failed/final
