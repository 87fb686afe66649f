# GitOps Promoter. Ready sums up the object and its children, whose trouble may be passing. A gate that is pending or
# closed is doing its job.
# Checked against docs/crd-specs.md in argoproj-labs/gitops-promoter.

- apiVersion: promoter.argoproj.io/v1alpha1
  kind: [ArgoCDCommitStatus, ChangeTransferPolicy, ClusterScmProvider, CommitStatus, DependentsSuccessfulCommitStatus,
         GitCommitStatus, GitRepository, PromotionStrategy, PullRequest, ScheduledCommitStatus, ScmProvider,
         TimedCommitStatus, WebRequestCommitStatus]
  failed: status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' && c.reason == 'ReconciliationError')
  maybeFailed: status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
