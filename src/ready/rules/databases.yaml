# Operators of databases whose definitions do not show that a status will come.

- apiVersion: acid.zalan.do/v1
  kind: postgresql
  failed: status.PostgresClusterStatus.matches('Failed$|^Invalid$')
  current: status.PostgresClusterStatus == 'Running'

- apiVersion: postgres-operator.crunchydata.com/v1beta1
  kind: PostgresCluster
  current: >-
    spec.shutdown || spec.paused ||
    status.instances.map(set, set.?readyReplicas.orValue(0)).sum() >=
      spec.instances.map(set, set.?replicas.orValue(1)).sum() &&
    status.instances.all(set, set.?updatedReplicas.orValue(0) >= set.?replicas.orValue(0))

- apiVersion: "*.percona.com/v1"
  kind: [PerconaXtraDBCluster, PerconaServerMongoDB, PerconaServerMySQL, PerconaPGCluster]
  failed: status.state == 'error'
  current: spec.unmanaged || status.state in ['ready', 'paused']

- apiVersion: mongodbcommunity.mongodb.com/v1
  kind: MongoDBCommunity
  failed: status.phase == 'Failed'
  current: status.phase == 'Running'
