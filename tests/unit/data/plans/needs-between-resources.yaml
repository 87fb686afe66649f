# Only what needs something is held back. What is not in the release is only waited for.
operation: install
objects:
  v1 ConfigMap held: {with: {hookrun/needs: "Job/setup, Secret/theirs"}}
  v1 ConfigMap free: {}
  apps/v1 Deployment web: {}
  batch/v1 Job setup: {}
