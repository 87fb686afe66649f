# cert-manager, trust-manager and ACME.
# Checked against the API types of Certificate, CertificateRequest and Order, the issuing controller and the issuers'
# setup in cert-manager/cert-manager, and pkg/bundle/bundle.go in cert-manager/trust-manager.

# Ready is False from the start, and stays True through a renewal. Issuing turns False when an attempt has failed.
- apiVersion: cert-manager.io/v1
  kind: Certificate
  inProgress: status.conditions.exists(c, c.type == 'Issuing' && c.status == 'True')
  failed: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False') &&
    status.conditions.exists(c, c.status == 'False' &&
      c.reason in ['Failed', 'Denied', 'InvalidRequest', 'ConfigError'])
  current: &ready status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')

- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  failed: >-
    status.conditions.exists(c, c.type in ['Denied', 'InvalidRequest'] && c.status == 'True' ||
      c.type == 'Ready' && c.status == 'False' && c.reason == 'Failed')
  current: *ready

- apiVersion: cert-manager.io/v1
  kind: [Issuer, ClusterIssuer]
  failed: status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' && c.?reason.orValue('') != 'Pending')
  current: *ready

- apiVersion: acme.cert-manager.io/v1
  kind: [Order, Challenge]
  failed: status.state in ['invalid', 'expired', 'errored']
  current: status.state == 'valid'

- apiVersion: trust.cert-manager.io/v1alpha1
  kind: Bundle
  failed: status.conditions.exists(c, c.type == 'Synced' && c.status == 'False')
  current: status.conditions.exists(c, c.type == 'Synced' && c.status == 'True')
