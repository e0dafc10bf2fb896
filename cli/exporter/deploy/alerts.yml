# SPDX-License-Identifier: GPL-2.0-only
#
# Alerts for pmucnt-exporter. They use the series that rules.yml records.
groups:
  - name: pmucnt.alerts
    rules:
      - alert: PmucntModuleUnreadable
        expr: pmucnt_up == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} can read neither the pmucnt module nor perf"
          description: Run pmucnt doctor there. After a kernel upgrade, check that DKMS rebuilt it.

      # A target that has left Prometheus's list has no "up", and so does not alert. One that has
      # never answered is known only by the name of its job.
      - alert: PmucntExporterGone
        expr: |
          group by (job, instance) (
            (present_over_time(pmucnt_up[1d]) unless on (job, instance) pmucnt_up)
            and on (job, instance) up
            or up{job=~".*pmucnt.*"} == 0
          )
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "pmucnt-exporter on {{ $labels.instance }} is gone"
          description: See its log, as with journalctl -u pmucnt-exporter.

      - alert: PmucntNothingCounted
        expr: |
          sum by (job, instance) (pmucnt_cpus{event="cycles", state="unsupported"})
          unless on (job, instance) pmucnt_cpus{event="cycles", state=~"ok|waiting|starved"}
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has no PMU, and counts nothing"
          description: A virtual machine has one only if its host provides it. Run pmucnt doctor there.

      - alert: PmucntCountersStarved
        expr: |
          sum by (job, instance, event) (pmucnt_cpus{state="starved"})
          or count by (job, instance, event) (pmucnt_event_state{state="starved"})
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has no counter for {{ $labels.event }} on {{ $value }} CPUs"
          description: Other pinned perf events hold them all. Run pmucnt doctor there.

      # The IPC of a nearly idle machine is noise, so this needs 0.5 GHz on the average CPU.
      - alert: PmucntIPCDropped
        expr: |
          instance:pmucnt_ipc:ratio_rate5m
          < 0.7 * quantile_over_time(0.5, instance:pmucnt_ipc:ratio_rate5m[1d] offset 1h)
          and instance:pmucnt_cycles:avg_rate5m > 5e8
        for: 15m
        labels:
          severity: info
        annotations:
          summary: 'IPC on {{ $labels.instance }} fell to {{ printf "%.2f" $value }}'
          description: That is over 30% below its median of the last day. Run pmucnt top there.

      # A workload that hardly runs has no steady IPC, so this needs 0.2 GHz of it.
      - alert: PmucntWorkloadIPCDropped
        expr: |
          workload:pmucnt_ipc:ratio_rate5m{name!=""}
          < 0.7 * quantile_over_time(0.5, workload:pmucnt_ipc:ratio_rate5m[1d] offset 1h)
          and workload:pmucnt_cycles:rate5m > 2e8
        for: 15m
        labels:
          severity: info
        annotations:
          summary: >-
            IPC of the {{ $labels.kind }} {{ $labels.name }} on {{ $labels.instance }}
            fell to {{ printf "%.2f" $value }}
          description: That is over 30% below its median of the last day. Run pmucnt top there.
