# The Gateway API. A new object is given conditions that are Unknown, with the reason Pending.
# Routes are in gateway_route.c.
# Checked against the Gateway and Listener conditions in the API's types, and the implementer's guide of
# kubernetes-sigs/gateway-api.

- apiVersion: gateway.networking.k8s.io/v1
  kind: GatewayClass
  failed: >-
    status.conditions.exists(c, c.type == 'Accepted' && c.status == 'False' && !(c.reason in ['Pending', 'Waiting']))
  current: status.conditions.exists(c, c.type == 'Accepted' && c.status == 'True')

# Programmed is False for as long as an address is being assigned, and a listener's certificate may still be on its
# way. Only what is invalid as written is a failure.
- apiVersion: gateway.networking.k8s.io/v1
  kind: Gateway
  failed: >-
    status.conditions.exists(c, c.status == 'False' &&
      (c.type in ['Accepted', 'ResolvedRefs'] && !(c.reason in ['Pending', 'NotReconciled']) ||
       c.type == 'Programmed' && c.reason in ['Invalid', 'AddressNotUsable'])) ||
    status.listeners.exists(l, l.conditions.exists(c,
      c.type == 'Accepted' && c.status == 'False' && c.reason != 'Pending' ||
      c.type == 'Conflicted' && c.status == 'True'))
  current: >-
    status.conditions.exists(c, c.type in ['Programmed', 'Ready'] && c.status == 'True') &&
    status.?listeners.orValue([]).all(l, l.conditions.all(c,
      c.status == 'True' || !(c.type in ['Accepted', 'ResolvedRefs', 'Programmed'])))

# A policy has no ancestors until some route uses its target, which may never happen.
- apiVersion: gateway.networking.k8s.io/v1
  kind: BackendTLSPolicy
  failed: >-
    status.ancestors.exists(a, a.conditions.exists(c,
      c.type in ['Accepted', 'ResolvedRefs'] && c.status == 'False' && c.reason != 'Pending'))
  current: >-
    self.?status.ancestors.orValue([]).all(a, a.conditions.exists(c, c.type == 'Accepted' && c.status == 'True'))
