apiVersion: v1
kind: Pod
metadata:
  name: {{ include "starter.fullname" . }}-test
  labels:
    {{- include "starter.labels" . | nindent 4 }}
    app.kubernetes.io/component: test
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "starter.pod" . | nindent 2 }}
  restartPolicy: Never
  activeDeadlineSeconds: 120
  containers:
    - name: test
      image: {{ .Values.test.image | quote }}
      imagePullPolicy: IfNotPresent
      command: [wget, -q, -O, "-"]
      args:
        - http://{{ include "starter.fullname" . }}:{{ .Values.service.port }}{{ .Values.healthPath }}
      securityContext: {{- toYaml .Values.securityContext | nindent 8 }}
