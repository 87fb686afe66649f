# One that still runs is let end before anything is written, and a dead run's revision is then marked failed.
operation: upgrade
flags: [last run died]
history:
  - status: deployed
  - status: failed
    objects:
      batch/v1 Job slow: {with: {helm.sh/hook: pre-upgrade}}
live:
  batch/v1 Job slow: {with: {helm.sh/hook: pre-upgrade, hookrun/ttl-seconds-after-finished: "0"}}
