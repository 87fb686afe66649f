# Once deleting has begun, the pre-delete hooks have run for good.
operation: uninstall
flags: [deleting began]
history:
  - status: uninstalling
    objects:
      v1 Pod backup: {with: {helm.sh/hook: pre-delete}}
