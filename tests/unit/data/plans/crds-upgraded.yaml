# --upgrade-crds applies them on the server side, whatever the release does.
operation: upgrade
method: csa
flags: [upgrade-crds]
history: [{status: deployed}]
crds:
  objects:
    apiextensions.k8s.io/v1 CustomResourceDefinition widgets.example.com: {spec: {group: example.com, names: {kind: Widget}}}
live:
  apiextensions.k8s.io/v1 CustomResourceDefinition widgets.example.com: {}
