# Pruning spares what is kept in the cluster, what another release has taken, what has become a hook, and a Namespace
# that holds something kept.
operation: upgrade
history:
  - status: deployed
    objects:
      v1 Namespace data: {}
      v1 ConfigMap dropped: {}
      v1 ConfigMap gone: {}
      v1 ConfigMap kept: {metadata: {namespace: data}}
      v1 ConfigMap odd: {}
      v1 ConfigMap moved: {}
      v1 ConfigMap hooked: {}
objects:
  v1 ConfigMap hooked: {with: {helm.sh/hook: test}}
live:
  v1 Namespace data: {ours: true}
  v1 ConfigMap dropped: {ours: true}
  v1 ConfigMap kept: {ours: true, with: {helm.sh/resource-policy: keep}}
  v1 ConfigMap odd: {ours: true, with: {helm.sh/resource-policy: Retain}}
  v1 ConfigMap moved: {with: {meta.helm.sh/release-name: other, meta.helm.sh/release-namespace: default}}
  v1 ConfigMap hooked: {ours: true}
