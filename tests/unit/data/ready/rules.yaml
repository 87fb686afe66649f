# Users' rules and annotations.
- widget: &widget {apiVersion: example.com/v1, kind: Widget, metadata: {generation: 2}}
  rules: &rules
    - apiVersion: example.com/v2
      kind: Widget
      inProgress: status.busy
      failed: status.broken
      current: status.level > 1
  flux: &flux
    - apiVersion: example.com/v1
      kind: Widget
      failed: status.conditions.filter(e, e.type == 'Ready').all(e, e.status == 'False')
      current: status.conditions.filter(e, e.type == 'Ready').all(e, e.status == 'True')

- {name: current, object: *widget, rules: *rules, with: {status.level: 2}, verdict: Current}
- {name: nothing holds, object: *widget, rules: *rules, with: {status.level: 1}, verdict: InProgress}
- name: failed comes first
  object: *widget
  rules: *rules
  with: {status: {level: 2, broken: true}}
  verdict: Failed/final
- name: inProgress before it
  object: *widget
  rules: *rules
  with: {status: {busy: true, broken: true}}
  verdict: InProgress
- name: no field yet
  object: *widget
  rules: *rules
  with: {status: {}}
  verdict: InProgress
  says: status.level is not set
- {name: wrong type, object: *widget, rules: *rules, with: {status.level: high}, verdict: Unknown/slow RuleError}
- name: stale
  object: *widget
  rules: *rules
  with: {status: {broken: true, observedGeneration: 1}}
  verdict: InProgress
- {name: deleted, object: *widget, rules: *rules, with: {metadata.deletionTimestamp: now}, verdict: Terminating}
- {name: legacy keeps it, object: *widget, rules: *rules, legacy: true, verdict: InProgress}
- {name: another kind, object: *widget, rules: *rules, with: {kind: Gadget}, verdict: Current/guess Exists}
- name: the message comes from the object
  object: *widget
  rules: *flux
  with: {status.conditions: [{type: Ready, status: "False", reason: NoQuota, message: ask for more}]}
  verdict: Failed/final NoQuota
  says: ask for more
- name: a stale condition fails nothing
  object: *widget
  rules: *flux
  with: {status.conditions: [{type: Ready, status: "False", observedGeneration: 1}]}
  verdict: InProgress
- name: however the rule asks
  object: *widget
  rules:
    - apiVersion: example.com/v1
      failed: status.conditions.exists(c, c.status != 'True' || c.reason == 'Broken')
      current: false
  with: {status.conditions: [{type: Ready, status: "False", reason: Broken, observedGeneration: 1}]}
  verdict: InProgress
- name: a kind's rule beats its group's, and a later one an earlier
  object: *widget
  rules:
    - {apiVersion: example.com/v1, kind: Widget, current: false}
    - {apiVersion: example.com/v1, kind: [Gadget, Widget], current: true}
    - {apiVersion: example.com/v1, current: false}
  verdict: Current Ready
- {name: any group below, object: *widget, rules: [{apiVersion: "*.com/v1", current: false}], verdict: InProgress}
- name: a user's rule beats a built-in one
  object: {apiVersion: cert-manager.io/v1, kind: Issuer}
  rules: [{apiVersion: cert-manager.io/v1, kind: Issuer, current: true}]
  verdict: Current
- name: and a checker
  object: {apiVersion: v1, kind: Pod}
  rules: [{apiVersion: v1, kind: Pod, current: true}]
  verdict: Current

- name: an annotation beats a rule
  object: *widget
  rules: *rules
  with: {metadata.annotations: {hookrun/ready-when: status.busy}, status.busy: true}
  verdict: Current
- name: failed-when
  object: *widget
  with: {metadata.annotations: {hookrun/failed-when: status.lost > 0}, status.lost: 1}
  verdict: Failed/final
- name: failed-when alone leaves the rest to the kind
  object: *widget
  with: {metadata.annotations: {hookrun/failed-when: status.lost > 0}, status: {lost: 0, phase: Ready}}
  verdict: Current
- name: a bad annotation
  object: *widget
  with: {metadata.annotations: {hookrun/ready-when: (}}
  verdict: Failed/final InvalidRule

- name: Flux's block, whole
  object: *widget
  rules: {healthCheckExprs: *rules}
  with: {status.level: 2}
  verdict: Current
  by: "rules: status.level"
- name: the field that settles a test
  object: *widget
  with:
    metadata.annotations: {hookrun/ready-when: "spec.off || status.parts.all(p, p.up)"}
    status.parts: [{up: true}]
  verdict: Current
  by: "annotation: status.parts"
- name: maybeFailed is a guess
  object: *widget
  rules: [{apiVersion: example.com/v1, maybeFailed: status.broken, current: true}]
  with: {status.broken: true}
  verdict: Failed/stuck/guess
