# Each side is the `spec` of a Thing of openapi.json. A case without `patch` expects none.
- name: defaults that the server added are no difference
  previous: {size: 1}
  desired: {size: 1}
  live: {size: 1.0, mode: auto}
- name: drift is repaired
  previous: {size: 1}
  desired: {size: 1}
  live: {size: 5}
  patch: {size: 1}
- name: a dropped field is removed, and another's stays
  previous: {size: 1, old: x, gone: x}
  desired: {size: 1}
  live: {size: 1, old: x, theirs: z}
  patch: {old: null}
- name: nothing is removed from an adopted object
  desired: {size: 1}
  live: {theirs: z}
  patch: {size: 1}
- name: an empty list or a null that the server did not store
  desired: {args: [], mode: null}
  live: {}
- name: an empty map can be a choice
  desired: {emptyDir: {}}
  live: {}
  patch: {emptyDir: {}}
- name: a null removes the live value
  desired: {mode: null}
  live: {mode: auto}
  patch: {mode: null}
- name: a plain list is replaced
  desired: {args: [a, b]}
  live: {args: [a, b, c]}
  patch: {args: [a, b]}
- name: a merged list keeps the items of others
  previous: {boxes: [{name: a}]}
  desired: {boxes: [{name: a}]}
  live: {boxes: [{name: sidecar}, {name: a, mode: auto}]}
- name: items are added, changed and deleted by key
  previous: {boxes: [{name: a, size: 1, old: x}, {name: b}]}
  desired: {boxes: [{name: c, size: 3}, {name: a, size: 2}]}
  live: {boxes: [{name: a, size: 1, old: x, mode: auto}, {name: b}, {name: sidecar}]}
  patch:
    $setElementOrder/boxes: [{name: c}, {name: a}]
    boxes: [{name: c, size: 3}, {name: a, size: 2, old: null}, {name: b, $patch: delete}]
- name: only the order changes
  desired: {boxes: [{name: b}, {name: a}]}
  live: {boxes: [{name: a}, {name: b}]}
  patch: {$setElementOrder/boxes: [{name: b}, {name: a}]}
- name: lists inside items have strategies too
  previous: {boxes: [{name: a, ports: [{port: 80}]}]}
  desired: {boxes: [{name: a, ports: [{port: 81}]}]}
  live: {boxes: [{name: a, ports: [{port: 80}]}]}
  patch:
    $setElementOrder/boxes: [{name: a}]
    boxes: [{name: a, $setElementOrder/ports: [{port: 81}], ports: [{port: 81}, {port: 80, $patch: delete}]}]
- name: emptying a merged list deletes only our items
  previous: {boxes: [{name: a}]}
  desired: {boxes: []}
  live: {boxes: [{name: a}, {name: sidecar}]}
  patch: {boxes: [{name: a, $patch: delete}]}
- name: a merged list of scalars
  previous: {tags: [a, b]}
  desired: {tags: [a, c]}
  live: {tags: [a, b, theirs]}
  patch: {$setElementOrder/tags: [a, c], $deleteFromPrimitiveList/tags: [b], tags: [c]}
- name: a union loses the defaults of its old choice
  previous: {strategy: {type: Rolling}}
  desired: {strategy: {type: Recreate}}
  live: {strategy: {type: Rolling, rolling: {surge: 1}}}
  patch: {strategy: {type: Recreate, $retainKeys: [type]}}
- name: so does an item that is a union
  desired: {volumes: [{name: v, secret: {name: s}}]}
  live: {volumes: [{name: v, emptyDir: {}}]}
  patch:
    $setElementOrder/volumes: [{name: v}]
    volumes: [{name: v, secret: {name: s}, $retainKeys: [name, secret]}]
- name: a map that is replaced is sent whole
  desired: {selector: {a: "1", b: "2"}}
  live: {selector: {a: "1", c: "3"}}
  patch: {selector: {a: "1", b: "2"}}
- name: twins that are unchanged
  previous: {ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP}]}
  desired: {ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP}]}
  live: {ports: [{port: 53, protocol: TCP, target: 53}, {port: 53, protocol: UDP, target: 53}]}
- name: one twin is dropped
  previous: {ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP}]}
  desired: {ports: [{port: 53, protocol: TCP}]}
  live: {ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP}, {port: 9}]}
  patch: {ports: [{port: 53, protocol: TCP}, {port: 9}, {$patch: replace}]}
- name: an item without its key
  desired: {boxes: [{name: a, ports: [{protocol: TCP}]}]}
  live: {boxes: [{name: a, ports: []}]}
  error: "spec: boxes: a: ports: item 1 has no port"
