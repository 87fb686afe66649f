# Crossplane, its packages, and the managed resources of its providers.

# Synced says whether the last attempt to reconcile worked, and Ready whether the external resource can be used.
# The kinds that only configure Crossplane or a provider have neither.
- apiVersion: "*.crossplane.io/v1"
  failed: &failed >-
    status.conditions.exists(c, c.type in ['Synced', 'LastAsyncOperation'] && c.status == 'False' &&
      c.reason != 'ReconcilePaused')
  current: &current >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' || c.reason == 'ReconcilePaused') ||
    !self.?spec.forProvider.hasValue() && !self.?status.conditions.orValue([]).exists(c, c.type == 'Ready')

- apiVersion: "*.upbound.io/v1"
  failed: *failed
  current: *current

- apiVersion: apiextensions.crossplane.io/v1
  kind: CompositeResourceDefinition
  current: >-
    status.conditions.exists(c, c.type == 'Established' && c.status == 'True') &&
    (!has(spec.claimNames) || status.conditions.exists(c, c.type == 'Offered' && c.status == 'True'))

- apiVersion: ops.crossplane.io/v1alpha1
  failed: status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'False')
  current: kind != 'Operation' || status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'True')

# A package is also unhealthy while its pod starts, which is no failure.
- apiVersion: pkg.crossplane.io/v1
  kind: [Provider, Configuration, Function]
  failed: >-
    status.conditions.exists(c, c.type == 'Healthy' && c.status == 'False' &&
      !c.?message.orValue('').contains('minimum availability') ||
      c.type == 'Installed' && c.status == 'False' && c.message.startsWith('cannot'))
  current: >-
    ['Installed', 'Healthy'].all(type, status.conditions.exists(c, c.type == type && c.status == 'True'))

- apiVersion: pkg.crossplane.io/v1
  kind: [ProviderRevision, ConfigurationRevision, FunctionRevision]
  failed: >-
    status.conditions.exists(c, c.type.endsWith('Healthy') && c.status == 'False' &&
      !c.?message.orValue('').contains('minimum availability'))
  current: >-
    spec.desiredState == 'Inactive' ||
    status.conditions.exists(c, c.type.endsWith('Healthy')) &&
    status.conditions.all(c, c.status == 'True' || !c.type.endsWith('Healthy'))
