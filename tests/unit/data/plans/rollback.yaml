# A rollback is cleaned up only if it fails before its objects are applied.
operation: rollback
flags: [wait, cleanup-on-fail]
history:
  - status: superseded
  - status: deployed
    objects: {v1 ConfigMap newer: {}}
objects:
  v1 ConfigMap restored: {}
live:
  v1 ConfigMap newer: {ours: true}
