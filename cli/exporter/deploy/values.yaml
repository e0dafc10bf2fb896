# SPDX-License-Identifier: GPL-2.0-only

# "make image" builds it. Push it to a registry of yours, or import it on each node.
image:
  repository: localhost/pmucnt
  tag: ""  # the chart's appVersion
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The pod has the node's network, and listens on the node's own address.
port: 9785
# cpu, core, llc, die, socket, node, type or machine.
cpus: socket
# Any of pod, container and service. They need the module; their names are read from /var/log.
workloads: [pod]
extraArgs: []

# A secret with tls.crt, tls.key and ca.crt, as cert-manager makes them.
tls:
  secretName: ""
  requireClientCertificates: false

# Load the module that each node has installed, as by DKMS. A node without it uses perf.
module:
  load: false
  parameters: []  # such as events=branches

# Debian's kernel.perf_event_paranoid=3 needs SYS_ADMIN for perf, though not for the module.
capabilities: [PERFMON]
seccompProfile:
  type: RuntimeDefault

# These two are made only in a cluster that has Prometheus Operator's resources.
podMonitor:
  enabled: true
  labels: {}
  interval: 30s
  tlsConfig: {}
rules:
  enabled: true
  labels: {}

# A ConfigMap for Grafana's sidecar.
dashboard:
  enabled: true
  labels:
    grafana_dashboard: "1"

resources:
  requests:
    cpu: 5m
    memory: 32Mi
  limits:
    memory: 256Mi
nodeSelector:
  kubernetes.io/os: linux
tolerations:
  - operator: Exists
priorityClassName: ""
