# --prune-hooks deletes the objects of hooks that are gone from the chart, if they are provably ours and hold no data.
operation: upgrade
flags: [prune-hooks]
history:
  - status: deployed
    objects:
      v1 Secret password: {with: {helm.sh/hook: pre-install}, dropped: true}
      v1 Secret theirs: {with: {helm.sh/hook: pre-install}, dropped: true}
      v1 PersistentVolumeClaim data: {with: {helm.sh/hook: pre-install}, dropped: true}
live:
  v1 Secret password: {with: {helm.sh/hook: pre-install, hookrun/release: default/app}}
  v1 Secret theirs: {with: {helm.sh/hook: pre-install, hookrun/release: default/other}}
  v1 PersistentVolumeClaim data: {with: {helm.sh/hook: pre-install, hookrun/release: default/app}}
