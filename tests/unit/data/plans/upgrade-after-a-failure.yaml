# What any revision since the deployed one wrote is ours to remove: its fields, and its objects unless it adopted them.
operation: upgrade
method: csa
history:
  - status: deployed
    objects: {v1 ConfigMap a: {}}
  - status: failed
    adopted: precious
    objects: {v1 ConfigMap a: {data: {bad: x}}, v1 ConfigMap stray: {}, v1 ConfigMap precious: {}, v1 ConfigMap foreign: {}}
objects:
  v1 ConfigMap a: {}
live:
  v1 ConfigMap a: {ours: true}
  v1 ConfigMap stray: {ours: true}
  v1 ConfigMap precious: {ours: true}
  v1 ConfigMap foreign: {}
