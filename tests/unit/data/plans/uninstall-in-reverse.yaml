# What needs something is gone, with its pods, before that is deleted.
operation: uninstall
history:
  - status: deployed
    objects:
      apps/v1 Deployment web: {with: {hookrun/needs: StatefulSet/db}}
      apps/v1 StatefulSet db: {}
live:
  apps/v1 Deployment web: {ours: true}
  apps/v1 StatefulSet db: {ours: true}
