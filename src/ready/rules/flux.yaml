# Flux. Ready is Unknown while an attempt runs, and False once one has failed or while a dependency is awaited.
# A suspended object is not reconciled, so nothing can be waited for.
# Checked against apis/meta/conditions.go in fluxcd/pkg, the way that its controllers finalize a status, and
# source-controller's HelmRepository reconciler.

- apiVersion: "*.toolkit.fluxcd.io/v1"
  kind: [Kustomization, HelmRelease, GitRepository, OCIRepository, Bucket, HelmChart, ExternalArtifact,
         ImageRepository, ImagePolicy, ImageUpdateAutomation, Receiver]
  failed: &failed >-
    !spec.?suspend.orValue(false) && status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' &&
      !(c.reason in ['Progressing', 'DependencyNotReady']))
  current: >-
    spec.suspend || status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Reconciling' && c.status == 'True')

# A repository of type oci is only data, and gets no status.
- apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmRepository
  failed: *failed
  current: spec.suspend || spec.type == 'oci' || status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
