# SPDX-License-Identifier: GPL-2.0-only
#
# Recording rules for pmucnt-exporter. Counts are divided by the time for which they were counted
# rather than by the time between scrapes, so that a gap in counting does not read as a slower CPU.
groups:
  - name: pmucnt.rules
    rules:
      # Totals restart when the module is reloaded. Prometheus misses a restart if the new total has
      # already passed the old one, so a window that holds a reload is left out.
      - record: cpu_event:pmucnt_running_seconds:rate5m
        expr: |
          (rate(pmucnt_running_seconds_total[5m]) > 0)
          unless ignoring (cpu, event) (increase(pmucnt_exporter_module_reloads_total[5m]) > 0)

      - record: cpu:pmucnt_cycles:rate5m
        expr: |
          rate(pmucnt_cycles_total[5m])
          / ignoring (event) cpu_event:pmucnt_running_seconds:rate5m{event="cycles"}

      - record: cpu:pmucnt_instructions:rate5m
        expr: |
          rate(pmucnt_instructions_total[5m])
          / ignoring (event) cpu_event:pmucnt_running_seconds:rate5m{event="instructions"}

      # IPC is never made from half a pair: both events must have run for the same time, within 1%.
      - record: cpu:pmucnt_ipc:ratio_rate5m
        expr: |
          cpu:pmucnt_instructions:rate5m / (cpu:pmucnt_cycles:rate5m > 0)
          and
          abs(
            cpu_event:pmucnt_running_seconds:rate5m{event="cycles"}
            / ignoring (event) cpu_event:pmucnt_running_seconds:rate5m{event="instructions"}
            - 1
          ) < 0.01

      # With --per socket and its like, groups take the place of CPUs. Their running times are sums.
      - record: group:pmucnt_cycles:rate5m
        expr: |
          pmucnt_group_cpus * rate(pmucnt_group_cycles_total[5m])
          / ignoring (event) (rate(pmucnt_group_running_seconds_total{event="cycles"}[5m]) > 0)

      - record: group:pmucnt_instructions:rate5m
        expr: |
          pmucnt_group_cpus * rate(pmucnt_group_instructions_total[5m])
          / ignoring (event)
          (rate(pmucnt_group_running_seconds_total{event="instructions"}[5m]) > 0)

      - record: group:pmucnt_ipc:ratio_rate5m
        expr: |
          group:pmucnt_instructions:rate5m / (group:pmucnt_cycles:rate5m > 0)
          and
          abs(
            rate(pmucnt_group_running_seconds_total{event="cycles"}[5m])
            / ignoring (event) rate(pmucnt_group_running_seconds_total{event="instructions"}[5m])
            - 1
          ) < 0.01

      # The rates of those CPUs and groups that have an IPC.
      - record: paired:pmucnt_cycles:rate5m
        expr: |
          cpu:pmucnt_cycles:rate5m and cpu:pmucnt_ipc:ratio_rate5m
          or group:pmucnt_cycles:rate5m and group:pmucnt_ipc:ratio_rate5m

      - record: paired:pmucnt_instructions:rate5m
        expr: |
          cpu:pmucnt_instructions:rate5m and cpu:pmucnt_ipc:ratio_rate5m
          or group:pmucnt_instructions:rate5m and group:pmucnt_ipc:ratio_rate5m

      # A group's IPC is a ratio of sums over the CPUs that have one, not a mean of ratios.
      - record: socket:pmucnt_ipc:ratio_rate5m
        expr: |
          sum by (job, instance, socket) (
            (cpu:pmucnt_instructions:rate5m and cpu:pmucnt_ipc:ratio_rate5m)
            * on (job, instance, cpu) group_left (socket) pmucnt_cpu_info
          )
          /
          sum by (job, instance, socket) (
            (cpu:pmucnt_cycles:rate5m and cpu:pmucnt_ipc:ratio_rate5m)
            * on (job, instance, cpu) group_left (socket) pmucnt_cpu_info
          )
          or
          max by (job, instance, socket) (
            label_replace(
              group:pmucnt_ipc:ratio_rate5m{group=~"socket[0-9]+"},
              "socket", "$1", "group", "socket(.*)"
            )
          )

      - record: set:pmucnt_ipc:ratio_rate5m
        expr: |
          sum by (job, instance, set) (
            pmucnt_cpu_set_info * on (job, instance, cpu) group_left ()
            (cpu:pmucnt_instructions:rate5m and cpu:pmucnt_ipc:ratio_rate5m)
          )
          /
          sum by (job, instance, set) (
            pmucnt_cpu_set_info * on (job, instance, cpu) group_left ()
            (cpu:pmucnt_cycles:rate5m and cpu:pmucnt_ipc:ratio_rate5m)
          )

      - record: instance:pmucnt_ipc:ratio_rate5m
        expr: |
          sum without (cpu, group) (paired:pmucnt_instructions:rate5m)
          / sum without (cpu, group) (paired:pmucnt_cycles:rate5m)

      - record: job:pmucnt_ipc:ratio_rate5m
        expr: |
          sum by (job) (paired:pmucnt_instructions:rate5m) / sum by (job) (paired:pmucnt_cycles:rate5m)

      - record: instance:pmucnt_cycles:avg_rate5m
        expr: |
          avg without (cpu) (cpu:pmucnt_cycles:rate5m)
          or sum without (group) (group:pmucnt_cycles:rate5m) / sum without (group) (pmucnt_group_cpus)

      - record: instance:pmucnt_instructions:rate5m
        expr: |
          sum without (cpu) (cpu:pmucnt_instructions:rate5m)
          or sum without (group) (group:pmucnt_instructions:rate5m)

      # Time runs too fast where a restarted exporter has gone from perf's totals to older ones.
      - record: cpu:pmucnt_busy_pct:rate5m
        expr: |
          100 * sum without (source) (rate(pmucnt_busy_seconds_total[5m]))
          unless ignoring (event) (rate(pmucnt_running_seconds_total{event="cycles"}[5m]) > 1.1)
          unless on (job, instance) (increase(pmucnt_exporter_module_reloads_total[5m]) > 0)

      # The scheduler's idle time is too blunt to give the clock of a CPU that hardly ran.
      - record: cpu:pmucnt_busy_ghz:ratio_rate5m
        expr: |
          rate(pmucnt_clock_cycles_total[5m]) / (rate(pmucnt_clock_seconds_total[5m]) > 0) / 1e9
          and cpu:pmucnt_busy_pct:rate5m
          unless ignoring (source) (rate(pmucnt_busy_seconds_total{source="scheduler"}[5m]) < 0.05)

      - record: instance:pmucnt_busy_pct:avg_rate5m
        expr: |
          avg without (cpu) (cpu:pmucnt_busy_pct:rate5m)
          or 100 * sum without (group) (rate(pmucnt_group_busy_seconds_total[5m]))
          / sum without (group) (
            rate(pmucnt_group_busy_seconds_total[5m]) + rate(pmucnt_group_idle_seconds_total[5m]) > 0
          )

      - record: instance:pmucnt_busy_ghz:ratio_rate5m
        expr: |
          sum without (cpu) (cpu:pmucnt_busy_ghz:ratio_rate5m * cpu:pmucnt_busy_pct:rate5m)
          / sum without (cpu) (cpu:pmucnt_busy_pct:rate5m and cpu:pmucnt_busy_ghz:ratio_rate5m)

      # Of one kind, the workloads, [other] and [idle] add up to the machine.
      - record: workload:pmucnt_cycles:rate5m
        expr: |
          rate(pmucnt_workload_cycles_total[5m])
          unless on (job, instance) (increase(pmucnt_exporter_module_reloads_total[5m]) > 0)

      - record: workload:pmucnt_ipc:ratio_rate5m
        expr: |
          rate(pmucnt_workload_instructions_total[5m]) / (workload:pmucnt_cycles:rate5m > 0)
          and
          abs(
            rate(pmucnt_workload_running_seconds_total{event="cycles"}[5m])
            / ignoring (event) rate(pmucnt_workload_running_seconds_total{event="instructions"}[5m])
            - 1
          ) < 0.01
