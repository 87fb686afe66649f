# Before each install and upgrade, runs a migration with the application's image. If it fails, the release stops there.
migrateHook:
  enabled: true
  # Such as [./manage.py, migrate]. It can write only to /tmp. Until this is set, the hook only prints a reminder.
  command: []
  # Empty uses the chart's `image` value. Templates work, as in "{{ .Values.api.image }}:{{ .Values.api.tag }}".
  image: ""
  imagePullPolicy: ""
  # As in a container and a pod. Templates work. On an install, what they name must exist already, be an earlier hook,
  # or be named in the hook's hookrun/needs annotation.
  env: []
  envFrom: []
  serviceAccountName: ""
  timeoutSeconds: 300
  # On top of the chart's own imagePullSecrets.
  imagePullSecrets: []
  # The user may not be root.
  runAsUser: 65534
  runAsGroup: 65534
  resources: {}
