{{/* The name of the release's objects. It leaves room for a suffix within the 63 characters of a label. */}}
{{- define "starter.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (eq .Release.Name .Chart.Name) -}}
{{- regexReplaceAll "[^a-z0-9]+" (lower $name) "-" | trunc 53 | trimSuffix "-" -}}
{{- end }}

{{- define "starter.instanceLabels" -}}
app.kubernetes.io/name: {{ .Chart.Name | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "starter.labels" -}}
{{ include "starter.instanceLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | replace "+" "_" | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The component keeps the pods of hooks and tests out of the Service. */}}
{{- define "starter.selectorLabels" -}}
{{ include "starter.instanceLabels" . }}
app.kubernetes.io/component: server
{{- end }}

{{/* What all of the chart's pods have in common. */}}
{{- define "starter.pod" -}}
automountServiceAccountToken: false
securityContext: {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- with .Values.imagePullSecrets }}
imagePullSecrets: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* What the application's container shares with that of its migration. */}}
{{- define "starter.container" -}}
image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
env:
  - name: PORT
    value: {{ .Values.containerPort | quote }}
  {{- with .Values.env }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
resources: {{- toYaml .Values.resources | nindent 2 }}
securityContext: {{- toYaml .Values.securityContext | nindent 2 }}
{{- end }}
