# Pods, and the causes that every workload shares.
- pod: &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: p, uid: pod-1, creationTimestamp: "1970-01-01T00:01:40Z"}
    spec: {restartPolicy: Never}
    status: {phase: Pending}
  event: &event
    kind: Event
    metadata: {name: p.1}
    type: Warning
    involvedObject: {kind: Pod, name: p, uid: pod-1}
    lastTimestamp: "1970-01-01T00:02:00Z"
  no_secret: &no_secret
    <<: *event
    reason: FailedMount
    message: 'MountVolume.SetUp failed for volume "tls" : secret "tls" not found'
  probe: &probe
    <<: *event
    reason: Unhealthy
    message: "Readiness probe failed:\n  connection refused\n"
    involvedObject: {uid: pod-1, fieldPath: "spec.containers{c}"}
  creating: &creating [{name: c, state: {waiting: {reason: ContainerCreating}}}]
  unready: &unready
    status.phase: Running
    status.containerStatuses: [{name: c, state: {running: {startedAt: "1970-01-01T00:01:50Z"}}}]
  ready: &ready {status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}
  crashing: &crashing
    - name: c
      restartCount: 3
      state: {waiting: {reason: CrashLoopBackOff, message: back-off 40s restarting failed container}}
      lastState: {terminated: {exitCode: 2, reason: Error}}
  unschedulable: &unschedulable
    status.conditions:
      - {type: PodScheduled, status: "False", reason: Unschedulable, message: "no node fits. preemption: no use"}

- {name: no object, verdict: NotFound}
- {name: new pod, object: *pod, with: {status.containerStatuses: *creating}, verdict: InProgress PodPending}
- {name: ready pod, object: *pod, with: *ready, verdict: Current Ready}
- {name: a hook must finish, object: *pod, with: *ready, hook: true, verdict: InProgress PodRunning}
- name: a hook that cannot finish says so
  object: *pod
  with: {status.phase: Running, spec.restartPolicy: Always}
  hook: true
  verdict: InProgress/slow
  says: restartPolicy
- {name: finished pod, object: *pod, with: {status.phase: Succeeded}, verdict: Current}
- {name: legacy wants Ready, object: *pod, with: {status.phase: Succeeded}, legacy: true, verdict: InProgress/slow}
- {name: hooks ignore legacy, object: *pod, with: {status.phase: Succeeded}, legacy: true, hook: true, verdict: Current}
- name: failed pod
  object: *pod
  with: {status: {phase: Failed, containerStatuses: [{name: c, state: {terminated: {exitCode: 3}}}]}}
  verdict: Failed/final PodFailed p/c exit 3 now
  says: container c failed with exit code 3
