# crds/ comes before the record, and is waited for until it is served.
operation: install
crds:
  objects:
    apiextensions.k8s.io/v1 CustomResourceDefinition widgets.example.com: {spec: {group: example.com, names: {kind: Widget}}}
objects:
  example.com/v1 Widget w: {undefined: true}
