{{- /* Fails an install or upgrade unless the application answers as it should. Its settings are under smokeTestHook in values.yaml. */ -}}
{{- $hook := .Values.smokeTestHook | default dict }}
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
  name: {{ $name }}-smoke-test-hook
  labels:
    app.kubernetes.io/instance: {{ .Release.Name | quote }}
    app.kubernetes.io/managed-by: {{ .Release.Service }}
  annotations:
    helm.sh/hook: post-install,post-upgrade
    helm.sh/hook-weight: "20"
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
        app.kubernetes.io/component: smoke-test-hook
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
        - name: smoke-test
          image: {{ $hook.image | default "busybox:latest" | quote }}
          imagePullPolicy: {{ $hook.imagePullPolicy | default "IfNotPresent" }}
          command:
            - sh
            - -c
            - |
              passes() { # URL TEXT
                body=$(timeout 10 wget -q -O - "$1") || return
                case $body in
                  *"$2"*) ;;
                  *) echo "the answer lacks \"$2\""; return 1 ;;
                esac
              }

              [ $# -gt 0 ] || echo "Nothing to check: set smokeTestHook.checks."
              # Without --wait the application may still be starting, so each check is tried again.
              deadline=$(($(date +%s) + {{ $timeout }}))
              while [ $# -gt 0 ]; do
                label=$(echo "$1" | sed 's|//[^/]*@|//|; s|?.*||') # without credentials
                until problem=$(passes "$1" "$2" 2>&1); do
                  if [ "$(date +%s)" -ge "$deadline" ]; then
                    echo "FAILED $label: ${problem:-timed out}"
                    exit 1
                  fi
                  sleep 1
                done
                echo "ok $label"
                shift 2
              done
            - smoke-test
            {{- range $hook.checks }}
            - {{ tpl (required "each of smokeTestHook.checks needs a url" .url) $ | quote }}
            - {{ tpl (.contains | default "" | toString) $ | quote }}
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
