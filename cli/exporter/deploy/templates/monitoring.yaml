# SPDX-License-Identifier: GPL-2.0-only
{{- if and .Values.podMonitor.enabled (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/PodMonitor") }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "pmucnt.metadata" (list . .Values.podMonitor.labels) | nindent 2 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "pmucnt.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      interval: {{ .Values.podMonitor.interval }}
      honorLabels: true
      {{- if .Values.tls.secretName }}
      scheme: https
      tlsConfig: {{ toJson .Values.podMonitor.tlsConfig }}
      {{- end }}
      relabelings:
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: instance}
        # The exporter's own would be taken for those of a workload that has none.
        - {action: labeldrop, regex: namespace|pod|container}
{{- end }}
{{- if and .Values.rules.enabled (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/PrometheusRule") }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "pmucnt.metadata" (list . .Values.rules.labels) | nindent 2 }}
spec:
  groups:
    {{- concat (.Files.Get "rules.yml" | fromYaml).groups (.Files.Get "alerts.yml" | fromYaml).groups
        | toYaml | nindent 4 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "pmucnt.metadata" (list . .Values.dashboard.labels) | nindent 2 }}
data:
  pmucnt.json: {{ .Files.Get "dashboard.json" | quote }}
{{- end }}
