# A finished leftover goes while the hook before it runs.
operation: upgrade
history: [{status: deployed}]
objects:
  v1 Pod a: {with: {helm.sh/hook: pre-upgrade}}
  v1 Pod b: {with: {helm.sh/hook: pre-upgrade}}
live:
  v1 Pod b: {with: {helm.sh/hook: pre-upgrade}, status: {phase: Succeeded}}
