# KEDA. Active says only whether there is work at the moment. Fallback means that the scalers keep failing, as they do
# for as long as the queue or database that they read is starting.
# Checked against condition_types.go and the scale executor in kedacore/keda.

- apiVersion: keda.sh/v1alpha1
  kind: [ScaledObject, ScaledJob]
  maybeFailed: >-
    !status.conditions.exists(c, c.type == 'Paused' && c.status == 'True') &&
    status.conditions.exists(c, c.type == 'Fallback' && c.status == 'True' ||
      c.type == 'Ready' && (c.status == 'False' || c.reason == 'PartialTriggerError'))
  current: status.conditions.exists(c, c.type in ['Ready', 'Paused'] && c.status == 'True')
