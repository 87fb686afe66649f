operation: install
objects:
  v1 ConfigMap between: {with: {hookrun/needs: Pod/heavy}}
  v1 Pod light: {with: {helm.sh/hook: pre-install, hookrun/needs: ConfigMap/between}}
  v1 Pod heavy: {with: {helm.sh/hook: pre-install, helm.sh/hook-weight: "1"}}
