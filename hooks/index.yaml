# What `hookrun hooks list` prints, in the order that the hooks run. Each has a folder here with its template, hook.yaml,
# and its values.yaml, which holds one key. The files are also listed in src/scaffold/local.mk.
- name: wait-for
  events: [pre-install, pre-upgrade]
  description: Wait until TCP or HTTP dependencies answer
- name: backup
  events: [pre-upgrade]
  description: Back up a PersistentVolumeClaim
- name: migrate
  events: [pre-install, pre-upgrade]
  description: Run a migration with the application's image
- name: smoke-test
  events: [post-install, post-upgrade]
  description: Check that the application answers as it should
- name: notify
  events: [on-failure]
  description: Tell a webhook that a release has failed
