# Karpenter. A condition is Unknown until it is settled, and Ready is False if any that it depends on is.
# The releases that first served v1beta1 set conditions only on a NodeClaim.
# Checked against nodepool_status.go in kubernetes-sigs/karpenter, and the nodeclass controller in
# aws/karpenter-provider-aws.

- apiVersion: karpenter.sh/v1
  kind: [NodePool, NodeClaim]
  failed: &failed status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  current: &current >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') ||
    apiVersion.endsWith('/v1beta1') && kind in ['NodePool', 'EC2NodeClass'] && !self.?status.conditions.hasValue()

- apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  failed: *failed
  current: *current
