{{- /* Holds an install or upgrade until other services answer. Its settings are under waitForHook in values.yaml. */ -}}
{{- $hook := .Values.waitForHook | default dict }}
{{- if dig "enabled" true $hook }}
{{- $name := printf "%s-%s" .Release.Name .Chart.Name }}
{{- if and .Chart.IsRoot (contains (printf "-%s-" .Chart.Name) (printf "-%s-" .Release.Name)) }}
{{- $name = .Release.Name }}
{{- end }}
{{- $name = regexReplaceAll "[^a-z0-9]+" (lower $name) "-" }}
{{- if gt (len $name) 47 }}
{{- $name = printf "%s-%s" (trunc 38 $name) (sha256sum $name | trunc 8) }}
{{- end }}
{{- $timeout := $hook.timeoutSeconds | default 120 | int }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}-wait-for-hook
  labels:
    app.kubernetes.io/instance: {{ .Release.Name | quote }}
    app.kubernetes.io/managed-by: {{ .Release.Service }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-20"
    # A Job that fails stays to be looked at, until the next attempt.
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  # The script gives up first, and says why. This ends a pod that never starts.
  activeDeadlineSeconds: {{ add $timeout 120 }}
  template:
    metadata:
      # Without the release's own labels, so that no Service sends traffic here.
      labels:
        app.kubernetes.io/component: wait-for-hook
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      {{- with $hook.imagePullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: {{ $hook.runAsUser | default 65534 | int }}
        runAsGroup: {{ dig "runAsGroup" 65534 $hook | int }}
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: wait-for
          image: {{ $hook.image | default "busybox:latest" | quote }}
          imagePullPolicy: {{ $hook.imagePullPolicy | default "IfNotPresent" }}
          command:
            - sh
            - -c
            - |
              answers() {
                case $1 in
                  http://* | https://*) timeout 5 wget -q -O /dev/null "$1" ;;
                  *)
                    address=${1#tcp://}
                    timeout 5 nc "$(echo "${address%:*}" | tr -d '[]')" "${address##*:}" -e true ;;
                esac
              }

              [ $# -gt 0 ] || echo "Nothing to wait for: set waitForHook.targets."
              deadline=$(($(date +%s) + {{ $timeout }}))
              for target; do
                label=$(echo "$target" | sed 's|//[^/]*@|//|; s|?.*||') # without credentials
                echo "Waiting for $label"
                until problem=$(answers "$target" 2>&1); do
                  if [ "$(date +%s)" -ge "$deadline" ]; then
                    echo "$label did not answer within {{ $timeout }} s: ${problem:-timed out}"
                    exit 1
                  fi
                  sleep 1
                done
                echo "$label answers"
              done
            - wait-for
            {{- range $hook.targets }}
            - {{ tpl . $ | quote }}
            {{- end }}
          {{- with $hook.resources }}
          resources: {{- toYaml . | nindent 12 }}
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
{{- end }}
