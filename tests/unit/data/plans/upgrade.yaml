# An object that cannot be changed stops no later kind; one that cannot be created does. Hooks may change objects, so
# those are read again.
operation: upgrade
history:
  - status: deployed
    objects: {v1 ConfigMap old: {}}
objects:
  v1 ConfigMap old: {}
  v1 ConfigMap new: {}
  v1 Service web: {}
  v1 ConfigMap first: {with: {helm.sh/hook: pre-upgrade}}
live:
  v1 ConfigMap old: {ours: true}
