# AWS Controllers for Kubernetes. Terminal needs a change to the spec. Recoverable is an error that is being retried.
# Checked against apis/core/v1alpha1/conditions.go in aws-controllers-k8s/runtime.

- apiVersion: "*.services.k8s.aws/v1alpha1"
  failed: status.conditions.exists(c, c.type == 'ACK.Terminal' && c.status == 'True')
  maybeFailed: status.conditions.exists(c, c.type == 'ACK.Recoverable' && c.status == 'True')
  current: status.conditions.exists(c, c.type in ['ACK.ResourceSynced', 'Ready'] && c.status == 'True')
