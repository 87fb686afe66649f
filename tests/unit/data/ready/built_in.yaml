# The built-in rules.

- name: Certificate, new
  object: &Certificate {apiVersion: cert-manager.io/v1, kind: Certificate}
  verdict: InProgress
- name: Certificate, issued
  object: *Certificate
  with:
    status.conditions: [{type: Ready, status: "True"}]
  verdict: Current
- name: Certificate, renewing
  object: *Certificate
  with:
    status.conditions:
      - {type: Ready, status: "True"}
      - {type: Issuing, status: "True"}
  verdict: InProgress
- name: Certificate, given up
  object: *Certificate
  with:
    status.conditions:
      - {type: Ready, status: "False", reason: DoesNotExist}
      - {type: Issuing, status: "False", reason: Failed}
  verdict: Failed/stuck
- name: Certificate, stale
  object: *Certificate
  with:
    metadata.generation: 2
    status.conditions: [{type: Ready, status: "True", observedGeneration: 1}]
  verdict: InProgress

- name: ClusterIssuer, broken
  object: {apiVersion: cert-manager.io/v1, kind: ClusterIssuer}
  with:
    status.conditions: [{type: Ready, status: "False", reason: ErrGetKeyPair}]
  verdict: Failed/stuck ErrGetKeyPair

- name: Gateway, without an address
  object: &Gateway {apiVersion: gateway.networking.k8s.io/v1, kind: Gateway}
  with:
    status.conditions:
      - {type: Accepted, status: "True"}
      - {type: Programmed, status: "False", reason: AddressNotAssigned}
  verdict: InProgress
- name: Gateway, programmed
  object: *Gateway
  with:
    status.conditions: [{type: Programmed, status: "True"}]
  verdict: Current
- name: Gateway, refused
  object: *Gateway
  with:
    status.conditions: [{type: Accepted, status: "False", reason: Invalid}]
  verdict: Failed/stuck
- name: Gateway, awaiting a certificate
  object: *Gateway
  with:
    status.listeners: [{conditions: [{type: ResolvedRefs, status: "False", reason: InvalidCertificateRef}]}]
    status.conditions: [{type: Programmed, status: "True"}]
  verdict: InProgress

- route: &HTTPRoute
    apiVersion: gateway.networking.k8s.io/v1
    kind: HTTPRoute
    metadata: {namespace: shop, generation: 2}
    spec: {parentRefs: [{name: a}]}
  accepted: &accepted [{type: Accepted, status: "True", observedGeneration: 2}]
  by_a: &by_a
    parentRef: {group: gateway.networking.k8s.io, kind: Gateway, namespace: shop, name: a}
    conditions: *accepted
- {name: "HTTPRoute, unattached", object: *HTTPRoute, with: {spec: {}}, verdict: Current}
- name: HTTPRoute, accepted
  object: *HTTPRoute
  with: {status.parents: [*by_a]}
  verdict: Current
  by: "built-in: status.parents"
- name: HTTPRoute, with what former parents and controllers left
  object: *HTTPRoute
  with:
    status.parents:
      - {parentRef: {name: old}, conditions: [{type: Accepted, status: "False", reason: NoMatchingParent}]}
      - {parentRef: {name: a}, conditions: [{type: Accepted, status: "False", observedGeneration: 1}]}
      - *by_a
  verdict: Current
- name: HTTPRoute, with one of two parents
  object: *HTTPRoute
  with: {spec.parentRefs: [{name: a}, {name: b}], status.parents: [*by_a]}
  verdict: InProgress
  says: "Gateway b: its controller has not reported"
- name: HTTPRoute, with a namesake of its parent
  object: *HTTPRoute
  with: {spec.parentRefs: [{name: a, namespace: edge}], status.parents: [*by_a]}
  verdict: InProgress
- name: HTTPRoute, with one of two sections
  object: *HTTPRoute
  with:
    spec.parentRefs: [{name: a, sectionName: http}, {name: a, sectionName: https}]
    status.parents: [{parentRef: {name: a, sectionName: http}, conditions: *accepted}]
  verdict: InProgress
