# After each install and upgrade, checks that the application answers. If it does not, the release fails.
smokeTestHook:
  enabled: true
  # Each url must answer with success, and with the text of `contains` if that is given. Templates work.
  #   - url: http://{{ .Release.Name }}/healthz
  #     contains: ok
  checks: []
  # How long to keep trying, for all of them together.
  timeoutSeconds: 120
  # It needs BusyBox's sh and wget.
  image: busybox:latest
  imagePullPolicy: IfNotPresent
  imagePullSecrets: []
  # The user may not be root.
  runAsUser: 65534
  runAsGroup: 65534
  resources: {}
