# AWS Controllers for Kubernetes. Terminal needs a change to the spec. Recoverable is an error that is being retried.

- apiVersion: "*.services.k8s.aws/v1alpha1"
  failed: status.conditions.exists(c, c.type in ['ACK.Terminal', 'ACK.Recoverable'] && c.status == 'True')
  current: status.conditions.exists(c, c.type in ['ACK.ResourceSynced', 'Ready'] && c.status == 'True')
