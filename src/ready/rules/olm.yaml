# The Operator Lifecycle Manager.

# An upgrade that waits for somebody's approval leaves the installed version running, and old plans are cleared away.
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  failed: >-
    status.state == 'UpgradeFailed' || status.conditions.exists(c, c.status == 'True' &&
      (c.type in ['CatalogSourcesUnhealthy', 'InstallPlanFailed', 'ResolutionFailed', 'BundleUnpackFailed'] ||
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

- apiVersion: olm.operatorframework.io/v1
  kind: [ClusterExtension, ClusterCatalog]
  failed: status.conditions.exists(c, c.type == 'Progressing' && c.reason in ['Blocked', 'Retrying'])
  current: >-
    spec.availabilityMode == 'Unavailable' ||
    status.conditions.exists(c, c.type in ['Installed', 'Serving'] && c.status == 'True')
