# An instance waits for its CRD, even if its kind's name would put it first.
operation: install
objects:
  example.com/v1 Secret early: {undefined: true}
  apiextensions.k8s.io/v1 CustomResourceDefinition secrets.example.com: {spec: {group: example.com, names: {kind: Secret}}}
