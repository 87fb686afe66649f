# A run that was killed after its failure has only the rest of that to do.
operation: upgrade
flags: [rollback-on-failure]
failure: it failed
failed-phase: wait
history: [{status: deployed}]
objects:
  v1 ConfigMap a: {}
  v1 Pod migrate: {with: {helm.sh/hook: pre-upgrade}}
