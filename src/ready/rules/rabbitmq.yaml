# RabbitMQ's cluster operator and its messaging topology operator.
# Checked against rabbitmqcluster_status.go in rabbitmq/cluster-operator, and api/v1beta1/conditions.go in
# rabbitmq/messaging-topology-operator.

- apiVersion: rabbitmq.com/v1beta1
  kind: RabbitmqCluster
  failed: >-
    status.conditions.exists(c, c.type == 'ReconcileSuccess' && c.status == 'False' &&
      c.?reason.orValue('') != 'Initialising')
  current: >-
    spec.replicas == 0 ||
    ['AllReplicasReady', 'ClusterAvailable'].all(type,
      status.conditions.exists(c, c.type == type && c.status == 'True'))

# These fail for as long as their cluster is starting.
- apiVersion: rabbitmq.com/v1beta1
  kind: [Binding, Exchange, Federation, OperatorPolicy, Permission, Policy, Queue, SchemaReplication, Shovel,
         SuperStream, TopicPermission, User, Vhost]
  maybeFailed: status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
