# Within one weight, needs come before names.
operation: install
objects:
  v1 Pod a: {with: {helm.sh/hook: pre-install, hookrun/needs: Pod/b}}
  v1 Pod b: {with: {helm.sh/hook: pre-install}}
