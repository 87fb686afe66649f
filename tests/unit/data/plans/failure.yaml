# A failure is recorded, told, cleaned up and undone, in that order. A failure of the on-failure hooks stops nothing.
operation: upgrade
flags: [cleanup-on-fail, rollback-on-failure]
history: [{status: deployed}]
objects:
  v1 ConfigMap new: {}
  v1 Pod notify: {with: {helm.sh/hook: on-failure}}