- name: HTTPRoute, without a backend
  object: *HTTPRoute
  with:
    spec.parentRefs: [{name: b}, {name: a}]
    status.parents:
      - {parentRef: {name: a}, conditions: [{type: ResolvedRefs, status: "False", reason: BackendNotFound}]}
  verdict: Failed/stuck BackendNotFound

- name: BackendTLSPolicy, unused
  object: {apiVersion: gateway.networking.k8s.io/v1, kind: BackendTLSPolicy}
  verdict: Current

- name: Application, healthy
  object: &Application {apiVersion: argoproj.io/v1alpha1, kind: Application}
  with:
    spec: {}
    status: {sync: {status: Synced}, health: {status: Healthy}}
  verdict: Current
- name: Application, synced by hand
  object: *Application
  with:
    spec: {}
    status.sync.status: OutOfSync
  verdict: Current
- name: Application, syncing
  object: *Application
  with:
    spec.syncPolicy.automated: {}
    status.sync.status: OutOfSync
  verdict: InProgress
- name: Application, degraded
  object: *Application
  with:
    status.health.status: Degraded
  verdict: Failed/stuck

- name: Rollout, awaiting promotion
  object: &Rollout {apiVersion: argoproj.io/v1alpha1, kind: Rollout}
  with:
    spec.strategy.canary.steps: [{pause: {}}]
    status: {phase: Paused, currentStepIndex: 0}
  verdict: Current
- name: Rollout, in a timed pause
  object: *Rollout
  with:
    spec.strategy.canary.steps: [{pause: {duration: 1m}}]
    status: {phase: Paused, currentStepIndex: 0}
  verdict: InProgress
- name: Rollout, aborted
  object: *Rollout
  with:
    status.phase: Degraded
  verdict: Failed/stuck

- name: Workflow, running
  object: {apiVersion: argoproj.io/v1alpha1, kind: Workflow}
  with:
    status.phase: Running
  verdict: InProgress

- name: HelmRelease, retrying
  object: &HelmRelease {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease}
  with:
    spec: {}
    status.conditions: [{type: Ready, status: "False", reason: InstallFailed}]
  verdict: Failed/stuck
- name: HelmRelease, stalled
  object: *HelmRelease
  with:
    status.conditions: [{type: Stalled, status: "True"}]
  verdict: Failed/final
- name: HelmRelease, awaiting another
  object: *HelmRelease
  with:
    spec: {}
    status.conditions: [{type: Ready, status: "False", reason: DependencyNotReady}]
  verdict: InProgress
- name: HelmRelease, suspended
  object: *HelmRelease
  with:
    spec.suspend: true
  verdict: Current

- name: HelmRepository, of type oci
  object: {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository}
  with:
    spec.type: oci
  verdict: Current

- name: Bucket, new
  object: &Bucket {apiVersion: s3.aws.upbound.io/v1beta1, kind: Bucket}
  with:
    spec.forProvider: {}
  verdict: InProgress
- name: Bucket, out of sync
  object: *Bucket
  with:
    status.conditions:
      - {type: Ready, status: "True"}
      - {type: Synced, status: "False", reason: ReconcileError}
  verdict: Failed/stuck
- name: Bucket, ready
  object: *Bucket
  with:
    status.conditions:
      - {type: Ready, status: "True"}
      - {type: Synced, status: "True"}
  verdict: Current

- name: EnvironmentConfig, without a spec
  object: {apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig}
  verdict: Current

- name: Provider, starting
  object: &Provider {apiVersion: pkg.crossplane.io/v1, kind: Provider}
  with:
    status.conditions:
      - {type: Installed, status: "True"}
      - {type: Healthy, status: "False", message: "does not have minimum availability"}
  verdict: InProgress
- name: Provider, healthy
  object: *Provider
  with:
    status.conditions:
      - {type: Installed, status: "True"}
      - {type: Healthy, status: "True"}
  verdict: Current

- name: ExternalSecret, new
  object: &ExternalSecret {apiVersion: external-secrets.io/v1, kind: ExternalSecret}
  verdict: InProgress
