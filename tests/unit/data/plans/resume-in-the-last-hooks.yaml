# Results are reused, with their age. Objects are not applied again, which could undo a hook's work.
operation: upgrade
flags: [last hooks began]
history: [{status: deployed}]
objects:
  v1 ConfigMap a: {}
  v1 Pod backup: {with: {helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: "hook-succeeded"}}
  v1 Pod check: {with: {helm.sh/hook: post-upgrade}}
live:
  v1 ConfigMap a: {ours: true}
progress:
  pre-upgrade/run//Pod/default/backup: Succeeded
  post-upgrade/run//Pod/default/check: Running
