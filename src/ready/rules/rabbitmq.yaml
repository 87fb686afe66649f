# RabbitMQ's cluster operator and its messaging topology operator.

- apiVersion: rabbitmq.com/v1beta1
  kind: RabbitmqCluster
  failed: >-
    status.conditions.exists(c, c.type == 'ReconcileSuccess' && c.status == 'False' &&
      c.?reason.orValue('') != 'Initialising')
  current: >-
    spec.replicas == 0 ||
    ['AllReplicasReady', 'ClusterAvailable'].all(type,
      status.conditions.exists(c, c.type == type && c.status == 'True'))

- apiVersion: rabbitmq.com/v1beta1
  kind: [Binding, Exchange, Federation, OperatorPolicy, Permission, Policy, Queue, SchemaReplication, Shovel,
         SuperStream, TopicPermission, User, Vhost]
  failed: status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
