{{- /* SPDX-License-Identifier: GPL-2.0-only */ -}}
{{- define "pmucnt.name" -}}
{{- ternary .Release.Name (printf "%s-pmucnt" .Release.Name) (contains "pmucnt" .Release.Name)
    | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "pmucnt.selector" -}}
app.kubernetes.io/name: pmucnt
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- /* Takes a list of the context and further labels. */ -}}
{{- define "pmucnt.metadata" -}}
{{- $root := first . -}}
name: {{ include "pmucnt.name" $root }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "pmucnt.selector" $root | nindent 2 }}
  app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $root.Release.Service }}
  {{- with last . }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end -}}

{{- /* Takes a list of the context and capabilities. Kubernetes gives those only to user 0. */ -}}
{{- define "pmucnt.container" -}}
{{- $root := first . -}}
image: "{{ $root.Values.image.repository }}:{{ $root.Values.image.tag | default $root.Chart.AppVersion }}"
imagePullPolicy: {{ $root.Values.image.pullPolicy }}
resources: {{ toJson $root.Values.resources }}
securityContext:
  runAsUser: 0
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  seccompProfile: {{ toJson $root.Values.seccompProfile }}
  capabilities:
    drop: [ALL]
    add: {{ toJson (last .) }}
{{- end -}}
