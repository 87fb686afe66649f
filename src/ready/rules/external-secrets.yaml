# External Secrets. Ready is set only once an attempt has ended, so False is a failure.

- apiVersion: external-secrets.io/v1
  kind: [ExternalSecret, PushSecret, SecretStore, ClusterSecretStore]
  failed: status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')

# These keep their conditions as a history, with the latest last.
- apiVersion: external-secrets.io/v1
  kind: [ClusterExternalSecret, ClusterPushSecret]
  failed: >-
    [status.conditions[size(status.conditions) - 1]].all(c, (c.type == 'Ready') != (c.status == 'True'))
  current: >-
    [status.conditions[size(status.conditions) - 1]].all(c, c.type == 'Ready' && c.status == 'True')
