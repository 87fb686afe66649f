replicaCount: 1

# BusyBox stands in for your application, so that the chart runs as it is.
image:
  repository: busybox
  # Empty uses the chart's appVersion.
  tag: latest
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Empty runs the image's own command.
command:
  - sh
  - -c
  - echo 'It works.' >/data/index.html; trap exit TERM; httpd -f -p "$PORT" -h /data & wait
# The port that the application listens on. It is also in $PORT.
containerPort: 8080
# The path that answers once the application is ready.
healthPath: /
# More variables, for the application and its migration, in the form of a container's env.
env: []

resources:
  requests:
    cpu: 10m
    memory: 32Mi
  limits:
    memory: 128Mi

service:
  type: ClusterIP
  port: 80

persistence:
  # Without it, what is written to mountPath is lost with the pod.
  enabled: false
  mountPath: /data
  size: 1Gi
  accessMode: ReadWriteOnce
  # Empty uses the cluster's default.
  storageClass: ""

# Runs with the application's image before each install and upgrade. If it fails, the release goes no further.
migration:
  enabled: true
  command: [sh, -c, echo 'Nothing to migrate yet.']
  timeoutSeconds: 300
  # What hookrun starts first and waits for, such as chart:postgresql or StatefulSet/db. Templates work. Helm ignores it.
  needs: []

# Run by `hookrun test`. The image needs wget.
test:
  image: busybox:latest

# These two meet the restricted Pod Security level.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65534
  runAsGroup: 65534
  fsGroup: 65534
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
