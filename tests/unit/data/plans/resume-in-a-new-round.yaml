# After others' edits the objects are applied by force, and only the last hooks run again.
operation: upgrade
round: 1
history: [{status: deployed}]
objects:
  v1 ConfigMap a: {}
  v1 Pod backup: {with: {helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: "hook-succeeded"}}
  v1 Pod check: {with: {helm.sh/hook: post-upgrade}}
live:
  v1 ConfigMap a: {ours: true}
progress:
  pre-upgrade/run//Pod/default/backup: Succeeded
  post-upgrade/run//Pod/default/check: Succeeded