- name: ExternalSecret, broken
  object: *ExternalSecret
  with:
    status.conditions: [{type: Ready, status: "False", reason: SecretSyncedError}]
  verdict: Failed/stuck

- name: ClusterExternalSecret, recovered
  object: &ClusterExternalSecret {apiVersion: external-secrets.io/v1, kind: ClusterExternalSecret}
  with:
    status.conditions:
      - {type: NotReady, status: "True"}
      - {type: Ready, status: "True"}
  verdict: Current
- name: ClusterExternalSecret, relapsed
  object: *ClusterExternalSecret
  with:
    status.conditions:
      - {type: Ready, status: "True"}
      - {type: NotReady, status: "True"}
  verdict: Failed/stuck

- name: ScaledObject, idle
  object: &ScaledObject {apiVersion: keda.sh/v1alpha1, kind: ScaledObject}
  with:
    status.conditions:
      - {type: Ready, status: "True"}
      - {type: Active, status: "False"}
  verdict: Current
- name: ScaledObject, falling back
  object: *ScaledObject
  with:
    status.conditions:
      - {type: Ready, status: "True"}
      - {type: Fallback, status: "True"}
  verdict: Failed/stuck/guess

- name: NodePool, unsettled
  object: &NodePool {apiVersion: karpenter.sh/v1, kind: NodePool}
  with:
    status.conditions: [{type: Ready, status: Unknown}]
  verdict: InProgress
- name: NodePool, ready
  object: *NodePool
  with:
    status.conditions: [{type: Ready, status: "True"}]
  verdict: Current

- name: Cluster, coming up
  object: &Cluster {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster}
  with:
    status.phase: Provisioned
    status.conditions: [{type: Ready, status: "False", severity: Info}]
  verdict: InProgress
- name: Cluster, in error
  object: *Cluster
  with:
    status.conditions: [{type: Ready, status: "False", severity: Error}]
  verdict: Failed/stuck
- name: Cluster, provisioned
  object: *Cluster
  with:
    status.phase: Provisioned
    status.conditions: [{type: Ready, status: "True"}]
  verdict: Current

- name: MachineDeployment, rolling
  object: {apiVersion: cluster.x-k8s.io/v1beta1, kind: MachineDeployment}
  with:
    spec.replicas: 2
    status: {replicas: 2, readyReplicas: 2, updatedReplicas: 1}
  verdict: InProgress

- name: Queue, synced
  object: &Queue {apiVersion: sqs.services.k8s.aws/v1alpha1, kind: Queue}
  with:
    status.conditions: [{type: ACK.ResourceSynced, status: "True"}]
  verdict: Current
- name: Queue, terminal
  object: *Queue
  with:
    status.conditions: [{type: ACK.Terminal, status: "True"}]
  verdict: Failed/stuck

- name: Alertmanager, starting
  object: &Alertmanager {apiVersion: monitoring.coreos.com/v1, kind: Alertmanager}
  with:
    status.conditions:
      - {type: Reconciled, status: "True"}
      - {type: Available, status: "Degraded"}
  verdict: InProgress
- name: Alertmanager, available
  object: *Alertmanager
  with:
    status.conditions: [{type: Available, status: "True"}]
  verdict: Current
- name: Alertmanager, misconfigured
  object: *Alertmanager
  with:
    status.conditions: [{type: Reconciled, status: "False"}]
  verdict: Failed/stuck

- name: ServiceMonitor, without a status
  object: {apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor}
  verdict: Current/guess

- name: Kafka, being created
  object: &Kafka {apiVersion: kafka.strimzi.io/v1beta2, kind: Kafka}
  with:
    status.conditions: [{type: NotReady, status: "True", reason: Creating}]
  verdict: InProgress
- name: Kafka, invalid
  object: *Kafka
  with:
    status.conditions: [{type: NotReady, status: "True", reason: InvalidResourceException}]
  verdict: Failed/stuck
- name: Kafka, with a warning
  object: *Kafka
  with:
    status.conditions:
      - {type: Warning, status: "True"}
      - {type: Ready, status: "True"}
  verdict: Current

