# The generic rule.
- widget: &widget {apiVersion: example.com/v1, kind: Widget, metadata: {generation: 2}}
  definition: &definition
    kind: CustomResourceDefinition
    spec:
      group: example.com
      names: {kind: Widget}
      versions: [{name: v1, additionalPrinterColumns: [{jsonPath: '.status.conditions[?(@.type=="Ready")].status'}]}]

- name: no status
  object: *widget
  verdict: Current/guess
- name: a status is promised
  object: *widget
  related:
    - *definition
  verdict: InProgress/guess NoStatus
- name: by another kind's definition
  object: *widget
  related:
    - {<<: *definition, with: {spec.names.kind: Gadget}}
  verdict: Current/guess
- name: by another version
  object: *widget
  with: {apiVersion: example.com/v2}
  related:
    - *definition
  verdict: Current/guess
- name: a column that reads no condition
  object: *widget
  related:
    - {<<: *definition, with: {spec.versions: [{name: v1, additionalPrinterColumns: [{jsonPath: .spec.ready}]}]}}
  verdict: Current/guess
- name: a Table's path
  object: *widget
  related:
    - {kind: Table, columnDefinitions: [{name: Up, description: 'JSONPath: .status.conditions[?(@.type=="Ready")]'}]}
  verdict: InProgress/guess
- name: a Table's name
  object: *widget
  related:
    - {kind: Table, columnDefinitions: [{name: Age}, {name: READY, description: whether it works}]}
  verdict: InProgress/guess
- name: a Table's path beats its name
  object: *widget
  related:
    - {kind: Table, columnDefinitions: [{name: Ready, description: 'JSONPath: .spec.ready'}]}
  verdict: Current/guess

- name: ready
  object: *widget
  with:
    status.conditions:
      - {type: Ready, status: "True"}
      - {type: CacheReady, status: "False"}
  verdict: Current
- name: in lower case
  object: *widget
  with:
    status.conditions: [{type: Ready, status: "true"}]
  verdict: Current
- name: not ready
  object: *widget
  with:
    status.conditions: [{type: Ready, status: "False"}]
  verdict: InProgress
- name: not ready for a bad reason
  object: *widget
  with:
    status.conditions: [{type: Ready, status: "False", reason: InvalidSpec}]
  verdict: Failed/stuck/guess InvalidSpec
- name: a message is not read
  object: *widget
  with:
    status.conditions: [{type: Ready, status: "False", reason: Apply, message: "cannot reach the server"}]
  verdict: InProgress
- name: unknown is not failed
  object: *widget
  with:
    status.conditions: [{type: Ready, status: Unknown, message: "probe failed"}]
  verdict: InProgress
- name: Ready is never optional
  object: *widget
  with:
    status.conditions: [{type: Ready, status: "False", reason: ApprovalRequired}]
  verdict: InProgress
- name: a detail shows the failure
  object: *widget
  with:
    status.conditions:
      - {type: Ready, status: "False"}
      - {type: DiskReady, status: "False", reason: ProvisionFailed}
  verdict: Failed/stuck/guess ProvisionFailed
- name: stalled
  object: *widget
  with:
    status.observedGeneration: 2
    status.conditions:
      - {type: Ready, status: "True"}
      - {type: Stalled, status: "True"}
  verdict: Failed/final
- name: reconciling
  object: *widget
  with:
    status.conditions:
      - {type: Ready, status: "True"}
      - {type: Reconciling, status: "True"}
  verdict: InProgress
- name: stale success
  object: *widget
  with:
    status.conditions: [{type: Ready, status: "True", observedGeneration: 1}]
  verdict: InProgress
- name: stale failure
  object: *widget
  with:
    status.conditions:
      - {type: Ready, status: "False", reason: Failed, observedGeneration: 1}
      - {type: Stalled, status: "True", observedGeneration: 1}
  verdict: InProgress
- name: generation never filled in
  object: *widget
  with:
    status.conditions: [{type: Ready, status: "True", observedGeneration: 0}]
  verdict: Current
- name: stale status in a string
  object: *widget
  with:
    status.observedGeneration: "1"
    status.conditions: [{type: Ready, status: "True"}]
  verdict: InProgress
