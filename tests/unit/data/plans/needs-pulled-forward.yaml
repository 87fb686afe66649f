# Database, migration, application. What the database cannot run without comes forward with it.
operation: install
objects:
  v1 Secret login: {}
  v1 Secret other: {}
  v1 Service db: {spec: {selector: {app: db}}}
  apps/v1 Deployment web: {}
  apps/v1 StatefulSet db:
    from: app/charts/db/templates/all.yaml
    spec: {template: {metadata: {labels: {app: db}}, spec: {containers: [{name: c}], volumes: [{secret: {secretName: login}}]}}}
  batch/v1 Job migrate: {with: {helm.sh/hook: pre-install, hookrun/needs: "chart:db"}}
