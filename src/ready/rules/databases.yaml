# Operators of databases whose definitions do not show that a status will come.
# Checked against const.go in zalando/postgres-operator; PostgresCluster's API types; AppState and
# pkg/controller/pxc/status.go in Percona's operators; mongodb_status_options.go in mongodb/mongodb-kubernetes-operator;
# and the status messages of minio/operator.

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

# The state is also error after any one pass that fails, and while a pod waits a minute for a node.
- apiVersion: "*.percona.com/v1"
  kind: [PerconaXtraDBCluster, PerconaServerMongoDB, PerconaServerMySQL, PerconaPGCluster]
  maybeFailed: status.state == 'error'
  current: spec.unmanaged || status.state in ['ready', 'paused']

- apiVersion: mongodbcommunity.mongodb.com/v1
  kind: MongoDBCommunity
  failed: status.phase == 'Failed'
  current: status.phase == 'Running'

# A tenant's state is a sentence.
- apiVersion: minio.min.io/v2
  kind: Tenant
  failed: >-
    status.currentState in ['Statefulset not controlled by operator', 'Pool Decommissioning Not Allowed',
      'Another MinIO Tenant already exists in the namespace', 'Tenant credentials are not set properly']
  current: status.currentState == 'Initialized'
