# By weight, then by name. A Job or Pod ends before the next hook starts; other kinds hold back only the next weight.
operation: install
objects:
  v1 ConfigMap b: {with: {helm.sh/hook: pre-install}}
  v1 ConfigMap a: {with: {helm.sh/hook: pre-install}}
  v1 Pod c: {with: {helm.sh/hook: pre-install}}
  v1 Pod ten: {with: {helm.sh/hook: pre-install, helm.sh/hook-weight: "10"}}
  v1 Pod light: {with: {helm.sh/hook: pre-install, helm.sh/hook-weight: "-1"}}
  v1 Pod not-now: {with: {helm.sh/hook: pre-upgrade}}
  v1 Service web: {}
  v1 Pod late: {with: {helm.sh/hook: post-install, helm.sh/hook-weight: "-9"}}
