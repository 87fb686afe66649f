# As in Helm, a failed revision that is the base is superseded.
operation: upgrade
method: csa
flags: [force-replace]
history: [{status: failed}]
objects:
  v1 ConfigMap a: {}
