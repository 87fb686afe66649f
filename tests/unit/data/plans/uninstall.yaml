# The revision keeps its status through the pre-delete hooks. A failed wait or post-delete hook keeps no records. The
# release's own Namespace goes last.
operation: uninstall
flags: [wait]
history:
  - status: superseded
  - status: deployed
    objects:
      v1 Namespace default: {}
      v1 ConfigMap a: {}
      v1 Service web: {}
      v1 ConfigMap first: {with: {helm.sh/hook: pre-delete}}
      v1 ConfigMap last: {with: {helm.sh/hook: post-delete}}
live:
  v1 Namespace default: {ours: true}
  v1 ConfigMap a: {ours: true}
  v1 Service web: {ours: true}