- name: Cluster, healthy
  object: &Postgres {apiVersion: postgresql.cnpg.io/v1, kind: Cluster}
  with:
    status.phase: Cluster in healthy state
  verdict: Current
- name: Cluster, failing over
  object: *Postgres
  with:
    status.phase: Failing over
  verdict: InProgress
- name: Cluster, unable
  object: *Postgres
  with:
    status.phase: Unable to create required cluster objects
  verdict: Failed/stuck

- name: Elasticsearch, of one node
  object: &Elasticsearch {apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch}
  with:
    status: {phase: Ready, health: yellow, availableNodes: 1}
  verdict: Current
- name: Elasticsearch, short of a node
  object: *Elasticsearch
  with:
    spec.nodeSets: [{count: 1}, {count: 2}]
    status: {phase: Ready, health: green, availableNodes: 2}
  verdict: InProgress

- name: Kibana, starting
  object: &Kibana {apiVersion: kibana.k8s.elastic.co/v1, kind: Kibana}
  with:
    status.health: red
  verdict: InProgress
- name: Kibana, cut off
  object: *Kibana
  with:
    status.elasticsearchAssociationStatus: Failed
  verdict: Failed/stuck

- name: RabbitmqCluster, starting
  object: &RabbitmqCluster {apiVersion: rabbitmq.com/v1beta1, kind: RabbitmqCluster}
  with:
    status.conditions:
      - {type: ClusterAvailable, status: "True"}
      - {type: AllReplicasReady, status: "False"}
  verdict: InProgress
- name: RabbitmqCluster, ready
  object: *RabbitmqCluster
  with:
    status.conditions:
      - {type: ClusterAvailable, status: "True"}
      - {type: AllReplicasReady, status: "True"}
  verdict: Current

- name: OpenTelemetryCollector, starting
  object: &OpenTelemetryCollector {apiVersion: opentelemetry.io/v1beta1, kind: OpenTelemetryCollector}
  with:
    status.scale: {replicas: 2, statusReplicas: 1/2}
  verdict: InProgress
- name: OpenTelemetryCollector, ready
  object: *OpenTelemetryCollector
  with:
    status.scale: {replicas: 2, statusReplicas: 2/2}
  verdict: Current
- name: OpenTelemetryCollector, as a sidecar
  object: *OpenTelemetryCollector
  with:
    spec.mode: sidecar
  verdict: Current

- name: Subscription, installed
  object: &Subscription {apiVersion: operators.coreos.com/v1alpha1, kind: Subscription}
  with:
    status.state: AtLatestKnown
  verdict: Current
- name: Subscription, unresolved
  object: *Subscription
  with:
    status.conditions: [{type: ResolutionFailed, status: "True"}]
  verdict: Failed/stuck/guess

- name: Upstream, accepted
  object: &Upstream {apiVersion: gloo.solo.io/v1, kind: Upstream}
  with:
    status.statuses: {a: {state: 1}}
  verdict: Current
- name: Upstream, rejected by one
  object: *Upstream
  with:
    status.statuses: {a: {state: Accepted}, b: {state: Rejected}}
  verdict: Failed/stuck

- name: CloneSet, at its partition
  object: &CloneSet {apiVersion: apps.kruise.io/v1alpha1, kind: CloneSet}
  with:
    spec.replicas: 3
    status: {observedGeneration: 1, readyReplicas: 3, updatedReplicas: 1, expectedUpdatedReplicas: 1}
  verdict: Current
- name: CloneSet, starting
  object: *CloneSet
  with:
    spec.replicas: 3
    status: {observedGeneration: 1, replicas: 3}
  verdict: InProgress

- name: VirtualMachine, halted
  object: &VirtualMachine {apiVersion: kubevirt.io/v1, kind: VirtualMachine}
  with:
    spec.runStrategy: Halted
    status.conditions: [{type: Ready, status: "False"}]
  verdict: Current
- name: VirtualMachine, starting
  object: *VirtualMachine
  with:
    spec.runStrategy: Always
    status.conditions: [{type: Ready, status: "False"}]
  verdict: InProgress

