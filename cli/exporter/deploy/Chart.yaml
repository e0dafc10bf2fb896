# SPDX-License-Identifier: GPL-2.0-only
# This directory is also a Helm chart, so that its rules and dashboard exist once.
apiVersion: v2
name: pmucnt
description: Cycles, instructions and IPC of each node and pod, for Prometheus
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
