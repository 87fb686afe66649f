# GKE's managed certificates. One is provisioned only once DNS points at the Ingress that uses it, which takes up to an
# hour and often cannot happen before the install has ended.
# Checked against pkg/config/config.go in GoogleCloudPlatform/gke-managed-certs.

- apiVersion: networking.gke.io/v1
  kind: ManagedCertificate
  failed: status.certificateStatus == 'ProvisioningFailedPermanently'
  current: true
