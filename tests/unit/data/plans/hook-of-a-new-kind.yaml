# A hook waits for the CRD of its kind, even where hooks are not waited for.
operation: install
flags: [hook-wait=jobs]
objects:
  apiextensions.k8s.io/v1 CustomResourceDefinition widgets.example.com: {with: {helm.sh/hook: pre-install, helm.sh/hook-weight: "-1"}, spec: {group: example.com, names: {kind: Widget}}}
  example.com/v1 Widget w: {with: {helm.sh/hook: pre-install}, undefined: true}
