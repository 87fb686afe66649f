# --hook-wait=jobs and hookrun/wait. A Pod that is not waited for is not deleted by its policy, which would kill it.
operation: install
flags: [hook-wait=jobs]
objects:
  apps/v1 Deployment a: {with: {helm.sh/hook: pre-install}}
  v1 Pod b: {with: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: "hook-succeeded", hookrun/wait: "false"}}
