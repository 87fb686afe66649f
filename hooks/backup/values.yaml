# Before each upgrade, saves the files of a volume as a .tar.gz. If that fails, the upgrade stops there.
# The application keeps running meanwhile, so back a database up with its own tools.
backupHook:
  enabled: true
  # The PersistentVolumeClaim to back up. It must exist before the upgrade. Templates work: "{{ .Release.Name }}-data".
  claim: ""
  # Another existing claim to hold the archives. Empty puts them in .backups/ on the volume itself, which guards
  # against a bad upgrade but not against losing the volume.
  destinationClaim: ""
  # How many archives to keep. 0 keeps all.
  keep: 5
  timeoutSeconds: 300
  # Empty prefers a node that runs one of the release's pods.
  affinity: {}
  # It needs BusyBox's sh and tar.
  image: busybox:latest
  imagePullPolicy: IfNotPresent
  imagePullSecrets: []
  # These must be able to read the application's files. The user may not be root.
  runAsUser: 65534
  runAsGroup: 65534
  resources: {}
