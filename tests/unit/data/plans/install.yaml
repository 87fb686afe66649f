# Kinds go in order, and the objects of one kind together. A failed object stops no later kind in an install.
operation: install
flags: [wait]
objects:
  v1 ConfigMap a: {}
  v1 ConfigMap b: {}
  v1 Service web: {}
  apps/v1 Deployment web: {}
  apps/v1 Deployment unwatched: {with: {hookrun/wait: "false"}}
