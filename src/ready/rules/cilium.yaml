# Cilium. A pool keeps its counts of addresses in conditions that are always Unknown.
# Checked against the printer columns of Cilium's CiliumLoadBalancerIPPool.

- apiVersion: cilium.io/v2
  kind: CiliumLoadBalancerIPPool
  failed: status.conditions.exists(c, c.type.lowerAscii().endsWith('conflict') && c.status == 'True')
  current: true
