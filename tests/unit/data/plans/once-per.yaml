# A hook that has succeeded with the same text is skipped, also within one operation, unless the user insists.
operation: upgrade
history: [{status: deployed}]
rerun-hook: [again]
objects:
  v1 Pod done: {with: {helm.sh/hook: pre-upgrade, hookrun/once-per: v1}, has-run: true}
  v1 Pod again: {with: {helm.sh/hook: pre-upgrade, hookrun/once-per: v1}, has-run: true}
  v1 Pod new: {with: {helm.sh/hook: "pre-upgrade,post-upgrade", hookrun/once-per: v1}}
