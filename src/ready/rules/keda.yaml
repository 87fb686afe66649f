# KEDA. Active says only whether there is work at the moment. Fallback means that the scalers keep failing.

- apiVersion: keda.sh/v1alpha1
  kind: [ScaledObject, ScaledJob]
  failed: >-
    !status.conditions.exists(c, c.type == 'Paused' && c.status == 'True') &&
    status.conditions.exists(c, c.type == 'Fallback' && c.status == 'True' ||
      c.type == 'Ready' && (c.status == 'False' || c.reason == 'PartialTriggerError'))
  current: status.conditions.exists(c, c.type in ['Ready', 'Paused'] && c.status == 'True')
