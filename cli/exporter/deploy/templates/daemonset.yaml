# SPDX-License-Identifier: GPL-2.0-only
{{- $named := or (has "pod" .Values.workloads) (has "container" .Values.workloads) }}
{{- if and .Values.tls.requireClientCertificates (not .Values.tls.secretName) }}
{{- fail "tls.requireClientCertificates needs tls.secretName" }}
{{- end }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "pmucnt.metadata" (list . dict) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "pmucnt.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "pmucnt.selector" . | nindent 8 }}
    spec:
      # The module's netlink answers only there. Its device would need a privileged container.
      hostNetwork: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      priorityClassName: {{ .Values.priorityClassName | quote }}
      {{- if .Values.module.load }}
      initContainers:
        - name: module
          {{- include "pmucnt.container" (list . (list "SYS_MODULE")) | nindent 10 }}
          command: [sh, -c, 'modprobe pmucnt "$@" || echo "going on without the module"', sh]
          args: {{ toJson .Values.module.parameters }}
          volumeMounts:
            - {name: modules, mountPath: /lib/modules, readOnly: true}
      {{- end }}
      containers:
        - name: exporter
          {{- include "pmucnt.container" (list . .Values.capabilities) | nindent 10 }}
          args:
            - "--listen=[$(HOST_IP)]:{{ .Values.port }}"
            - "--per={{ .Values.cpus }},{{ join "," .Values.workloads | default "none" }}"
            {{- if .Values.tls.secretName }}
            - --tls-cert=/tls/tls.crt
            - --tls-key=/tls/tls.key
            {{- end }}
            {{- if .Values.tls.requireClientCertificates }}
            - --tls-client-ca=/tls/ca.crt
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: HOST_IP
              valueFrom: {fieldRef: {fieldPath: status.hostIP}}
          ports:
            - {name: metrics, containerPort: {{ .Values.port }}}
          readinessProbe:
            tcpSocket: {port: metrics}
          volumeMounts:
            {{- if $named }}
            - {name: pod-logs, mountPath: /var/log/pods, readOnly: true}
            - {name: container-logs, mountPath: /var/log/containers, readOnly: true}
            {{- end }}
            {{- if .Values.tls.secretName }}
            - {name: tls, mountPath: /tls, readOnly: true}
            {{- end }}
      volumes:
        {{- if $named }}
        - {name: pod-logs, hostPath: {path: /var/log/pods, type: Directory}}
        - {name: container-logs, hostPath: {path: /var/log/containers, type: Directory}}
        {{- end }}
        {{- if .Values.module.load }}
        - {name: modules, hostPath: {path: /lib/modules, type: Directory}}
        {{- end }}
        {{- with .Values.tls.secretName }}
        - {name: tls, secret: {secretName: {{ quote . }}, defaultMode: 256}}
        {{- end }}
