# The life of an object under each built-in rule. `working`, `ready` and `failed` are its status at generation 1, or
# null if the operator has no such state. It is fresh with no status, and edited when it is ready at generation 2.
# `verdicts` has those that differ from InProgress, InProgress, Current, Failed/stuck and InProgress. An edit goes
# unnoticed where the operator records no generation.
- anchors:
    - &ready {conditions: [{type: Ready, status: "True"}]}
    - &ready_1 {conditions: [{type: Ready, status: "True", observedGeneration: 1}]}
    - &unsettled {conditions: [{type: Ready, status: Unknown}]}
    - &refused {conditions: [{type: Ready, status: "False", reason: Refused}]}
    - &unnoticed {edited: Current}

- object: {apiVersion: sqs.services.k8s.aws/v1alpha1, kind: Queue}
  working: {conditions: [{type: ACK.ResourceSynced, status: "False"}]}
  ready: {conditions: [{type: ACK.ResourceSynced, status: "True"}]}
  failed: {conditions: [{type: ACK.Terminal, status: "True"}]}
  verdicts: *unnoticed
- object: {apiVersion: agones.dev/v1, kind: Fleet, spec: {replicas: 3}}
  working: {readyReplicas: 1}
  ready: {readyReplicas: 1, allocatedReplicas: 1, reservedReplicas: 1}
  failed: null
  verdicts: *unnoticed

- object: {apiVersion: argoproj.io/v1alpha1, kind: Application, spec: {syncPolicy: {automated: {}}}}
  working: {sync: {status: OutOfSync}, health: {status: Missing}, operationState: {phase: Running}}
  ready: {sync: {status: Synced}, health: {status: Healthy}}
  failed: {sync: {status: Unknown}, conditions: [{type: ComparisonError}]}
  verdicts: *unnoticed
- object: {apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet}
  working: {conditions: [{type: ResourcesUpToDate, status: "True"}, {type: RolloutProgressing, status: "True"}]}
  ready: {conditions: [{type: ResourcesUpToDate, status: "True"}]}
  failed: {conditions: [{type: ErrorOccurred, status: "True"}]}
  verdicts: *unnoticed
- object: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: {}}
  working: {observedGeneration: "1", phase: Progressing}
  ready: {observedGeneration: "1", phase: Healthy}
  failed: {observedGeneration: "1", phase: Degraded}
- object: {apiVersion: argoproj.io/v1alpha1, kind: Workflow}
  working: {phase: Running}
  ready: {phase: Succeeded}
  failed: {phase: Error}
  verdicts: *unnoticed
- object: {apiVersion: argoproj.io/v1alpha1, kind: CronWorkflow}
  working: null
  ready: {failed: 2, phase: Active}
  failed: {conditions: [{type: SubmissionError, status: "True"}]}
  verdicts: {fresh: Current, edited: Current}
- object: {apiVersion: argoproj.io/v1alpha1, kind: Sensor}
  working: {conditions: [{type: TriggersProvided, status: "True"}, {type: Deployed, status: Unknown}]}
  ready: {conditions: [{type: TriggersProvided, status: "True"}, {type: Deployed, status: "True"}]}
  failed: {conditions: [{type: TriggersProvided, status: "False"}]}
  verdicts: *unnoticed

- object: {apiVersion: cert-manager.io/v1, kind: Certificate}
  working: {conditions: [{type: Ready, status: "False"}, {type: Issuing, status: "True"}]}
  ready: *ready_1
  failed: {conditions: [{type: Ready, status: "False"}, {type: Issuing, status: "False", reason: Failed}]}
- object: {apiVersion: cert-manager.io/v1, kind: CertificateRequest}
  working: {conditions: [{type: Ready, status: "False", reason: Pending}]}
  ready: *ready
  failed: {conditions: [{type: Denied, status: "True"}]}
  verdicts: *unnoticed
- {object: {apiVersion: cert-manager.io/v1, kind: Issuer}, working: null, ready: *ready_1, failed: *refused}
- object: {apiVersion: acme.cert-manager.io/v1, kind: Order}
  working: {state: ready}
  ready: {state: valid}
  failed: {state: errored}
  verdicts: *unnoticed
- object: {apiVersion: trust.cert-manager.io/v1alpha1, kind: Bundle}
  working: null
  ready: {conditions: [{type: Synced, status: "True", observedGeneration: 1}]}
  failed: {conditions: [{type: Synced, status: "False", reason: SourceNotFound, observedGeneration: 1}]}

