# Policies act once all hooks of the event have run and their results are stored, last hook first. A TTL comes back
# then too. A CRD is never deleted.
operation: install
flags: [wait]
objects:
  v1 ConfigMap a: {with: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: "hook-succeeded"}}
  batch/v1 Job b: {with: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: "hook-succeeded,hook-failed"}}
  batch/v1 Job c: {with: {helm.sh/hook: pre-install}, spec: {ttlSecondsAfterFinished: 0}}
  apiextensions.k8s.io/v1 CustomResourceDefinition widgets.example.com: {with: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: "hook-succeeded"}, spec: {group: example.com, names: {kind: Widget}}}
