# External Secrets and 1Password's operator. Ready is set only once an attempt has ended, so False is a failure.
# Checked against the ExternalSecret controller, pkg/controllers/util and clusterexternalsecret/util.go in
# external-secrets/external-secrets, and onepassworditem_controller.go in 1Password/onepassword-operator.

- apiVersion: external-secrets.io/v1
  kind: [PushSecret, SecretStore, ClusterSecretStore]
  failed: &failed status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')

# Ready outlasts an edit, but syncedResourceVersion starts with the generation that was synced. A secret that is
# fetched only once is not synced again.
- apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  failed: *failed
  current: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    (!has(status.syncedResourceVersion) || !has(metadata.generation) ||
     status.syncedResourceVersion.startsWith(string(metadata.generation) + '-') ||
     spec.refreshPolicy == 'CreatedOnce' || spec.target.immutable ||
     spec.refreshInterval.matches('^[0hms]+$') && spec.?refreshPolicy.orValue('') != 'OnChange')

# These keep their conditions as a history, with the latest last.
- apiVersion: external-secrets.io/v1
  kind: [ClusterExternalSecret, ClusterPushSecret]
  failed: >-
    [status.conditions[size(status.conditions) - 1]].all(c, (c.type == 'Ready') != (c.status == 'True'))
  current: >-
    [status.conditions[size(status.conditions) - 1]].all(c, c.type == 'Ready' && c.status == 'True')

- apiVersion: onepassword.com/v1
  kind: OnePasswordItem
  failed: *failed
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