- object: {apiVersion: cilium.io/v2, kind: CiliumLoadBalancerIPPool}
  working: null
  ready: {conditions: [{type: cilium.io/IPsAvailable, status: Unknown, message: "14"}]}
  failed: {conditions: [{type: cilium.io/PoolConflict, status: "True"}]}
  verdicts: {fresh: Current, edited: Current}

- object: {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, spec: {instances: 2}}
  working: {phase: Waiting for the instances to become active, readyInstances: 1}
  ready: {phase: Cluster in healthy state, readyInstances: 2}
  failed: {phase: Cluster is unrecoverable and needs manual intervention}
  verdicts: *unnoticed
- object: {apiVersion: postgresql.cnpg.io/v1, kind: Backup}
  working: {phase: running}
  ready: {phase: completed}
  failed: {phase: walArchivingFailing}
  verdicts: *unnoticed
- object: {apiVersion: postgresql.cnpg.io/v1, kind: Database}
  working: null
  ready: {observedGeneration: 1, applied: true}
  failed: {applied: false}
  verdicts: {failed: Failed/stuck/guess}

- object: {apiVersion: cluster.x-k8s.io/v1beta1, kind: Machine, spec: {}}
  working: {observedGeneration: 1, phase: Provisioned}
  ready: {observedGeneration: 1, phase: Running}
  failed: {observedGeneration: 1, phase: Failed}
- object: {apiVersion: cluster.x-k8s.io/v1beta1, kind: MachineDeployment, spec: {replicas: 2}}
  working: {observedGeneration: 1, phase: ScalingUp, replicas: 2, readyReplicas: 1}
  ready: {observedGeneration: 1, phase: Running, replicas: 2, readyReplicas: 2, updatedReplicas: 2}
  failed: {observedGeneration: 1, phase: Failed}
- object: {apiVersion: cluster.x-k8s.io/v1beta1, kind: MachineHealthCheck}
  working: {observedGeneration: 1, expectedMachines: 2, currentHealthy: 1}
  ready: {observedGeneration: 1, expectedMachines: 2, currentHealthy: 2}
  failed: null
- object: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane}
  working: {observedGeneration: 1, ready: true, replicas: 4, updatedReplicas: 1}
  ready: {observedGeneration: 1, ready: true, replicas: 3, updatedReplicas: 3}
  failed: {observedGeneration: 1, failureReason: InvalidConfiguration}
- object: {apiVersion: addons.cluster.x-k8s.io/v1beta1, kind: ClusterResourceSet}
  working: null
  ready: {observedGeneration: 1, conditions: [{type: ResourcesApplied, status: "True"}]}
  failed: {observedGeneration: 1, conditions: [{type: ResourcesApplied, status: "False"}]}
  verdicts: {fresh: Current}

- &managed
  object: {apiVersion: sqs.aws.crossplane.io/v1beta1, kind: Queue, spec: {forProvider: {}}}
  working:
    conditions:
      - {type: Synced, status: "False", reason: ReconcileError, message: "cannot resolve references: not ready yet"}
  ready: {conditions: [{type: Ready, status: "True", observedGeneration: 1}, {type: Synced, status: "True"}]}
  failed: {conditions: [{type: Synced, status: "False", reason: ReconcileError, message: "create failed: denied"}]}
- {<<: *managed, object: {apiVersion: sqs.aws.upbound.io/v1beta1, kind: Queue, spec: {forProvider: {}}}}
- object: {apiVersion: apiextensions.crossplane.io/v1, kind: CompositeResourceDefinition, spec: {claimNames: {}}}
  working: {conditions: [{type: Established, status: "True"}]}
  ready: {conditions: [{type: Established, status: "True"}, {type: Offered, status: "True"}]}
  failed: null
  verdicts: *unnoticed
- object: {apiVersion: pkg.crossplane.io/v1, kind: Provider}
  working: {conditions: [{type: Healthy, status: "False", message: 'Package runtime health is "Unknown"'}]}
  ready: {conditions: [{type: Installed, status: "True"}, {type: Healthy, status: "True", observedGeneration: 1}]}
  failed: {conditions: [{type: Healthy, status: "False", reason: UnhealthyPackageRevision}]}
  verdicts: {failed: Failed/stuck/guess}
