# Each is the `spec` of an object, as desired, as live and as owned by Helm's applies.
- {name: all is as applied, settled: true, desired: {a: 1}, live: {a: 1, default: 2}, owned: {"f:a": {}}}
- {name: a value drifted, desired: {a: 1}, live: {a: 2}, owned: {"f:a": {}}}
- {name: another manager took a field, desired: {a: 1, b: 1}, live: {a: 1, b: 1}, owned: {"f:a": {}}}
- {name: a field is to be given up, desired: {a: 1}, live: {a: 1, b: 1}, owned: {"f:a": {}, "f:b": {}}}
- {name: an atomic map grew, desired: {m: {a: 1}}, live: {m: {a: 1, b: 2}}, owned: {"f:m": {}}}
- {name: an atomic list grew, desired: {l: [a]}, live: {l: [a, b]}, owned: {"f:l": {}}}
- {name: an empty list is not stored, settled: true, desired: {l: []}, live: {}, owned: {"f:l": {}}}
- {name: the server rewrote a value, desired: {cpu: 0.5}, live: {cpu: 500m}, owned: {"f:cpu": {}}}
- name: a set
  settled: true
  desired: {l: [a, b]}
  live: {l: [a, b]}
  owned: {"f:l": {'v:"a"': {}, 'v:"b"': {}}}
- name: a keyed list whose key was defaulted
  settled: true
  desired: {l: [{port: 1}, {port: 2}]}
  live: {l: [{port: 1, protocol: TCP}, {port: 2, protocol: TCP}]}
  owned: &ports
    "f:l":
      'k:{"port":1,"protocol":"TCP"}': {".": {}, "f:port": {}}
      'k:{"port":2,"protocol":"TCP"}': {".": {}, "f:port": {}}
- name: its items were swapped
  desired: {l: [{port: 1}, {port: 2}]}
  live: {l: [{port: 2, protocol: TCP}, {port: 1, protocol: TCP}]}
  owned: *ports
- name: one was replaced
  desired: {l: [{port: 1}, {port: 2}]}
  live: {l: [{port: 1, protocol: TCP}, {port: 2, protocol: UDP}]}
  owned: *ports
- name: one has a field that Helm does not own
  desired: {l: [{port: 1}, {port: 2, name: x}]}
  live: {l: [{port: 1, protocol: TCP}, {port: 2, protocol: TCP, name: x}]}
  owned: *ports
- name: a key is not JSON
  desired: {l: [a]}
  live: {l: [a]}
  owned: {"f:l": {"v:{": {}}}
- name: somebody put an item among them
  settled: true
  desired: {l: [{port: 1}, {port: 2}]}
  live: {l: [{port: 1, protocol: TCP}, {port: 3, protocol: TCP}, {port: 2, protocol: TCP}]}
  owned: *ports