- name: a hash for a generation
  object: *widget
  with:
    status.observedGeneration: "7596845"
    status.conditions: [{type: Ready, status: "True"}]
  verdict: Current
- name: an update after Ready
  object: *widget
  with:
    status.conditions:
      - {type: Ready, status: "True", lastTransitionTime: "2024-01-01T00:00:00Z"}
      - {type: Updating, status: "True", lastTransitionTime: "2024-01-02T00:00:00Z"}
  verdict: InProgress/guess
- name: an update before it
  object: *widget
  with:
    status.conditions:
      - {type: Ready, status: "True", lastTransitionTime: "2024-01-02T00:00:00Z"}
      - {type: Updating, status: "True", lastTransitionTime: "2024-01-01T00:00:00Z"}
  verdict: Current
- name: a steady state that ends in ing
  object: *widget
  with:
    status.conditions:
      - {type: Deployed, status: "True", lastTransitionTime: "2024-01-01T00:00:00Z"}
      - {type: ContinuousArchiving, status: "True", lastTransitionTime: "2024-01-02T00:00:00Z"}
  verdict: Current/guess
- name: Available sums up the details
  object: *widget
  with:
    status.conditions:
      - {type: Available, status: "True"}
      - {type: BalancerReady, status: "False"}
      - {type: Degraded, status: "False"}
  verdict: Current/guess
- name: but not Degraded
  object: *widget
  with:
    status.conditions:
      - {type: Available, status: "True"}
      - {type: Degraded, status: "True"}
  verdict: Failed/stuck/guess
- name: done progressing
  object: *widget
  with:
    status.conditions:
      - {type: Available, status: "True"}
      - {type: Progressing, status: "True", reason: NewReplicaSetAvailable}
  verdict: Current/guess
- name: still progressing
  object: *widget
  with:
    status.conditions:
      - {type: Available, status: "True", lastTransitionTime: "2024-01-02T00:00:00Z"}
      - {type: Progressing, status: "True", lastTransitionTime: "2024-01-01T00:00:00Z"}
  verdict: InProgress/guess
- name: gave up progressing
  object: *widget
  with:
    status.conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]
  verdict: Failed/stuck/guess
- name: a history
  object: *widget
  with:
    status.conditions:
      - {type: Failed, status: "True", lastTransitionTime: "2024-01-01T00:00:00Z"}
      - {type: Running, status: "True", lastTransitionTime: "2024-01-02T00:00:00Z"}
  verdict: Current/guess
- name: NotReady
  object: *widget
  with:
    status.conditions: [{type: NotReady, status: "True"}]
  verdict: InProgress/guess
- name: an unused feature
  object: *widget
  with:
    status.conditions:
      - {type: Deployed, status: "True"}
      - {type: BackupReady, status: "False", reason: Disabled}
  verdict: Current/guess
- name: an outcome
  object: *widget
  with:
    status.conditions: [{type: Synced, status: "False", message: "the key does not fit"}]
  verdict: Failed/stuck/guess
- name: complete and failed
  object: *widget
  with:
    status.conditions: [{type: Complete, status: "True", reason: JobFailed}]
  verdict: Failed/stuck/guess
- name: an unfamiliar condition
  object: *widget
  with:
    status.conditions: [{type: Published, status: "False", reason: PublishError}]
  verdict: Failed/stuck/guess
- name: and a harmless one
  object: *widget
  with:
    status.conditions: [{type: Drifted, status: "False"}]
  verdict: Current/guess
- name: a playbook at work
  object: *widget
  with:
    status.conditions: [{type: Running, status: "True", reason: Running, message: "Running reconciliation"}]
  verdict: InProgress/guess
- name: paused
  object: *widget
  with:
    spec.paused: true
    status.conditions: [{type: Ready, status: "False"}]
  verdict: Current Paused
- name: says it is paused
  object: *widget
  with:
    status.conditions:
      - {type: Ready, status: "False"}
      - {type: Paused, status: "True"}
  verdict: Current Paused
- name: good phase
  object: *widget
  with:
    status.phase: Running
  verdict: Current/guess
- name: busy phase
  object: *widget
  with:
    status.state: REBALANCING
  verdict: InProgress/guess
- name: bad phase
  object: *widget
  with:
    status.currentState: create_failed
  verdict: Failed/stuck/guess
