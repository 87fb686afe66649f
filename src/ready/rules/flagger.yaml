# Flagger. The first version is deployed without an analysis, and ends as Initialized.

- apiVersion: flagger.app/v1beta1
  kind: Canary
  failed: status.phase == 'Failed'
  current: spec.suspend || status.phase in ['Initialized', 'Succeeded']
