{{- /* Archives a volume before each upgrade. Its settings are under backupHook in values.yaml. */ -}}
{{- $hook := .Values.backupHook | default dict }}
{{- if dig "enabled" true $hook }}
{{- $name := printf "%s-%s" .Release.Name .Chart.Name }}
{{- if and .Chart.IsRoot (contains (printf "-%s-" .Chart.Name) (printf "-%s-" .Release.Name)) }}
{{- $name = .Release.Name }}
{{- end }}
{{- $name = regexReplaceAll "[^a-z0-9]+" (lower $name) "-" }}
{{- if gt (len $name) 47 }}
{{- $name = printf "%s-%s" (trunc 38 $name) (sha256sum $name | trunc 8) }}
{{- end }}
{{- $claim := tpl ($hook.claim | default "") . }}
{{- $destination := tpl ($hook.destinationClaim | default "") . }}
{{- $isSeparate := and $claim $destination (ne $claim $destination) }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}-backup-hook
  labels:
    app.kubernetes.io/instance: {{ .Release.Name | quote }}
    app.kubernetes.io/managed-by: {{ .Release.Service }}
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-weight: "-10"
    # A Job that fails stays to be looked at, until the next attempt.
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  activeDeadlineSeconds: {{ $hook.timeoutSeconds | default 300 | int }}
  template:
    metadata:
      # Without the release's own labels, so that no Service sends traffic here.
      labels:
        app.kubernetes.io/component: backup-hook
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      affinity:
        {{- with $hook.affinity }}
        {{- tpl (toYaml .) $ | nindent 8 }}
        {{- else }}
        # Most volumes can be mounted by one node at a time, so go where the application is.
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/instance: {{ .Release.Name | quote }}
        {{- end }}
      {{- with $hook.imagePullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: {{ $hook.runAsUser | default 65534 | int }}
        runAsGroup: {{ dig "runAsGroup" 65534 $hook | int }}
        {{- if $isSeparate }}
        # Makes the destination writable. The application's volume is then read-only, so its files keep their owners.
        fsGroup: {{ dig "runAsGroup" 65534 $hook | int }}
        fsGroupChangePolicy: OnRootMismatch
        {{- end }}
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: backup
          image: {{ $hook.image | default "busybox:latest" | quote }}
          imagePullPolicy: {{ $hook.imagePullPolicy | default "IfNotPresent" }}
          {{- if $claim }}
          command:
            - sh
            - -ec
            - |
              folder=$1 keep=$2
              archive=$(date -u +%Y%m%dT%H%M%SZ)-before-revision-{{ .Release.Revision }}.tar.gz
              mkdir -p "$folder"

              # Not every BusyBox has tar --exclude, so the entries are listed.
              cd /volume
              set --
              for entry in ./* ./.[!.]* ./..?*; do
                case $entry in ./.backups | ./lost+found) continue ;; esac
                if [ -e "$entry" ] || [ -L "$entry" ]; then set -- "$@" "$entry"; fi
              done
              [ $# -gt 0 ] || { echo "The volume is empty."; exit; }

              cd "$folder"
              # Only a whole archive gets its name, and only then do older ones go.
              trap 'rm -f partial' EXIT
              tar -czf partial -C /volume "$@"
              sync
              mv partial "$archive"
              echo "Saved $folder/$archive"
              [ "$keep" -eq 0 ] || printf '%s\n' *-before-revision-*.tar.gz | sort -r | tail -n "+$((keep + 1))" | xargs rm -f
            - backup
            - {{ if $isSeparate }}/backups/{{ $claim }}{{ else }}/volume/.backups{{ end }}
            - {{ dig "keep" 5 $hook | int | quote }}
          volumeMounts:
            - name: volume
              mountPath: /volume
            {{- if $isSeparate }}
            - name: backups
              mountPath: /backups
            {{- end }}
          {{- else }}
          command: [echo, "Nothing to back up: set backupHook.claim."]
          {{- end }}
          {{- with $hook.resources }}
          resources: {{- toYaml . | nindent 12 }}
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      {{- if $claim }}
      volumes:
        - name: volume
          persistentVolumeClaim:
            claimName: {{ quote $claim }}
            {{- if $isSeparate }}
            readOnly: true
        - name: backups
          persistentVolumeClaim:
            claimName: {{ quote $destination }}
            {{- end }}
      {{- end }}
{{- end }}
