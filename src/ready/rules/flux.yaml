# Flux. Ready is Unknown while an attempt runs, and False once one has failed or while something else is awaited.
# A suspended object is not reconciled, so nothing can be waited for. ArtifactFailed is also what a Kustomization says
# until its source has been fetched.
# Checked against apis/meta/conditions.go in fluxcd/pkg, the way that its controllers finalize a status, and
# the reconcilers of HelmRepository, HelmChart, HelmRelease and Kustomization.

- apiVersion: "*.toolkit.fluxcd.io/v1"
  kind: [Kustomization, HelmRelease, GitRepository, OCIRepository, Bucket, HelmChart, ExternalArtifact,
         ImageRepository, ImagePolicy, ImageUpdateAutomation, Receiver]
  failed: &failed >-
    !spec.?suspend.orValue(false) && status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' &&
      !(c.reason in ['Progressing', 'DependencyNotReady', 'SourceNotReady', 'NoSourceArtifact', 'ArtifactFailed']))
  maybeFailed: >-
    !spec.?suspend.orValue(false) && status.conditions.exists(c, c.type == 'Ready' && c.reason == 'ArtifactFailed')
  current: >-
    spec.suspend || status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Reconciling' && c.status == 'True')

# A repository of type oci is only data, and gets no status.
- apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmRepository
  failed: *failed
  current: spec.suspend || spec.type == 'oci' || status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
