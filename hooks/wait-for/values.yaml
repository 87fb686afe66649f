# Before each install and upgrade, waits until other services answer. They must not be a part of this release.
waitForHook:
  enabled: true
  # Each is HOST:PORT, which must take a connection, or a URL, which must answer with success. Templates work.
  #   - postgres.databases:5432
  #   - http://accounts.{{ .Release.Namespace }}/healthz
  targets: []
  # For all of them together.
  timeoutSeconds: 120
  # It needs BusyBox's sh, nc and wget.
  image: busybox:latest
  imagePullPolicy: IfNotPresent
  imagePullSecrets: []
  # The user may not be root.
  runAsUser: 65534
  runAsGroup: 65534
  resources: {}