- name: Kustomization, at work again
  object: {apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization}
  with:
    status.conditions: [{type: Ready, status: "True"}, {type: Reconciling, status: "True"}]
  verdict: InProgress
- name: KafkaNodePool, without conditions
  object: {apiVersion: kafka.strimzi.io/v1beta2, kind: KafkaNodePool}
  with:
    status.conditions: []
  verdict: Current
- name: KafkaConnector, with a failed task
  object: {apiVersion: kafka.strimzi.io/v1beta2, kind: KafkaConnector}
  with:
    status.conditions: [{type: Ready, status: "True"}]
    status.connectorStatus: {connector: {state: RUNNING}, tasks: [{state: FAILED}]}
  verdict: Failed/stuck/guess
- name: NodePool, of an old release
  object: {apiVersion: karpenter.sh/v1beta1, kind: NodePool}
  verdict: Current
- name: Cluster, rolling out
  object: {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster}
  with:
    spec: {}
    status.phase: Provisioned
    status.conditions: [{type: Available, status: "True"}, {type: RollingOut, status: "True"}]
  verdict: InProgress
- name: Cluster, short of an instance
  object: {apiVersion: postgresql.cnpg.io/v1, kind: Cluster}
  with:
    spec.instances: 3
    status: {phase: Cluster in healthy state, readyInstances: 2}
  verdict: InProgress
- name: Function, not to be had
  object: {apiVersion: pkg.crossplane.io/v1, kind: Function}
  with:
    status.conditions: [{type: Installed, status: "False", message: cannot unpack package}]
  verdict: Failed/stuck
- name: CatalogSource, misconfigured
  object: {apiVersion: operators.coreos.com/v1alpha1, kind: CatalogSource}
  with:
    status.reason: SpecInvalidError
  verdict: Failed/stuck

- name: Canary, new
  object: {apiVersion: flagger.app/v1beta1, kind: Canary}
  verdict: InProgress
- name: Canary, initialized
  object: {apiVersion: flagger.app/v1beta1, kind: Canary}
  with:
    status.phase: Initialized
  verdict: Current

- name: Service, without a revision
  object: {apiVersion: serving.knative.dev/v1, kind: Service}
  with:
    status.conditions: [{type: Ready, status: "False", reason: RevisionMissing}]
  verdict: Failed/stuck
- name: TaskRun, succeeded
  object: {apiVersion: tekton.dev/v1, kind: TaskRun}
  with:
    status.conditions: [{type: Succeeded, status: "True"}]
  verdict: Current

- name: VerticalPodAutoscaler, without pods
  object: {apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler}
  with:
    status.conditions: [{type: NoPodsMatched, status: "True"}]
  verdict: Current

- name: postgresql, new
  object: {apiVersion: acid.zalan.do/v1, kind: postgresql}
  verdict: InProgress
- name: postgresql, failed
  object: {apiVersion: acid.zalan.do/v1, kind: postgresql}
  with:
    status.PostgresClusterStatus: CreateFailed
  verdict: Failed/stuck
- name: PostgresCluster, starting
  object: {apiVersion: postgres-operator.crunchydata.com/v1beta1, kind: PostgresCluster}
  with:
    spec.instances: [{replicas: 2}]
    status.instances: [{replicas: 2, updatedReplicas: 2, readyReplicas: 1}]
  verdict: InProgress
- name: PostgresCluster, ready
  object: {apiVersion: postgres-operator.crunchydata.com/v1beta1, kind: PostgresCluster}
  with:
    spec.instances: [{}]
    status.instances: [{replicas: 1, updatedReplicas: 1, readyReplicas: 1}]
  verdict: Current
- name: PerconaXtraDBCluster, ready
  object: {apiVersion: pxc.percona.com/v1, kind: PerconaXtraDBCluster}
  with:
    status.state: ready
  verdict: Current
- name: MongoDBCommunity, pending
  object: {apiVersion: mongodbcommunity.mongodb.com/v1, kind: MongoDBCommunity}
  with:
    status.phase: Pending
  verdict: InProgress

