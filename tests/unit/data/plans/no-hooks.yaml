operation: install
flags: [no-hooks]
objects:
  v1 Pod a: {with: {helm.sh/hook: "pre-install,post-install,on-failure"}}
  v1 ConfigMap b: {with: {hookrun/needs: Pod/a}}
