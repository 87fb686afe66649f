# CloudNativePG. A cluster's phase is a sentence, in which "Failing over" is recovery at work.
# Checked against the Cluster phases, the Backup phases, DatabaseStatus, the hibernation condition and the annotations
# in cloudnative-pg/cloudnative-pg.

- apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  failed: status.phase.matches('(?i)unable|unrecoverable|cannot|invalid')
  current: >-
    status.phase == 'Cluster in healthy state' &&
    status.?readyInstances.orValue(0) >= self.?spec.instances.orValue(0) ||
    metadata.annotations['cnpg.io/reconciliationLoop'] == 'disabled' ||
    status.conditions.exists(c, c.type == 'cnpg.io/hibernation' && c.status == 'True')

- apiVersion: postgresql.cnpg.io/v1
  kind: Backup
  failed: status.phase in ['failed', 'walArchivingFailing']
  current: status.phase == 'completed'

# What it needs, such as its owner's role, may still be on its way.
- apiVersion: postgresql.cnpg.io/v1
  kind: Database
  maybeFailed: status.applied == false
  current: status.applied
