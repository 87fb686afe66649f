# The record is saved whichever way the tests go.
operation: test
filter: [a]
history:
  - status: deployed
    objects:
      v1 Pod a: {with: {helm.sh/hook: test}}
      v1 Pod b: {with: {helm.sh/hook: test}}
