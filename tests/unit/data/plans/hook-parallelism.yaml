# The Jobs and Pods of a weight overlap, after its other kinds.
operation: install
hook-parallelism: 2
objects:
  v1 Pod a: {with: {helm.sh/hook: pre-install}}
  v1 Pod b: {with: {helm.sh/hook: pre-install}}
  v1 Secret z: {with: {helm.sh/hook: pre-install}}
  v1 Pod next: {with: {helm.sh/hook: pre-install, helm.sh/hook-weight: "1"}}