- object: {apiVersion: pkg.crossplane.io/v1, kind: ProviderRevision}
  working: {conditions: [{type: RevisionHealthy, status: "True"}, {type: RuntimeHealthy, status: Unknown}]}
  ready: {conditions: [{type: RevisionHealthy, status: "True", observedGeneration: 1}]}
  failed: {conditions: [{type: RevisionHealthy, status: "False"}]}
  verdicts: {failed: Failed/stuck/guess}

- object: {apiVersion: acid.zalan.do/v1, kind: postgresql}
  working: {PostgresClusterStatus: Creating}
  ready: {PostgresClusterStatus: Running}
  failed: {PostgresClusterStatus: SyncFailed}
  verdicts: *unnoticed
- object: {apiVersion: postgres-operator.crunchydata.com/v1beta1, kind: PostgresCluster, spec: {instances: [{}]}}
  working: {observedGeneration: 1, instances: [{replicas: 1, readyReplicas: 1}]}
  ready: {observedGeneration: 1, instances: [{replicas: 1, readyReplicas: 1, updatedReplicas: 1}]}
  failed: null
- object: {apiVersion: pxc.percona.com/v1, kind: PerconaXtraDBCluster}
  working: {observedGeneration: 1, state: initializing}
  ready: {observedGeneration: 1, state: ready}
  failed: {observedGeneration: 1, state: error}
  verdicts: {failed: Failed/stuck/guess}
- object: {apiVersion: mongodbcommunity.mongodb.com/v1, kind: MongoDBCommunity}
  working: {phase: Pending}
  ready: {phase: Running}
  failed: {phase: Failed}
  verdicts: *unnoticed
- object: {apiVersion: minio.min.io/v2, kind: Tenant}
  working: {currentState: Provisioning initial users}
  ready: {currentState: Initialized}
  failed: {currentState: Pool Decommissioning Not Allowed}
  verdicts: *unnoticed

- object: {apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch}
  working: {observedGeneration: 1, phase: ApplyingChanges, health: red}
  ready: {observedGeneration: 1, phase: Ready, health: green, availableNodes: 3}
  failed: {observedGeneration: 1, phase: Invalid}
- object: {apiVersion: kibana.k8s.elastic.co/v1, kind: Kibana}
  working: {observedGeneration: 1, health: red, associationStatus: Pending}
  ready: {observedGeneration: 1, health: green}
  failed: {observedGeneration: 1, health: red, associationStatus: Failed}

- object: {apiVersion: external-secrets.io/v1, kind: SecretStore}
  working: null
  ready: *ready
  failed: *refused
  verdicts: *unnoticed
- object: {apiVersion: external-secrets.io/v1, kind: ExternalSecret, spec: {refreshInterval: 1h0m0s}}
  working: null
  ready: {<<: *ready, syncedResourceVersion: 1-5f2c}
  failed: *refused
- object: {apiVersion: external-secrets.io/v1, kind: ClusterExternalSecret}
  working: null
  ready: *ready
  failed: {conditions: [{type: PartiallyReady, status: "True"}]}
  verdicts: *unnoticed
- object: {apiVersion: onepassword.com/v1, kind: OnePasswordItem}
  working: *unsettled
  ready: *ready
  failed: {conditions: [{type: Ready, status: "False", message: no such item}]}
  verdicts: *unnoticed

- object: {apiVersion: flagger.app/v1beta1, kind: Canary}
  working: {phase: WaitingPromotion}
  ready: {phase: Succeeded}
  failed: {phase: Failed}
  verdicts: *unnoticed
- &flux
  object: {apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, spec: {}}
  working: {observedGeneration: -1, conditions: [{type: Ready, status: Unknown, observedGeneration: 1}]}
  ready: {<<: *ready_1, observedGeneration: 1}
  failed:
    observedGeneration: -1
    conditions: [{type: Ready, status: "False", reason: BuildFailed, observedGeneration: 1}]
- {<<: *flux, object: {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, spec: {}}}

- object: {apiVersion: gateway.networking.k8s.io/v1, kind: GatewayClass}
  working: {conditions: [{type: Accepted, status: Unknown, reason: Pending}]}
  ready: {conditions: [{type: Accepted, status: "True", observedGeneration: 1}]}
  failed: {conditions: [{type: Accepted, status: "False", reason: InvalidParameters}]}
