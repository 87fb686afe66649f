# A resource policy counts in the manifest and in the cluster. What a failed upgrade dropped goes too.
operation: uninstall
flags: [keep-history]
history:
  - status: deployed
    objects: {v1 ConfigMap dropped: {}}
  - status: failed
    objects:
      v1 ConfigMap stored: {with: {helm.sh/resource-policy: keep}}
      v1 ConfigMap annotated: {}
live:
  v1 ConfigMap dropped: {ours: true}
  v1 ConfigMap stored: {ours: true}
  v1 ConfigMap annotated: {ours: true, with: {helm.sh/resource-policy: keep}}
