{{- if .Values.migration.enabled }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "starter.fullname" . }}-migration
  labels: {{- include "starter.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "0"
    {{- with .Values.migration.needs }}
    hookrun/needs: {{ tpl (join "," .) $ | quote }}
    {{- end }}
    # A Job that fails stays to be looked at, until the next attempt.
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  activeDeadlineSeconds: {{ .Values.migration.timeoutSeconds }}
  template:
    metadata:
      labels:
        {{- include "starter.labels" . | nindent 8 }}
        app.kubernetes.io/component: migration
    spec:
      {{- include "starter.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: migration
          {{- include "starter.container" . | nindent 10 }}
          command: {{- toYaml .Values.migration.command | nindent 12 }}
{{- end }}
