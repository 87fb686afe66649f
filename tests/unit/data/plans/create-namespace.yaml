# Creating the namespace is the first step, since the lock and the records live in it.
operation: install
flags: [create-namespace]
objects:
  v1 ConfigMap a: {}
