# Instances go first, and are waited for while their operator still runs.
operation: uninstall
history:
  - status: deployed
    objects:
      apiextensions.k8s.io/v1 CustomResourceDefinition widgets.example.com: {spec: {group: example.com, names: {kind: Widget}}}
      apps/v1 Deployment operator: {spec: {template: {spec: {containers: [{name: c}]}}}}
      example.com/v1 Widget w: {}
live:
  apiextensions.k8s.io/v1 CustomResourceDefinition widgets.example.com: {ours: true}
  apps/v1 Deployment operator: {ours: true}
  example.com/v1 Widget w: {ours: true}
