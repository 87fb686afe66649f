base: &base {name: web, ports: [80, 0x1F, 1e3, .5], on: ~}
copy: {<<: [*base], 1.5: !!binary aGk=}
text: "it\'s \u00e9"
block: |+
  two
  lines
---
- 2024-02-29T10:00:00Z
- ? k
  : '12:30'
