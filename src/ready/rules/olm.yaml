# The Operator Lifecycle Manager.
# Checked against the types of Subscription, InstallPlan, ClusterServiceVersion and CatalogSource in
# operator-framework/api.

# An upgrade that waits for somebody's approval leaves the installed version running, and old plans are cleared away.
# Nothing resolves while a catalog is starting.
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  failed: >-
    status.state == 'UpgradeFailed' ||
    status.conditions.exists(c, c.status == 'True' && c.type in ['InstallPlanFailed', 'BundleUnpackFailed'])
  maybeFailed: >-
    status.conditions.exists(c, c.status == 'True' && (c.type in ['CatalogSourcesUnhealthy', 'ResolutionFailed'] ||
      c.type == 'InstallPlanMissing' && status.?state.orValue('') != 'AtLatestKnown'))
  current: >-
    status.state == 'AtLatestKnown' || has(status.installedCSV) &&
    status.conditions.exists(c, c.type == 'InstallPlanPending' && c.status == 'True' && c.reason == 'RequiresApproval')

- apiVersion: operators.coreos.com/v1alpha1
  kind: [ClusterServiceVersion, InstallPlan]
  failed: status.phase == 'Failed'
  current: status.phase in ['Succeeded', 'Complete']

# The connection is in TRANSIENT_FAILURE for as long as the catalog's pod starts.
- apiVersion: operators.coreos.com/v1alpha1
  kind: CatalogSource
  failed: status.reason in ['SpecInvalidError', 'ConfigMapError']
  current: status.connectionState.lastObservedState == 'READY'
