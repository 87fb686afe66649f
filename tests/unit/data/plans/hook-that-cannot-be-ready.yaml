# A hook that cannot be ready before the release's own objects is not waited for, nor is one that depends on it.
operation: install
objects:
  storage.k8s.io/v1 StorageClass fast: {}
  v1 PersistentVolumeClaim data: {with: {helm.sh/hook: pre-install}, spec: {storageClassName: fast}}
  apps/v1 Deployment user:
    with: {helm.sh/hook: pre-install, helm.sh/hook-weight: "1"}
    spec: {template: {spec: {containers: [{name: c}], volumes: [{persistentVolumeClaim: {claimName: data}}]}}}
