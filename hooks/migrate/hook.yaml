{{- /* Runs a migration with the application's image. Its settings are under migrateHook in values.yaml. */ -}}
{{- $hook := .Values.migrateHook | default dict }}
{{- if dig "enabled" true $hook }}
{{- $name := printf "%s-%s" .Release.Name .Chart.Name }}
{{- if and .Chart.IsRoot (contains (printf "-%s-" .Chart.Name) (printf "-%s-" .Release.Name)) }}
{{- $name = .Release.Name }}
{{- end }}
{{- $name = regexReplaceAll "[^a-z0-9]+" (lower $name) "-" }}
{{- if gt (len $name) 47 }}
{{- $name = printf "%s-%s" (trunc 38 $name) (sha256sum $name | trunc 8) }}
{{- end }}

{{- /* Charts name their image in a few usual ways. */}}
{{- $image := $hook.image | default .Values.image }}
{{- $pullPolicy := $hook.imagePullPolicy }}
{{- if kindIs "map" $image }}
{{- $parts := $image }}
{{- $pullPolicy = $pullPolicy | default $parts.pullPolicy }}
{{- $image = $parts.repository | default $parts.name }}
{{- if $image }}
{{- with (.Values.global).imageRegistry | default $parts.registry }}
{{- $image = printf "%v/%v" . $image }}
{{- end }}
{{- with $parts.tag | default .Chart.AppVersion }}
{{- $image = printf "%v:%v" $image . }}
{{- end }}
{{- with $parts.digest }}
{{- $image = printf "%v@%v" $image . }}
{{- end }}
{{- end }}
{{- end }}

{{- /* The application's image may have no shell to say that there is nothing to do. */}}
{{- $command := $hook.command }}
{{- if not $command }}
{{- $image = "busybox:latest" }}
{{- $pullPolicy = "IfNotPresent" }}
{{- $command = list "echo" "Nothing to migrate: set migrateHook.command." }}
{{- end }}

{{- $pullSecrets := list }}
{{- range $secrets := list $hook.imagePullSecrets .Values.imagePullSecrets }}
{{- if kindIs "slice" $secrets }}
{{- range $secrets }}
{{- $pullSecrets = append $pullSecrets (kindIs "string" . | ternary (dict "name" .) .) | uniq }}
{{- end }}
{{- end }}
{{- end }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}-migrate-hook
  labels:
    app.kubernetes.io/instance: {{ .Release.Name | quote }}
    app.kubernetes.io/managed-by: {{ .Release.Service }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-5"
    # A Job that fails stays to be looked at, until the next attempt.
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  activeDeadlineSeconds: {{ $hook.timeoutSeconds | default 300 | int }}
  template:
    metadata:
      # Without the release's own labels, so that no Service sends traffic here.
      labels:
        app.kubernetes.io/component: migrate-hook
    spec:
      restartPolicy: Never
      {{- with $hook.serviceAccountName }}
      serviceAccountName: {{ tpl . $ | quote }}
      {{- else }}
      automountServiceAccountToken: false
      {{- end }}
      {{- with $pullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: {{ $hook.runAsUser | default 65534 | int }}
        runAsGroup: {{ dig "runAsGroup" 65534 $hook | int }}
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: migrate
          image: {{ tpl (required "set migrateHook.image to the application's image" $image) . | quote }}
          imagePullPolicy: {{ $pullPolicy | default "IfNotPresent" }}
          command: {{- toYaml $command | nindent 12 }}
          {{- with $hook.env }}
          env: {{- tpl (toYaml .) $ | nindent 12 }}
          {{- end }}
          {{- with $hook.envFrom }}
          envFrom: {{- tpl (toYaml .) $ | nindent 12 }}
          {{- end }}
          volumeMounts:
            - name: tmp
              mountPath: /tmp
          {{- with $hook.resources }}
          resources: {{- toYaml . | nindent 12 }}
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      volumes:
        - name: tmp
          emptyDir: {}
{{- end }}
