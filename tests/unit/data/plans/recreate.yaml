# A StatefulSet with the same selector keeps its pods. A hook that has become a Job of the release runs as that.
operation: upgrade
history: [{status: deployed}]
immutable: [apps/StatefulSet/default/db, apps/Deployment/default/web]
objects:
  apps/v1 Deployment web: {spec: {template: {spec: {containers: [{name: c}]}}}}
  apps/v1 StatefulSet db: {spec: {selector: {matchLabels: {app: db}}}}
  v1 Pod seed: {}
live:
  apps/v1 Deployment web: {ours: true}
  apps/v1 StatefulSet db: {ours: true, spec: {selector: {matchLabels: {app: db}}}}
  v1 Pod seed: {with: {helm.sh/hook: pre-install}, status: {phase: Succeeded}}
