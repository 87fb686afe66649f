# After an install, upgrade or rollback has failed, posts the cause to a webhook, as JSON with a "text" in the way of
# Slack and Mattermost. Only hookrun runs it: Helm leaves it out.
notifyHook:
  enabled: true
  # The webhook's address is a credential, so keep it in a Secret. Make that yourself: an install may fail before the
  # chart's own exist. Templates work in the name. Until this or `url` is set, the hook only prints the failure.
  urlSecret:
    name: ""
    key: url
  # Or the address itself, which then shows in the Job. Templates work.
  url: ""
  timeoutSeconds: 30
  # It needs sh, sed and awk, with curl or BusyBox's wget. Only curl checks HTTPS certificates: see curlimages/curl.
  image: busybox:latest
  imagePullPolicy: IfNotPresent
  imagePullSecrets: []
  # The user may not be root.
  runAsUser: 65534
  runAsGroup: 65534
  resources: {}