- name: negated phase
  object: *widget
  with:
    status.phase: NotScheduled
  verdict: InProgress/guess
- name: negated fault
  object: *widget
  with:
    status.health: NoErrors
  verdict: Current/guess
- name: noncompliant
  object: *widget
  with:
    status.compliant: NonCompliant
  verdict: Failed/stuck/guess
- name: a lack with an explanation
  object: *widget
  with:
    status: {phase: Unavailable, message: access denied}
  verdict: InProgress/guess
- name: unfamiliar phase
  object: *widget
  with:
    status.phase: Blue
  verdict: Current/guess
- name: a running backup has not finished
  object: *widget
  with:
    kind: DiskBackup
    status.phase: Running
  verdict: InProgress/guess
- name: the desired state is not the state
  object: *widget
  with:
    status.desiredState: Failed
  verdict: Current/guess
- name: history is not the state
  object: *widget
  with:
    status: {phase: Ready, history: [{phase: Failed}]}
  verdict: Current
- name: nested phase
  object: *widget
  with:
    status.result: {status: failed}
  verdict: Failed/stuck/guess
- name: flag
  object: *widget
  with:
    status.readyToUse: false
  verdict: InProgress/guess
- name: error
  object: *widget
  with:
    status: {readyToUse: false, error: {message: no disk}}
  verdict: Failed/stuck/guess
- name: replicas
  object: *widget
  with:
    spec.replicas: 3
    status.readyReplicas: 2
  verdict: InProgress/guess LessReady
- name: all replicas
  object: *widget
  with:
    status: {replicas: 3, readyReplicas: 3}
  verdict: Current/guess
- name: room left for conditions
  object: *widget
  with:
    status.conditions: []
  verdict: InProgress/guess
- name: a status of another shape
  object: *widget
  with:
    status: [1]
  verdict: Current/guess
- name: an attached policy
  object: *widget
  with:
    status.ancestors: [{conditions: [{type: Accepted, status: "False", reason: Conflicted}]}]
  verdict: Failed/stuck/guess
- name: work that is over
  object: *widget
  with:
    status.conditions: [{type: ProvisioningSucceeded, status: "True"}]
  verdict: Current/guess
- name: work that is awaited
  object: *widget
  with:
    status.phase: WaitingForPodsReady
  verdict: InProgress/guess
- name: a word that counts only alone
  object: *widget
  with:
    status.phase: New
  verdict: InProgress/guess
- name: started is enough for --wait
  object: *widget
  with: {kind: TrainingJob, status.phase: Running}
  started_jobs: true
  verdict: Current/guess
- name: a job that never ends
  object: *widget
  with: {kind: StreamingJob, status.phase: Running}
  verdict: Current/guess

# What outdates Ready.
- name: a later failure
  object: *widget
  with:
    status.conditions:
      - {type: Ready, status: "True", lastTransitionTime: "2024-01-01T00:00:00Z"}
      - {type: Error, status: "True", lastTransitionTime: "2024-01-02T00:00:00Z"}
  verdict: Failed/stuck/guess
- name: an earlier failure
  object: *widget
  with:
    status.conditions:
      - {type: Ready, status: "True", lastTransitionTime: "2024-01-02T00:00:00Z"}
      - {type: Error, status: "True", lastTransitionTime: "2024-01-01T00:00:00Z"}
  verdict: Current
- name: a spec that cannot be applied
  object: *widget
  with:
    status.conditions:
      - {type: Ready, status: "True", lastTransitionTime: "2024-01-02T00:00:00Z"}
      - {type: Synced, status: "False", reason: ReconcileError, lastTransitionTime: "2024-01-01T00:00:00Z"}
  verdict: Failed/stuck/guess ReconcileError
- name: a later rollout
  object: *widget
  with:
    status.conditions:
      - {type: Ready, status: "True", lastTransitionTime: "2024-01-01T00:00:00Z"}
      - {type: Progressing, status: "True", lastTransitionTime: "2024-01-02T00:00:00Z"}
  verdict: InProgress/guess
- name: a Progressing that was never cleared
  object: *widget
  with:
    status.conditions:
      - {type: Ready, status: "True", lastTransitionTime: "2024-01-02T00:00:00Z"}
      - {type: Progressing, status: "True", lastTransitionTime: "2024-01-01T00:00:00Z"}
  verdict: Current
