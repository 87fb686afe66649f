# What the running pods refer to goes only after the wait. The rest goes first.
operation: upgrade
flags: [wait]
history:
  - status: deployed
    objects:
      v1 ServiceAccount robot: {}
      v1 ConfigMap v1: {}
      rbac.authorization.k8s.io/v1 Role reader: {}
      rbac.authorization.k8s.io/v1 RoleBinding reads:
        roleRef: {kind: Role, name: reader}
        subjects: [{kind: ServiceAccount, name: robot}]
      v1 Service port: {}
      apps/v1 Deployment web:
        spec: {template: {spec: {containers: [{name: c}], serviceAccountName: robot, volumes: [{configMap: {name: v1}}]}}}
objects:
  apps/v1 Deployment web:
    spec: {template: {spec: {containers: [{name: c}]}}}
live:
  v1 ServiceAccount robot: {ours: true}
  v1 ConfigMap v1: {ours: true}
  rbac.authorization.k8s.io/v1 Role reader: {ours: true}
  rbac.authorization.k8s.io/v1 RoleBinding reads: {ours: true}
  v1 Service port: {ours: true}
  apps/v1 Deployment web:
    spec: {template: {spec: {containers: [{name: c}], serviceAccountName: robot, volumes: [{configMap: {name: v1}}]}}}
