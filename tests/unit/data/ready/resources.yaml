- claim: &claim
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, uid: c}, spec: {storageClassName: local}}
  lazy: &lazy {kind: StorageClass, metadata: {name: local}, volumeBindingMode: WaitForFirstConsumer}
  user: &user {kind: Pod, spec: {volumes: [{persistentVolumeClaim: {claimName: data}}]}}
  event: &event {kind: Event, type: Normal, reason: WaitForFirstConsumer, involvedObject: {uid: c}, message: why}
- {name: bound, object: *claim, with: {status.phase: Bound}, verdict: Current Bound}
- {name: lost, object: *claim, with: {status.phase: Lost}, verdict: InProgress/slow ClaimLost}
- {name: pending, object: *claim, related: [{<<: *lazy, volumeBindingMode: Immediate}], verdict: InProgress NotBound}
- {name: unused, object: *claim, related: [*lazy], hook: true, verdict: Current WaitForFirstConsumer}
- {name: unused by its Event, object: *claim, related: [*event], hook: true, verdict: Current WaitForFirstConsumer}
- {name: used, object: *claim, related: [*lazy, *user], verdict: InProgress NotBound}
- {name: once used, object: *claim, related: [*lazy, {<<: *user, status: {phase: Failed}}], verdict: Current}
- name: given a node
  object: *claim
  with: {metadata.annotations: {volume.kubernetes.io/selected-node: a}}
  related: [*event]
  verdict: InProgress
- {name: names its volume, object: *claim, with: {spec.volumeName: v}, related: [*lazy], verdict: InProgress}
- {name: legacy claim, object: *claim, related: [*lazy], legacy: true, verdict: InProgress}
- {name: no volume, object: *claim, related: [{<<: *event, reason: FailedBinding}], verdict: InProgress/slow, says: why}
- name: no provisioner
  object: *claim
  related: [{<<: *event, type: Warning, reason: ProvisioningFailed}]
  verdict: InProgress/slow ProvisioningFailed

- service: &service {apiVersion: v1, kind: Service}
  balancer: &balancer {apiVersion: v1, kind: Service, spec: {type: LoadBalancer, clusterIP: 10.0.0.1}}
- {name: service as written, object: *service, verdict: Current}
- {name: legacy wants a cluster IP, object: *service, legacy: true, verdict: InProgress NoClusterIP}
- {name: cluster IP, object: *service, with: {spec.clusterIP: 10.0.0.1}, verdict: Current ClusterIP}
- {name: headless, object: *service, with: {spec.clusterIP: None}, verdict: Current Headless}
- {name: external name, object: *service, with: {spec.type: ExternalName}, legacy: true, verdict: Current ExternalName}
- {name: no address, object: *balancer, with: {status.loadBalancer.ingress: [{}]}, verdict: InProgress NoAddress}
- name: host name
  object: *balancer
  with: {status.loadBalancer.ingress: [{hostname: lb}]}
  verdict: Current
  says: lb
- {name: external IP, object: *balancer, with: {spec.externalIPs: [192.0.2.1]}, verdict: Current}

- crd: &crd {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}
  conflict: &conflict {status.conditions: [{type: NamesAccepted, status: "False", reason: KindConflict}]}
- {name: established, object: *crd, with: {status.conditions: [{type: Established, status: "True"}]}, verdict: Current}
- name: installing
  object: *crd
  with: {status.conditions: [{type: Established, status: "False", reason: Installing}]}
  verdict: InProgress
- name: refused
  object: *crd
  with: {status.conditions: [{type: Established, status: "False"}]}
  verdict: Failed/final
- {name: conflict, object: *crd, with: *conflict, verdict: Failed/final KindConflict}
- {name: legacy conflict, object: *crd, with: *conflict, legacy: true, verdict: Current}

- budget: &budget {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {generation: 1}}
  api: &api {apiVersion: apiregistration.k8s.io/v1, kind: APIService}
- {name: new budget, object: *budget, verdict: InProgress}
- {name: unmet budget, object: *budget, with: {status: {observedGeneration: 1, desiredHealthy: 2}}, verdict: Current}
- {name: new API, object: *api, verdict: InProgress}
- {name: legacy API, object: *api, legacy: true, verdict: Current}
- {name: available API, object: *api, with: {status.conditions: [{type: Available, status: "True"}]}, verdict: Current}
- name: API without endpoints
  object: *api
  with: {status.conditions: [{type: Available, status: "False", reason: MissingEndpoints}]}
  verdict: InProgress/slow MissingEndpoints
- {name: namespace, object: {apiVersion: v1, kind: Namespace, status: {phase: Active}}, verdict: Current}
- name: ending namespace
  object: {apiVersion: v1, kind: Namespace, status: {phase: Terminating}}
  verdict: Terminating
- name: node
  object: {apiVersion: v1, kind: Node, status: {conditions: [{type: Ready, status: Unknown}]}}
  verdict: InProgress/slow
- name: an autoscaler without metrics blocks nothing
  object: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler}
  with: {status.conditions: [{type: ScalingActive, status: "False", reason: FailedGetResourceMetric}]}
  verdict: Current
- {name: another group's Job, object: {apiVersion: example.com/v1, kind: Job}, verdict: Current/guess Exists}

- bucket: &bucket
    {apiVersion: storage.cnrm.cloud.google.com/v1beta1, kind: StorageBucket, metadata: {generation: 2},
     status: {observedGeneration: 2, conditions: [{type: Ready, status: "True"}]}}
  connector: &connector {apiVersion: core.cnrm.cloud.google.com/v1beta1, kind: ConfigConnector}
- {name: connector resource, object: *bucket, verdict: Current}
- {name: never observed, object: *bucket, with: {status.observedGeneration: null}, verdict: Unknown}
- {name: observed earlier, object: *bucket, with: {status.observedGeneration: 1}, verdict: InProgress}
- {name: no condition, object: *bucket, with: {status.conditions: null}, verdict: InProgress}
- name: update failed
  object: *bucket
  with: {status.conditions: [{type: Ready, status: "False", reason: UpdateFailed}]}
  verdict: Failed/stuck UpdateFailed
- name: dependency not found
  object: *bucket
  with: {status.conditions: [{type: Ready, status: "False", reason: DependencyNotFound}]}
  verdict: InProgress DependencyNotFound
- {name: healthy connector, object: *connector, with: {status.healthy: true}, verdict: Current}
- {name: unhealthy connector, object: *connector, with: {status.errors: [no key]}, verdict: InProgress, says: no key}
