# Flagger. The first version is deployed without an analysis, and ends as Initialized.
# Checked against pkg/apis/flagger/v1beta1/status.go in fluxcd/flagger.

- apiVersion: flagger.app/v1beta1
  kind: Canary
  failed: status.phase == 'Failed'
  current: spec.suspend || status.phase in ['Initialized', 'Succeeded']
