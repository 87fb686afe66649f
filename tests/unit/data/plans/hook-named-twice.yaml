# As in Helm, a hook that names its event twice runs twice.
operation: install
objects:
  v1 Pod a: {with: {helm.sh/hook: "post-install,post-install"}}