- name: a phase does not
  object: *widget
  with:
    status: {phase: Pending, conditions: [{type: Ready, status: "True"}]}
  verdict: Current
- name: a generation under another name
  object: *widget
  with:
    status: {reconciledGeneration: 1, conditions: [{type: Ready, status: "True"}]}
  verdict: InProgress/guess LatestGenerationNotObserved
- name: suspended before it was ever seen
  object: *widget
  with:
    spec: {suspend: true}
    status: {observedGeneration: -1}
  verdict: Current Paused
- name: a phase of rest
  object: *widget
  with:
    status: {phase: Hibernated, replicas: 1, readyReplicas: 0}
  verdict: Current Paused

# Other shapes of condition.
- name: the latest of a type holds
  object: *widget
  with:
    status.conditions:
      - {type: Ready, status: "False", lastTransitionTime: "2024-01-01T00:00:00Z"}
      - {type: Ready, status: "True", lastTransitionTime: "2024-01-02T00:00:00Z"}
  verdict: Current
- name: or the last, without times
  object: *widget
  with:
    status.conditions:
      - {type: Ready, status: "True"}
      - {type: Ready, status: "False"}
  verdict: InProgress
- name: of severity Error
  object: *widget
  with:
    status.conditions: [{type: Ready, status: "False", severity: Error, reason: NoQuota}]
  verdict: Failed/stuck/guess
- name: of severity Info
  object: *widget
  with:
    status.conditions: [{type: Ready, status: "False", severity: Info, message: cannot connect}]
  verdict: InProgress
- name: a word for True
  object: *widget
  with:
    status.conditions: [{type: Available, status: Healthy}]
  verdict: Current/guess
- name: a word for False
  object: *widget
  with:
    status.conditions: [{type: Ready, status: Error}]
  verdict: Failed/stuck/guess
- name: state for status
  object: *widget
  with:
    status.conditions: [{type: Ready, state: "FALSE"}]
  verdict: InProgress
- name: a single condition
  object: *widget
  with:
    status: {condition: {type: Ready, status: "False"}}
  verdict: InProgress
- name: a map of conditions
  object: *widget
  with:
    status: {conditions: {Ready: {type: Ready, status: "False"}}}
  verdict: InProgress
- name: the conditions of a part
  object: *widget
  with:
    status: {phase: Running, storageConditions: [{type: Ready, status: "False"}]}
  verdict: InProgress/guess
- name: an offer is no lack
  object: *widget
  with:
    status.conditions:
      - {type: Deployed, status: "True"}
      - {type: UpgradeAvailable, status: "False"}
  verdict: Current/guess
- name: an unfamiliar one that is unsettled
  object: *widget
  with:
    status.conditions: [{type: Sealed, status: Unknown}]
  verdict: InProgress/guess
- name: a warning
  object: *widget
  with:
    status.conditions: [{type: Warning, status: "True", reason: InvalidField}]
  verdict: Current/guess

# Counts.
- name: Available does not excuse missing replicas
  object: *widget
  with:
    status: {replicas: 3, readyReplicas: 2, conditions: [{type: Available, status: "True"}]}
  verdict: InProgress/guess LessReady
- name: a count of 0 that is left out
  object: *widget
  with:
    status: {replicas: 2, updatedReplicas: 2}
  verdict: InProgress/guess LessReady
- name: a count of those both updated and ready
  object: *widget
  with:
    status: {replicas: 2, readyReplicas: 2, updatedReadyReplicas: 2}
  verdict: Current/guess
- name: members
  object: *widget
  with:
    status: {desiredVotingMembers: 3, readyVotingMembers: 1}
  verdict: InProgress/guess
- name: the counts of a part
  object: *widget
  with:
    status: {sets: [{replicas: 2, readyReplicas: 1}]}
  verdict: InProgress/guess
- name: a bare count
  object: *widget
  with:
    status: {size: 3, ready: 2}
  verdict: InProgress/guess
- name: a fraction
  object: *widget
  with:
    status: {ready: 1/3}
  verdict: InProgress/guess
