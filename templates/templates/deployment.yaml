apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "starter.fullname" . }}
  labels: {{- include "starter.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels: {{- include "starter.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "starter.selectorLabels" . | nindent 8 }}
    spec:
      {{- include "starter.pod" . | nindent 6 }}
      {{- if and .Values.persistence.enabled (eq .Values.persistence.accessMode "ReadWriteOnce") }}
      # Only one node at a time can mount the volume, so the pods keep together.
      affinity:
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {{- include "starter.selectorLabels" . | nindent 20 }}
      {{- end }}
      containers:
        - name: server
          {{- include "starter.container" . | nindent 10 }}
          {{- with .Values.command }}
          command: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - name: http
              containerPort: {{ .Values.containerPort }}
          readinessProbe:
            httpGet:
              path: {{ .Values.healthPath }}
              port: http
            periodSeconds: 5
          volumeMounts:
            - name: data
              mountPath: {{ .Values.persistence.mountPath }}
      volumes:
        - name: data
          {{- if .Values.persistence.enabled }}
          persistentVolumeClaim:
            claimName: {{ include "starter.fullname" . }}
          {{- else }}
          emptyDir: {}
          {{- end }}
