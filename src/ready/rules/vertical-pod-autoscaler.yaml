# Like a HorizontalPodAutoscaler, it holds up no install for want of pods or metrics.
# Checked against the condition types in the autoscaler's API.

- apiVersion: autoscaling.k8s.io/v1
  kind: VerticalPodAutoscaler
  failed: status.conditions.exists(c, c.type == 'ConfigUnsupported' && c.status == 'True')
  current: true