- object: {apiVersion: gateway.networking.k8s.io/v1, kind: Gateway}
  working: {conditions: [{type: Programmed, status: "False", reason: Pending}]}
  ready: {conditions: [{type: Programmed, status: "True", observedGeneration: 1}]}
  failed: {conditions: [{type: Programmed, status: "False", reason: AddressNotUsable}]}
- object: {apiVersion: gateway.networking.k8s.io/v1, kind: BackendTLSPolicy}
  working: {ancestors: [{conditions: [{type: Accepted, status: Unknown}]}]}
  ready: {ancestors: [{conditions: [{type: Accepted, status: "True", observedGeneration: 1}]}]}
  failed: {ancestors: [{conditions: [{type: Accepted, status: "False", reason: Conflicted}]}]}
  verdicts: {fresh: Current}
- object: {apiVersion: gateway.networking.k8s.io/v1, kind: TCPRoute, spec: {parentRefs: [{name: a}]}}
  working: {parents: [{parentRef: {name: a}, conditions: [{type: Accepted, status: "False", reason: Pending}]}]}
  ready: {parents: [{parentRef: {name: a}, conditions: [{type: Accepted, status: "True", observedGeneration: 1}]}]}
  failed: {parents: [{parentRef: {name: a}, conditions: [{type: Accepted, status: "False", reason: Refused}]}]}

- object: {apiVersion: promoter.argoproj.io/v1alpha1, kind: PromotionStrategy}
  working: *unsettled
  ready: *ready_1
  failed: {conditions: [{type: Ready, status: "False", reason: ReconciliationError}]}
- object: {apiVersion: networking.gke.io/v1, kind: ManagedCertificate}
  working: {certificateStatus: Provisioning, domainStatus: [{status: FailedNotVisible}]}
  ready: {certificateStatus: Active}
  failed: {certificateStatus: ProvisioningFailedPermanently}
  verdicts: {fresh: Current, working: Current, edited: Current}
- object: {apiVersion: storage.cnrm.cloud.google.com/v1beta1, kind: StorageBucket}
  working: {observedGeneration: 1, conditions: [{type: Ready, status: "False", reason: Updating}]}
  ready: {<<: *ready, observedGeneration: 1}
  failed: {observedGeneration: 1, conditions: [{type: Ready, status: "False", reason: ManagementConflict}]}
  verdicts: {fresh: Unknown}
- object: {apiVersion: customize.core.cnrm.cloud.google.com/v1beta1, kind: ControllerResource}
  working: {healthy: false}
  ready: {healthy: true}
  failed: null
  verdicts: *unnoticed

- &gloo
  object: {apiVersion: gateway.solo.io/v1, kind: VirtualService}
  working: {statuses: {a: {state: Pending}}}
  ready: {statuses: {a: {state: Accepted}}}
  failed: {state: 2}
  verdicts: {fresh: Current, edited: Current}
- {<<: *gloo, object: {apiVersion: gloo.solo.io/v1, kind: Upstream}}
- {object: {apiVersion: karpenter.sh/v1, kind: NodePool}, working: *unsettled, ready: *ready_1, failed: *refused}
- object: {apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass}
  working: *unsettled
  ready: *ready_1
  failed: *refused
- object: {apiVersion: keda.sh/v1alpha1, kind: ScaledJob}
  working: *unsettled
  ready: *ready
  failed: {conditions: [{type: Ready, status: Unknown, reason: PartialTriggerError}]}
  verdicts: {failed: Failed/stuck/guess, edited: Current}
- object: {apiVersion: serving.knative.dev/v1, kind: Service}
  working: *unsettled
  ready: {<<: *ready, observedGeneration: 1}
  failed: *refused
- object: {apiVersion: tekton.dev/v1, kind: PipelineRun}
  working: {conditions: [{type: Succeeded, status: Unknown}]}
  ready: {conditions: [{type: Succeeded, status: "True"}]}
  failed: {conditions: [{type: Succeeded, status: "False"}]}
  verdicts: *unnoticed

- object: {apiVersion: kubevirt.io/v1, kind: VirtualMachine, spec: {runStrategy: Always}}
  working: {printableStatus: Starting}
  ready: {printableStatus: Running, ready: true}
  failed: {printableStatus: DataVolumeError}
  verdicts: *unnoticed
