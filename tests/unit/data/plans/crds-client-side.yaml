# A client-side install leaves a CRD that exists alone.
operation: install
method: csa
crds:
  objects:
    apiextensions.k8s.io/v1 CustomResourceDefinition widgets.example.com: {spec: {group: example.com, names: {kind: Widget}}}
live:
  apiextensions.k8s.io/v1 CustomResourceDefinition widgets.example.com: {}