- name: DataVolume, unused
  object: {apiVersion: cdi.kubevirt.io/v1beta1, kind: DataVolume, status: {phase: WaitForFirstConsumer}}
  verdict: Current
- name: Fleet, partly in use
  object: {apiVersion: agones.dev/v1, kind: Fleet, spec: {replicas: 3}}
  with:
    status: {readyReplicas: 1, allocatedReplicas: 2}
  verdict: Current
- name: CiliumLoadBalancerIPPool, with addresses
  object: {apiVersion: cilium.io/v2, kind: CiliumLoadBalancerIPPool}
  with:
    status.conditions: [{type: cilium.io/IPsAvailable, status: Unknown, message: "14"}]
  verdict: Current

- name: Application, with automation turned off
  object: *Application
  with: {spec.syncPolicy.automated: {enabled: false, prune: true}, status.sync.status: OutOfSync}
  verdict: Current
- name: Rollout, after an inconclusive analysis
  object: *Rollout
  with: {spec: {}, status: {phase: Paused, pauseConditions: [{reason: InconclusiveAnalysisRun}]}}
  verdict: InProgress
- name: Rollout, about to promote itself
  object: *Rollout
  with: {spec.strategy.blueGreen: {autoPromotionSeconds: 30}, status.phase: Paused}
  verdict: InProgress
- name: Rollout, told not to
  object: *Rollout
  with: {spec.strategy.blueGreen: {autoPromotionSeconds: 30, autoPromotionEnabled: false}, status.phase: Paused}
  verdict: Current
- name: Kustomization, which does not build
  object: {apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {generation: 3}, spec: {}}
  with:
    status.observedGeneration: 2
    status.conditions: [{type: Ready, status: "False", reason: BuildFailed, observedGeneration: 3}]
  verdict: Failed/stuck BuildFailed
  by: "built-in: status.conditions"
- name: ExternalSecret, ten generations on
  object: *ExternalSecret
  with: &edited
    metadata.generation: 1
    status: {syncedResourceVersion: 11-5f2c, conditions: [{type: Ready, status: "True"}]}
  verdict: InProgress
- name: ExternalSecret, fetched once
  object: *ExternalSecret
  with: {<<: *edited, spec.refreshPolicy: CreatedOnce}
  verdict: Current
- name: ExternalSecret, never refreshed
  object: *ExternalSecret
  with: {<<: *edited, spec.refreshInterval: 0s}
  verdict: Current
- name: Queue, being retried
  object: *Queue
  with: {status.conditions: [{type: ACK.Recoverable, status: "True"}]}
  verdict: Failed/stuck/guess
- name: Kafka, slow to start
  object: *Kafka
  with: {status.conditions: [{type: NotReady, status: "True", reason: TimeoutException}]}
  verdict: Failed/stuck/guess
- name: ClusterIssuer, typed without quotes
  object: {apiVersion: cert-manager.io/v1, kind: ClusterIssuer, status: {conditions: [{type: Ready, status: true}]}}
  verdict: Current
- name: HelmRelease, before its source
  object: {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, spec: {}}
  with: {status.conditions: [{type: Ready, status: "False", reason: SourceNotReady}]}
  verdict: InProgress
- name: HelmChart, before its source
  object: {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmChart, spec: {}}
  with: {status.conditions: [{type: Ready, status: "False", reason: NoSourceArtifact}]}
  verdict: InProgress
- name: Kustomization, before its source
  object: {apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, spec: {}}
  with: {status.conditions: [{type: Ready, status: "False", reason: ArtifactFailed}]}
  verdict: Failed/stuck/guess
- name: Sensor, EventBusNotReady
  object: {apiVersion: argoproj.io/v1alpha1, kind: Sensor}
  with: {status.conditions: [{type: Deployed, status: "False", reason: EventBusNotReady}]}
  verdict: InProgress
- name: Sensor, EventBusNotFound
  object: {apiVersion: argoproj.io/v1alpha1, kind: Sensor}
  with: {status.conditions: [{type: Deployed, status: "False", reason: EventBusNotFound}]}
  verdict: Failed/stuck/guess