- name: room to spare is no lack
  object: *widget
  with:
    status: {total: 256, available: 40}
  verdict: Current/guess

# Words.
- name: a phase for a status
  object: *widget
  with:
    status: Pending
  verdict: InProgress/guess
- name: a denial in one word
  object: *widget
  with:
    status: {state: unregistered}
  verdict: InProgress/guess
- name: an idiom
  object: *widget
  with:
    status: {syncState: OUT_OF_SYNC}
  verdict: InProgress/guess
- name: a flag in a string
  object: *widget
  with:
    status: {ready: "False"}
  verdict: InProgress/guess
- name: a phase of Ready sums up the details
  object: *widget
  with:
    status: {phase: Ready, conditions: [{type: BackupReady, status: "False"}]}
  verdict: Current

# Hints count only where there is nothing else.
- name: a job that has only been created
  object: *widget
  with: {kind: TrainingJob, status.conditions: [{type: Created, status: "True"}]}
  verdict: InProgress/guess
- name: a last error
  object: *widget
  with:
    status: {lastError: no route}
  verdict: Failed/stuck/guess
- name: that is over
  object: *widget
  with:
    status: {phase: Running, lastError: no route}
  verdict: Current/guess
- name: a list of errors
  object: *widget
  with:
    status: {validationErrors: [{message: no such zone}]}
  verdict: Failed/stuck/guess
- name: the last backup
  object: *widget
  with:
    status: {phase: Running, lastBackup: {state: Failed}}
  verdict: Current/guess
- name: the last operation
  object: *widget
  with:
    status: {lastOperation: {state: Processing}}
  verdict: InProgress/guess
- name: a lone message
  object: *widget
  with:
    status: {message: failed to reach the server}
  verdict: Current/guess
- name: a step not taken
  object: *widget
  with:
    status: {provisioned: false}
  verdict: InProgress/guess
- name: a flag of failure
  object: *widget
  with:
    status: {failed: true}
  verdict: Failed/stuck/guess

# Structure decides, and words only advise.
- name: a name in a message
  object: *widget
  with:
    status.conditions:
      - {type: Ready, status: "False", reason: NotReady, message: Waiting for StatefulSet error-tracker}
  verdict: InProgress NotReady
  by: "generic: status.conditions[Ready]"
- name: a count in a message
  object: *widget
  with: {status.conditions: [{type: Ready, status: "False", reason: NotReady, message: "3 of 5 synced, 0 errors"}]}
  verdict: InProgress NotReady
- name: a name in a reason
  object: *widget
  with: {status.conditions: [{type: Ready, status: "False", reason: ErrorTrackerNotReady}]}
  verdict: InProgress
- name: a name in a phase that is a sentence
  object: *widget
  with: {status.phase: Starting the error tracker}
  verdict: InProgress/guess
- name: a noun in a type
  object: *widget
  with: {status.conditions: [{type: CrashCollectorReady, status: "True"}]}
  verdict: Current/guess
- name: another
  object: *widget
  with: {status.conditions: [{type: DeadLetterQueueConfigured, status: "True"}]}
  verdict: Current/guess
- name: and one before a word that is not known
  object: *widget
  with: {status.conditions: [{type: ErrorReportingEnabled, status: "True", reason: ErrorReportingEnabled}]}
  verdict: Current/guess
- {name: a steady phase, object: *widget, with: {status.phase: Enforcing}, verdict: Current/guess}
- {name: nothing to do, object: *widget, with: {status.state: NotRequired}, verdict: Current/guess}
- name: a phase of having ended
  object: *widget
  with: {status.phase: Terminated}
  verdict: InProgress/guess
  by: "generic: status.phase"
- name: the field of a part
  object: *widget
  with: {status.members: [{state: Running}, {state: Pending}]}
  verdict: InProgress/guess
  by: "generic: status.members[1].state"

# The few failures that are certain.
- name: the phase Failed
  object: *widget
  with: {status: {observedGeneration: 2, phase: Failed}}
  verdict: Failed/stuck
- name: the condition Failed
  object: *widget
  with: {status: {observedGeneration: 2, conditions: [{type: Error, status: "True"}, {type: Failed, status: "True"}]}}
  verdict: Failed/stuck
