{{- /* Tells a webhook that an install, upgrade or rollback has failed. Its settings are under notifyHook in values.yaml. */ -}}
{{- $hook := .Values.notifyHook | default dict }}
{{- if dig "enabled" true $hook }}
{{- $name := printf "%s-%s" .Release.Name .Chart.Name }}
{{- if and .Chart.IsRoot (contains (printf "-%s-" .Chart.Name) (printf "-%s-" .Release.Name)) }}
{{- $name = .Release.Name }}
{{- end }}
{{- $name = regexReplaceAll "[^a-z0-9]+" (lower $name) "-" }}
{{- if gt (len $name) 47 }}
{{- $name = printf "%s-%s" (trunc 38 $name) (sha256sum $name | trunc 8) }}
{{- end }}
{{- $timeout := $hook.timeoutSeconds | default 30 | int }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}-notify-hook
  labels:
    app.kubernetes.io/instance: {{ .Release.Name | quote }}
    app.kubernetes.io/managed-by: {{ .Release.Service }}
  annotations:
    helm.sh/hook: on-failure
    helm.sh/hook-weight: "0"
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
        app.kubernetes.io/component: notify-hook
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
        - name: notify
          image: {{ $hook.image | default "busybox:latest" | quote }}
          imagePullPolicy: {{ $hook.imagePullPolicy | default "IfNotPresent" }}
          command:
            - sh
            - -c
            - |
              # The failure holds whatever a container logged, so it is never run, nor let out of its quotes.
              json() {
                printf '%s\n' "$1" | tr '\t' ' ' | tr -d '\001-\011\013-\037' | sed 's/[\\"]/\\&/g' |
                  awk '{ printf "%s%s", (NR > 1 ? "\\n" : "\""), $0 } END { printf "\"" }'
              }
              # A chat takes no mention or link from a block of code, once these cannot end it or start a tag.
              for_chat() {
                printf '```\n%s\n```' "$(printf '%s\n' "$1" | tr '`' "'" | sed 's/&/\&amp;/g; s/</\&lt;/g; s/>/\&gt;/g')"
              }
              post() {
                if command -v curl >/dev/null; then
                  curl -fsSg -m {{ $timeout }} -o /dev/null -H 'Content-Type: application/json' --data-raw "$1" "$URL"
                else
                  timeout {{ $timeout }} wget -q -O /dev/null --header 'Content-Type: application/json' --post-data "$1" "$URL"
                fi
              }

              title="The $HOOKRUN_OPERATION of $RELEASE in namespace $NAMESPACE failed"
              title="$title (revision $HOOKRUN_REVISION, phase $HOOKRUN_FAILED_PHASE)"
              URL=$(printf '%s' "$URL" | tr -d '\r\n') # a Secret made from a file ends in a newline
              case $URL in
                http://* | https://*) ;;
                "") printf '%s:\n%s\n' "$title" "$HOOKRUN_FAILURE"; echo "Nobody was told: set notifyHook.urlSecret.name."; exit ;;
                *) echo "The webhook's address must start with https:// or http://."; exit 1 ;;
              esac
              text=$(printf '%s\n%s' "$title" "$(for_chat "$HOOKRUN_FAILURE")")
              post "$(printf '{"text":%s,"release":%s,"namespace":%s,"operation":%s,"revision":%s,"phase":%s,"failure":%s}' \
                "$(json "$text")" "$(json "$RELEASE")" "$(json "$NAMESPACE")" "$(json "$HOOKRUN_OPERATION")" \
                "$(json "$HOOKRUN_REVISION")" "$(json "$HOOKRUN_FAILED_PHASE")" "$(json "$HOOKRUN_FAILURE")")" ||
                { echo "The webhook did not take the message."; exit 1; }
              echo "Sent: $title"
          # hookrun adds the variables that start with HOOKRUN_.
          env:
            - name: RELEASE
              value: {{ .Release.Name | quote }}
            - name: NAMESPACE
              value: {{ .Release.Namespace | quote }}
            - name: URL
              {{- with ($hook.urlSecret).name }}
              valueFrom:
                secretKeyRef:
                  name: {{ tpl . $ | quote }}
                  key: {{ $hook.urlSecret.key | default "url" | quote }}
              {{- else }}
              value: {{ tpl ($hook.url | default "") $ | quote }}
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
