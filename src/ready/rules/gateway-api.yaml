# The Gateway API. A new object is given conditions that are Unknown, with the reason Pending.

- apiVersion: gateway.networking.k8s.io/v1
  kind: GatewayClass
  failed: >-
    status.conditions.exists(c, c.type == 'Accepted' && c.status == 'False' && !(c.reason in ['Pending', 'Waiting']))
  current: status.conditions.exists(c, c.type == 'Accepted' && c.status == 'True')

# Programmed is False for as long as an address is being assigned, and a listener's certificate may still be on its
# way. Only what is invalid as written is a failure.
- apiVersion: gateway.networking.k8s.io/v1
  kind: [Gateway, ListenerSet]
  failed: &gateway_failed >-
    status.conditions.exists(c, c.status == 'False' &&
      (c.type in ['Accepted', 'ResolvedRefs'] && !(c.reason in ['Pending', 'NotReconciled']) ||
       c.type == 'Programmed' && c.reason in ['Invalid', 'AddressNotUsable'])) ||
    status.listeners.exists(l, l.conditions.exists(c,
      c.type == 'Accepted' && c.status == 'False' && c.reason != 'Pending' ||
      c.type == 'Conflicted' && c.status == 'True'))
  current: &gateway_current >-
    status.conditions.exists(c, c.type in ['Programmed', 'Ready'] && c.status == 'True') &&
    status.?listeners.orValue([]).all(l, l.conditions.all(c,
      c.status == 'True' || !(c.type in ['Accepted', 'ResolvedRefs', 'Programmed'])))

- apiVersion: gateway.networking.x-k8s.io/v1alpha1
  kind: XListenerSet
  failed: *gateway_failed
  current: *gateway_current

# A route has conditions for each Gateway that it is attached to.
- apiVersion: gateway.networking.k8s.io/v1
  kind: [HTTPRoute, GRPCRoute, TLSRoute, TCPRoute, UDPRoute]
  failed: >-
    status.parents.exists(p, p.conditions.exists(c,
      c.type in ['Accepted', 'ResolvedRefs'] && c.status == 'False' && c.reason != 'Pending'))
  current: >-
    size(spec.?parentRefs.orValue([])) == 0 && size(self.?status.parents.orValue([])) == 0 ||
    size(status.parents) > 0 && status.parents.all(p,
      p.conditions.exists(c, c.type == 'Accepted' && c.status == 'True') &&
      p.conditions.all(c, c.status == 'True' || !(c.type in ['ResolvedRefs', 'Programmed'])))

# A policy has no ancestors until some route uses its target, which may never happen.
- apiVersion: gateway.networking.k8s.io/v1
  kind: BackendTLSPolicy
  failed: >-
    status.ancestors.exists(a, a.conditions.exists(c,
      c.type in ['Accepted', 'ResolvedRefs'] && c.status == 'False' && c.reason != 'Pending'))
  current: >-
    self.?status.ancestors.orValue([]).all(a, a.conditions.exists(c, c.type == 'Accepted' && c.status == 'True'))