- object: {apiVersion: cdi.kubevirt.io/v1beta1, kind: DataVolume}
  working: {phase: ImportInProgress}
  ready: {phase: Succeeded}
  failed: {phase: Failed}
  verdicts: *unnoticed

- object: {apiVersion: operators.coreos.com/v1alpha1, kind: Subscription}
  working: {state: UpgradePending}
  ready: {state: AtLatestKnown}
  failed: {conditions: [{type: BundleUnpackFailed, status: "True"}]}
  verdicts: *unnoticed
- object: {apiVersion: operators.coreos.com/v1alpha1, kind: InstallPlan}
  working: {phase: Installing}
  ready: {phase: Complete}
  failed: {phase: Failed}
  verdicts: *unnoticed
- object: {apiVersion: operators.coreos.com/v1alpha1, kind: CatalogSource}
  working: {connectionState: {lastObservedState: TRANSIENT_FAILURE}}
  ready: {connectionState: {lastObservedState: READY}}
  failed: {reason: ConfigMapError}
  verdicts: *unnoticed

- object: {apiVersion: apps.kruise.io/v1beta1, kind: StatefulSet, spec: {replicas: 2}}
  working: {observedGeneration: 1, readyReplicas: 2, updatedReplicas: 1}
  ready: {observedGeneration: 1, readyReplicas: 2, updatedReplicas: 2}
  failed: null
- object:
    {apiVersion: apps.kruise.io/v1alpha1, kind: DaemonSet, spec: {updateStrategy: {rollingUpdate: {partition: 50%}}}}
  working: {observedGeneration: 1, desiredNumberScheduled: 2, numberReady: 1}
  ready: {observedGeneration: 1, desiredNumberScheduled: 2, numberReady: 2, updatedNumberScheduled: 1}
  failed: null
- object: {apiVersion: opentelemetry.io/v1beta1, kind: OpenTelemetryCollector, spec: {mode: deployment}}
  working: {scale: {replicas: 1, statusReplicas: 0/1}}
  ready: {scale: {replicas: 1, statusReplicas: 1/1}}
  failed: null
  verdicts: *unnoticed
- object: {apiVersion: monitoring.coreos.com/v1, kind: ThanosRuler}
  working: {conditions: [{type: Available, status: "False"}, {type: Reconciled, status: "True"}]}
  ready: {conditions: [{type: Available, status: "True", observedGeneration: 1}]}
  failed: {conditions: [{type: Reconciled, status: "False"}]}

- object: {apiVersion: rabbitmq.com/v1beta1, kind: RabbitmqCluster}
  working: {conditions: [{type: ReconcileSuccess, status: Unknown, reason: Initialising}]}
  ready:
    observedGeneration: 1
    conditions: [{type: AllReplicasReady, status: "True"}, {type: ClusterAvailable, status: "True"}]
  failed: {conditions: [{type: ReconcileSuccess, status: "False", reason: Error}]}
- object: {apiVersion: rabbitmq.com/v1beta1, kind: Queue}
  working: null
  ready: {<<: *ready, observedGeneration: 1}
  failed: {conditions: [{type: Ready, status: "False", reason: FailedCreateOrUpdate}]}
  verdicts: {failed: Failed/stuck/guess}

- object: {apiVersion: kafka.strimzi.io/v1beta2, kind: Kafka}
  working: {conditions: [{type: NotReady, status: "True", reason: Creating}]}
  ready: {<<: *ready, observedGeneration: 1}
  failed: &invalid {conditions: [{type: NotReady, status: "True", reason: InvalidResourceException}]}
- object: {apiVersion: kafka.strimzi.io/v1beta2, kind: KafkaNodePool}
  working: null
  ready: {observedGeneration: 1, conditions: []}
  failed: *invalid
  verdicts: {fresh: Current}
- object: {apiVersion: kafka.strimzi.io/v1beta2, kind: KafkaRebalance}
  working: {conditions: [{type: PendingProposal, status: "True"}]}
  ready: {observedGeneration: 1, conditions: [{type: ProposalReady, status: "True"}]}
  failed: *invalid
- object: {apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler}
  working: null
  ready: {conditions: [{type: RecommendationProvided, status: "False"}]}
  failed: {conditions: [{type: ConfigUnsupported, status: "True"}]}
  verdicts: {fresh: Current, edited: Current}