- name: out of memory
  object: *pod
  with:
    status: {phase: Failed, containerStatuses: [{name: c, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]}
  verdict: Failed/final PodFailed p/c exit 137
  says: out of memory
- name: no such command
  object: *pod
  with:
    status.phase: Failed
    status.containerStatuses: [{name: c, state: {terminated: {exitCode: 128, reason: StartError, message: no sh}}}]
  verdict: Failed/final
  says: "exit code 128: no sh"
- name: evicted
  object: *pod
  with: {status: {phase: Failed, reason: Evicted, message: low on disk}}
  verdict: Failed/final
  says: "Evicted: low on disk"
- name: being deleted
  object: *pod
  with: {metadata.deletionTimestamp: "1970-01-01T00:03:00Z", metadata.finalizers: [a/b, c/d]}
  hook: true
  verdict: Terminating
  says: held by the finalizer a/b and c/d

- name: just unschedulable
  object: *pod
  with: *unschedulable
  now: 110
  verdict: InProgress/slow Unschedulable until 115
- {name: long unschedulable, object: *pod, with: *unschedulable, now: 115, verdict: Failed/slow, says: no node fits.}
- {name: unschedulable hook, object: *pod, with: *unschedulable, now: 999, hook: true, verdict: InProgress/slow}

- name: crash loop
  object: *pod
  with: {status: {phase: Running, containerStatuses: *crashing}}
  verdict: Failed/crash-loop CrashLoopBackOff p/c exit 2 earlier
  says: &crashes "not ready: container c keeps crashing with exit code 2"
- name: a crash loop reads the same just after a crash
  object: *pod
  with: {status: {phase: Running, containerStatuses: [{name: c, restartCount: 3, state: {terminated: {exitCode: 2}}}]}}
  verdict: Failed/crash-loop CrashLoopBackOff p/c exit 2 now
  says: *crashes
- name: the next run may work
  object: *pod
  with:
    status.phase: Running
    status.containerStatuses: [{name: c, restartCount: 3, state: {running: {}}, lastState: {terminated: {exitCode: 2}}}]
  verdict: InProgress/slow CrashLoopBackOff
  says: *crashes
- name: one crash is no loop
  object: *pod
  with: {status: {phase: Running, containerStatuses: [{name: c, state: {terminated: {exitCode: 2}}}]}}
  verdict: InProgress/slow ContainerFailed
- name: crashing init container
  object: *pod
  with: {status.initContainerStatuses: *crashing, status.containerStatuses: *creating}
  verdict: InProgress/crash-loop
  says: init container c keeps crashing

- name: failed pull
  object: *pod
  with:
    status.containerStatuses:
      - {name: c, image: "a:1", state: {waiting: {reason: ErrImagePull, message: "rpc error: code = 2 desc = no tag"}}}
  verdict: &pull InProgress/stuck ImagePullBackOff
  says: &cannot_pull "container c cannot pull image a:1 (ErrImagePull): no tag"
- name: backing off is the same problem
  object: *pod
  with:
    status.containerStatuses:
      - name: c
        image: "a:1"
        state: {waiting: {reason: ImagePullBackOff, message: 'Back-off pulling image "a:1": ErrImagePull: no tag'}}
  verdict: *pull
  says: *cannot_pull
- name: an older kubelet leaves the detail to an Event
  object: *pod
  with:
    status.containerStatuses:
      - {name: c, image: "a:1", state: {waiting: {reason: ImagePullBackOff, message: Back-off pulling image "a:1"}}}
  related: [{<<: *event, reason: Failed, message: 'Failed to pull image "a:1": no tag'}]
  verdict: *pull
  says: *cannot_pull
- name: invalid image
  object: *pod
  with: {status.containerStatuses: [{name: c, state: {waiting: {reason: InvalidImageName}}}]}
  verdict: Failed/final InvalidImageName
- name: image never pulled
  object: *pod
  with: {status.containerStatuses: [{name: c, state: {waiting: {reason: ErrImageNeverPull}}}]}
  verdict: Failed/final ErrImageNeverPull

- name: a hook's environment lacks a ConfigMap
  object: *pod
  with: &no_config
    status.containerStatuses:
      - {name: c, state: {waiting: {reason: CreateContainerConfigError, message: configmap "env" not found}}}
  hook: true
  verdict: InProgress/stuck CreateContainerConfigError
  says: configmap "env" not found
- {name: a later hook may bring the ConfigMap, object: *pod, with: *no_config, verdict: InProgress/slow}
- {name: missing volume, object: *pod, hook: true, related: [*no_secret], verdict: InProgress/stuck FailedMount}
- name: a slow disk is not stuck
  object: *pod
  hook: true
  related: [{<<: *no_secret, message: timed out waiting for the condition}]
  verdict: InProgress/slow FailedMount
- name: the Event of an earlier pod of that name
  object: *pod
  related: [{<<: *no_secret, with: {involvedObject.uid: pod-0}}]
  verdict: InProgress PodPending
- name: a pull shows that the mount worked
  object: *pod
  related: [*no_secret, {<<: *event, type: Normal, reason: Pulling}]
  verdict: InProgress PodPending
- {name: so does a running container, object: *pod, with: *unready, related: [*no_secret], verdict: InProgress}
- name: the latest setback speaks, in either API
  object: *pod
  related:
    - *no_secret
    - kind: Event
      type: Warning
      reason: FailedCreatePodSandBox
      regarding: {uid: pod-1}
      note: no addresses left
      series: {lastObservedTime: "1970-01-01T00:02:30.000000Z"}
  hook: true
  verdict: InProgress/slow FailedCreatePodSandBox
  says: no addresses left

- name: failing probe
  object: *pod
  with: *unready
  related: [*probe]
  verdict: InProgress/slow Unhealthy p/c
  says: "Readiness probe failed: connection refused"
- name: a probe of an earlier run
  object: *pod
  with: *unready
  related: [{<<: *probe, lastTimestamp: "1970-01-01T00:01:45Z"}]
  verdict: InProgress PodNotReady
- name: a probe of another container
  object: *pod
  with: *unready
  related: [{<<: *probe, with: {involvedObject.fieldPath: "spec.containers{cc}"}}]
  verdict: InProgress PodNotReady

# Sidecars.
- migration: &migration {name: migrate, state: {terminated: {exitCode: 1, finishedAt: "2024-01-01T00:00:05Z"}}}
  stopped: &stopped {name: proxy, state: {terminated: {exitCode: 143, finishedAt: "2024-01-01T00:00:05Z"}}}
  done: &done {name: migrate, state: {terminated: {exitCode: 0, finishedAt: "2024-01-01T00:00:04Z"}}}
  proxy: &proxy {name: proxy, ready: true, state: {running: {}}}
- name: a native sidecar that was stopped is not to blame
  object: *pod
  with: {status: {phase: Failed, initContainerStatuses: [*stopped], containerStatuses: [*migration]}}
  verdict: Failed/final PodFailed p/migrate exit 1
- name: nor when an init container failed
  object: *pod
  with: {status: {phase: Failed, initContainerStatuses: [*stopped, *migration]}}
  verdict: Failed/final PodFailed p/migrate exit 1
- name: nor after a success
  object: *pod
  hook: true
  with: {status: {phase: Running, initContainerStatuses: [{<<: *stopped, restartCount: 1}], containerStatuses: [*done]}}
  verdict: InProgress PodRunning
- name: the first container to fail is
  object: *pod
  with:
    status.phase: Failed
    status.containerStatuses:
      - *migration
      - {name: tunnel, state: {terminated: {exitCode: 2, finishedAt: "2024-01-01T00:00:01Z"}}}
  verdict: Failed/final PodFailed p/tunnel exit 2
- name: a plain sidecar outlives the work
  object: *pod
  hook: true
  with: {status: {phase: Running, containerStatuses: [*done, *proxy]}}
  verdict: InProgress/slow ContainerStillRunning
  says: "migrate has ended, but container proxy still runs; if it is a sidecar, make it an init container with restartP"
- name: or its failure
  object: *pod
  hook: true
  with: {status: {phase: Running, containerStatuses: [*migration, *proxy]}}
  verdict: InProgress/slow ContainerFailed p/migrate exit 1
  says: but container proxy still runs
- name: a container that will be restarted has not ended
  object: *pod
  with: {spec.restartPolicy: Always, status: {phase: Running, containerStatuses: [*done, *proxy]}}
  verdict: InProgress PodNotReady