- name: the severity Error
  object: *widget
  with: {status: {observedGeneration: 2, conditions: [{type: Ready, status: "False", severity: Error}]}}
  verdict: Failed/stuck
- {name: but not if it may be old, object: *widget, with: {status.phase: Failed}, verdict: Failed/stuck/guess}
- name: or is contradicted
  object: *widget
  with: {status: {observedGeneration: 2, phase: Failed, conditions: [{type: Available, status: "True"}]}}
  verdict: Failed/stuck/guess
- name: or is being retried
  object: *widget
  with: {status: {observedGeneration: 2, phase: Failed, conditions: [{type: Reconciling, status: "True"}]}}
  verdict: Failed/stuck/guess
- name: a current condition outweighs the generation of the status
  object: *widget
  with: {status: {observedGeneration: 1, conditions: [{type: Stalled, status: "True", observedGeneration: 2}]}}
  verdict: Failed/final
- name: for good news too
  object: *widget
  with: {status: {observedGeneration: 1, conditions: [{type: Ready, status: "True", observedGeneration: 2}]}}
  verdict: Current
- name: a step that was never needed
  object: *widget
  with: {status: {phase: Completed, conditions: [{type: CleanupDone, status: Unknown}]}}
  verdict: Current/guess
- name: an unfamiliar condition that lacks something
  object: *widget
  with: {status.conditions: [{type: Linked, status: "False", reason: PeerNotFound}]}
  verdict: InProgress/guess
- name: stalled, perhaps on the spec before
  object: *widget
  with: {status.conditions: [{type: Stalled, status: "True"}]}
  verdict: Failed/stuck/guess
- name: stalled on its only spec
  object: *widget
  with: {metadata.generation: 1, status.conditions: [{type: Stalled, status: "True"}]}
  verdict: Failed/final
- name: only Stalled, of the spec before
  object: *widget
  with: {status.conditions: [{type: Stalled, status: "True", observedGeneration: 1}]}
  verdict: InProgress/guess LatestGenerationNotObserved
- name: only Failed, of the spec before
  object: *widget
  with: {status.conditions: [{type: Failed, status: "True", observedGeneration: 1}]}
  verdict: InProgress/guess LatestGenerationNotObserved
- name: only Progressing, of the spec before
  object: *widget
  with: {status.conditions: [{type: Progressing, status: "True", observedGeneration: 1}]}
  verdict: InProgress/guess LatestGenerationNotObserved
- name: no trouble with the spec before
  object: *widget
  with: {status.conditions: [{type: Degraded, status: "False", observedGeneration: 1}]}
  verdict: Current/guess
- name: old trouble beside a good phase
  object: *widget
  with: {status: {phase: Running, conditions: [{type: Degraded, status: "True", observedGeneration: 1}]}}
  verdict: Current/guess
- name: failed, but Progressing
  object: *widget
  with: {status: {observedGeneration: 2, phase: Failed, conditions: [{type: Progressing, status: "True"}]}}
  verdict: Failed/stuck/guess
- name: failed, but Retrying
  object: *widget
  with: {status: {observedGeneration: 2, phase: Failed, conditions: [{type: Retrying, status: "True"}]}}
  verdict: Failed/stuck/guess
- name: NotSynced, with a count
  object: *widget
  with: {status.conditions: [{type: Synced, status: "False", reason: NotSynced, message: "3 of 5 synced, 0 errors"}]}
  verdict: InProgress/guess
- name: OutOfSync, with a count
  object: *widget
  with: {status.conditions: [{type: Synced, status: "False", reason: OutOfSync, message: "3 of 5 synced, 0 errors"}]}
  verdict: InProgress/guess
- name: the phase Deleted
  object: *widget
  with: {status.phase: Deleted}
  verdict: InProgress/guess
- name: the phase Exited
  object: *widget
  with: {status.phase: Exited}
  verdict: InProgress/guess
- name: the phase Unschedulable
  object: *widget
  with: {status.phase: Unschedulable}
  verdict: InProgress/guess
- name: the phase Uninstalling
  object: *widget
  with: {status.phase: Uninstalling}
  verdict: InProgress/guess
- name: a part that is meant to be deleted
  object: *widget
  with: {status.conditions: [{type: OldPodsDeleted, status: "True"}]}
  verdict: Current/guess
