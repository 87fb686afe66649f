# Crossplane, its packages, and the managed resources of its providers.
# Checked against the managed reconciler and the condition reasons of crossplane-runtime, upjet's conditions, and the
# package and XRD conditions and the package runtime in crossplane/crossplane.

# Synced says whether the last attempt to reconcile worked, and Ready whether the external resource can be used.
# The kinds that only configure Crossplane or a provider have neither. References stay unresolved for as long as
# the resource that they name is being created.
- apiVersion: "*.crossplane.io/v1"
  inProgress: &awaiting >-
    status.conditions.exists(c, c.type == 'Synced' && c.status == 'False' &&
      c.message.contains('cannot resolve references'))
  failed: &failed >-
    status.conditions.exists(c, c.type in ['Synced', 'LastAsyncOperation'] && c.status == 'False' &&
      c.reason != 'ReconcilePaused')
  current: &current >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' || c.reason == 'ReconcilePaused') ||
    !self.?spec.forProvider.hasValue() && !self.?status.conditions.orValue([]).exists(c, c.type == 'Ready')

- apiVersion: "*.upbound.io/v1"
  inProgress: *awaiting
  failed: *failed
  current: *current

- apiVersion: apiextensions.crossplane.io/v1
  kind: CompositeResourceDefinition
  current: >-
    status.conditions.exists(c, c.type == 'Established' && c.status == 'True') &&
    (!has(spec.claimNames) || status.conditions.exists(c, c.type == 'Offered' && c.status == 'True'))

# A package is also unhealthy while its pod starts, and not every version says that this is why.
- apiVersion: pkg.crossplane.io/v1
  kind: [Provider, Configuration, Function]
  failed: status.conditions.exists(c, c.type == 'Installed' && c.status == 'False' && c.message.startsWith('cannot'))
  maybeFailed: &unhealthy >-
    status.conditions.exists(c, c.type.endsWith('Healthy') && c.status == 'False' &&
      !c.?message.orValue('').matches('minimum availability|health is "Unknown"'))
  current: >-
    ['Installed', 'Healthy'].all(type, status.conditions.exists(c, c.type == type && c.status == 'True'))

- apiVersion: pkg.crossplane.io/v1
  kind: [ProviderRevision, ConfigurationRevision, FunctionRevision]
  maybeFailed: *unhealthy
  current: >-
    spec.desiredState == 'Inactive' ||
    status.conditions.exists(c, c.type.endsWith('Healthy')) &&
    status.conditions.all(c, c.status == 'True' || !c.type.endsWith('Healthy'))
