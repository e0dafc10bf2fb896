# SPDX-License-Identifier: GPL-2.0-only
#
# Input for "promtool test rules". Samples are a minute apart.
rule_files:
  - ../../../cli/exporter/deploy/rules.yml
  - ../../../cli/exporter/deploy/alerts.yml
group_eval_order: [pmucnt.rules, pmucnt.alerts]

tests:
  - name: busy time is right with cycles counted half the time, and absent over a jump of the totals
    interval: 1m
    input_series:
      - series: pmucnt_group_running_seconds_total{job="j", instance="a", group="machine", event="cycles"}
        values: 0+30x10
      - series: pmucnt_group_busy_seconds_total{job="j", instance="a", group="machine"}
        values: 0+48x10
      - series: pmucnt_group_idle_seconds_total{job="j", instance="a", group="machine"}
        values: 0+12x10
      - series: pmucnt_running_seconds_total{job="j", instance="b", cpu="0", event="cycles"}
        values: 0+60x7 9000+60x2
      - series: pmucnt_busy_seconds_total{job="j", instance="b", cpu="0", source="scheduler"}
        values: 0+30x7 4500+30x2
    promql_expr_test:
      - expr: round(instance:pmucnt_busy_pct:avg_rate5m)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="j", instance="a"}', value: 80}

  - name: half idle at 4 GHz, beside a busy CPU and one that hardly ran
    interval: 1m
    input_series:
      - series: pmucnt_busy_seconds_total{job="j", instance="a", cpu="0", source="scheduler"}
        values: 0+30x10
      - series: pmucnt_clock_seconds_total{job="j", instance="a", cpu="0"}
        values: 0+30x10
      - series: pmucnt_clock_cycles_total{job="j", instance="a", cpu="0"}
        values: 0+120000000000x10
      - series: pmucnt_busy_seconds_total{job="j", instance="a", cpu="1", source="scheduler"}
        values: 0+60x10
      - series: pmucnt_clock_seconds_total{job="j", instance="a", cpu="1"}
        values: 0+60x10
      - series: pmucnt_clock_cycles_total{job="j", instance="a", cpu="1"}
        values: 0+60000000000x10
      - series: pmucnt_busy_seconds_total{job="j", instance="a", cpu="2", source="scheduler"}
        values: 0+0.06x10
      - series: pmucnt_clock_seconds_total{job="j", instance="a", cpu="2"}
        values: 0+0.06x10
      - series: pmucnt_clock_cycles_total{job="j", instance="a", cpu="2"}
        values: 0+60000000000x10
    promql_expr_test:
      - expr: round(cpu:pmucnt_busy_ghz:ratio_rate5m, 0.125)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="j", instance="a", cpu="0"}', value: 4}
          - {labels: '{job="j", instance="a", cpu="1"}', value: 1}
      - expr: round(instance:pmucnt_busy_pct:avg_rate5m)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="j", instance="a"}', value: 50}
      - expr: round(instance:pmucnt_busy_ghz:ratio_rate5m, 0.125)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="j", instance="a"}', value: 2}

  - name: a group's IPC is a ratio of sums
    interval: 1m
    input_series:
      - series: pmucnt_cycles_total{job="j", instance="a", cpu="0"}
        values: 0+180x10
      - series: pmucnt_instructions_total{job="j", instance="a", cpu="0"}
        values: 0+540x10
      - series: pmucnt_running_seconds_total{job="j", instance="a", cpu="0", event="cycles"}
        values: 0+60x10
      - series: pmucnt_running_seconds_total{job="j", instance="a", cpu="0", event="instructions"}
        values: 0+60x10
      - series: pmucnt_cycles_total{job="j", instance="a", cpu="1"}
        values: 0+60x10
      - series: pmucnt_instructions_total{job="j", instance="a", cpu="1"}
        values: 0+60x10
      - series: pmucnt_running_seconds_total{job="j", instance="a", cpu="1", event="cycles"}
        values: 0+60x10
      - series: pmucnt_running_seconds_total{job="j", instance="a", cpu="1", event="instructions"}
        values: 0+60x10
      - series: pmucnt_cycles_total{job="j", instance="b", cpu="0"}
        values: 0+240x10
      - series: pmucnt_instructions_total{job="j", instance="b", cpu="0"}
        values: 0+120x10
      - series: pmucnt_running_seconds_total{job="j", instance="b", cpu="0", event="cycles"}
        values: 0+60x10
      - series: pmucnt_running_seconds_total{job="j", instance="b", cpu="0", event="instructions"}
        values: 0+60x10
      - series: pmucnt_cpu_info{job="j", instance="a", cpu="0", socket="0"}
        values: 1+0x10
      - series: pmucnt_cpu_info{job="j", instance="a", cpu="1", socket="1"}
        values: 1+0x10
      - series: pmucnt_cpu_set_info{job="j", instance="a", cpu="0", set="all"}
        values: 1+0x10
      - series: pmucnt_cpu_set_info{job="j", instance="a", cpu="1", set="all"}
        values: 1+0x10
      - series: pmucnt_cpu_set_info{job="j", instance="a", cpu="1", set="db"}
        values: 1+0x10
    promql_expr_test:
      - expr: round(instance:pmucnt_ipc:ratio_rate5m, 0.125)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="j", instance="a"}', value: 2.5}
          - {labels: '{job="j", instance="b"}', value: 0.5}
      - expr: round(job:pmucnt_ipc:ratio_rate5m, 0.125)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="j"}', value: 1.5}
      - expr: round(socket:pmucnt_ipc:ratio_rate5m, 0.125)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="j", instance="a", socket="0"}', value: 3}
          - {labels: '{job="j", instance="a", socket="1"}', value: 1}
      - expr: round(set:pmucnt_ipc:ratio_rate5m, 0.125)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="j", instance="a", set="all"}', value: 2.5}
          - {labels: '{job="j", instance="a", set="db"}', value: 1}
      - expr: round(instance:pmucnt_cycles:avg_rate5m{instance="a"}, 0.125)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="j", instance="a"}', value: 2}
      - expr: round(instance:pmucnt_instructions:rate5m{instance="a"}, 0.125)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="j", instance="a"}', value: 10}

  - name: a gap in counting lowers no rate, and half a pair makes no IPC
    interval: 1m
    input_series:
      - series: pmucnt_cycles_total{job="j", instance="a", cpu="0"}
        values: 0+60x10
      - series: pmucnt_instructions_total{job="j", instance="a", cpu="0"}
        values: 0+120x10
      - series: pmucnt_running_seconds_total{job="j", instance="a", cpu="0", event="cycles"}
        values: 0+60x10
      - series: pmucnt_running_seconds_total{job="j", instance="a", cpu="0", event="instructions"}
        values: 0+60x10
      - series: pmucnt_cycles_total{job="j", instance="a", cpu="1"}
        values: 0+60x10
      - series: pmucnt_instructions_total{job="j", instance="a", cpu="1"}
        values: 0+240x6 _ _ 1680 1920
      - series: pmucnt_running_seconds_total{job="j", instance="a", cpu="1", event="cycles"}
        values: 0+60x10
      - series: pmucnt_running_seconds_total{job="j", instance="a", cpu="1", event="instructions"}
        values: 0+60x6 _ _ 420 480
    promql_expr_test:
      - expr: round(cpu:pmucnt_instructions:rate5m{cpu="1"}, 0.125)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="j", instance="a", cpu="1"}', value: 4}
      - expr: round(cpu:pmucnt_ipc:ratio_rate5m, 0.125)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="j", instance="a", cpu="0"}', value: 2}
      - expr: round(instance:pmucnt_ipc:ratio_rate5m, 0.125)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="j", instance="a"}', value: 2}

  - name: a reload that does not show in the totals makes no rate
    interval: 1m
    input_series:
      - series: pmucnt_cycles_total{job="j", instance="a", cpu="0"}
        values: 30+60x10
      - series: pmucnt_instructions_total{job="j", instance="a", cpu="0"}
        values: 40+120x10
      - series: pmucnt_running_seconds_total{job="j", instance="a", cpu="0", event="cycles"}
        values: 50 55+60x9
      - series: pmucnt_running_seconds_total{job="j", instance="a", cpu="0", event="instructions"}
        values: 50 55+60x9
      - series: pmucnt_exporter_module_reloads_total{job="j", instance="a"}
        values: 0 1+0x9
    promql_expr_test:
      - expr: cpu:pmucnt_cycles:rate5m
        eval_time: 3m
        exp_samples: []
      - expr: round(instance:pmucnt_ipc:ratio_rate5m, 0.125)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="j", instance="a"}', value: 2}

  - name: lasting faults alert and brief ones do not
    interval: 1m
    input_series:
      - series: pmucnt_up{job="j", instance="a"}
        values: 0+0x20
      - series: pmucnt_up{job="j", instance="b"}
        values: 1+0x15 0+0x4
      - series: pmucnt_event_state{job="j", instance="c", cpu="0", event="cycles", state="starved"}
        values: 1+0x20
      - series: pmucnt_event_state{job="j", instance="c", cpu="1", event="cycles", state="starved"}
        values: 1+0x20
      - series: pmucnt_event_state{job="j", instance="d", cpu="0", event="cycles", state="starved"}
        values: _x15 1+0x4
    alert_rule_test:
      - alertname: PmucntModuleUnreadable
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: j, instance: a, severity: warning}
            exp_annotations:
              summary: a can read neither the pmucnt module nor perf
              description: Run pmucnt doctor there. After a kernel upgrade, check that DKMS rebuilt it.
      - alertname: PmucntCountersStarved
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: j, instance: c, event: cycles, severity: warning}
            exp_annotations:
              summary: c has no counter for cycles on 2 CPUs
              description: Other pinned perf events hold them all. Run pmucnt doctor there.

  - name: no PMU alerts, and so does an exporter that is gone unless its target went too
    interval: 1m
    input_series:
      - series: pmucnt_cpus{job="j", instance="a", event="cycles", state="unsupported"}
        values: 4+0x20
      - series: pmucnt_cpus{job="j", instance="b", event="cycles", state="unsupported"}
        values: 2+0x20
      - series: pmucnt_cpus{job="j", instance="b", event="cycles", state="ok"}
        values: 2+0x20
      - series: pmucnt_up{job="node", instance="c"}
        values: 1 1 stale
      - series: up{job="node", instance="c"}
        values: 1+0x20
      - series: pmucnt_up{job="node", instance="retired"}
        values: 1 1 stale
      - series: up{job="node", instance="retired"}
        values: 1 1 stale
      - series: up{job="pmucnt", instance="never"}
        values: 0+0x20
      - series: up{job="database", instance="not ours"}
        values: 0+0x20
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="PmucntNothingCounted", instance="a"}', value: 1}
          - {labels: '{alertname="PmucntExporterGone", instance="c"}', value: 1}
          - {labels: '{alertname="PmucntExporterGone", instance="never"}', value: 1}

  - name: a socket of two CPUs weighs as much as they would, beside a machine that serves its CPU
    interval: 1m
    input_series:
      - series: pmucnt_group_cycles_total{job="j", instance="a", group="socket1"}
        values: 0+240x10
      - series: pmucnt_group_instructions_total{job="j", instance="a", group="socket1"}
        values: 0+480x10
      - series: pmucnt_group_running_seconds_total{job="j", instance="a", group="socket1", event="cycles"}
        values: 0+120x10
      - series: pmucnt_group_running_seconds_total{job="j", instance="a", group="socket1", event="instructions"}
        values: 0+120x10
      - series: pmucnt_group_busy_seconds_total{job="j", instance="a", group="socket1"}
        values: 0+30x10
      - series: pmucnt_group_idle_seconds_total{job="j", instance="a", group="socket1"}
        values: 0+90x10
      - series: pmucnt_group_cpus{job="j", instance="a", group="socket1"}
        values: 2+0x10
      - series: pmucnt_cycles_total{job="j", instance="b", cpu="0"}
        values: 0+240x10
      - series: pmucnt_instructions_total{job="j", instance="b", cpu="0"}
        values: 0+240x10
      - series: pmucnt_running_seconds_total{job="j", instance="b", cpu="0", event="cycles"}
        values: 0+60x10
      - series: pmucnt_running_seconds_total{job="j", instance="b", cpu="0", event="instructions"}
        values: 0+60x10
    promql_expr_test:
      - expr: round(job:pmucnt_ipc:ratio_rate5m, 0.125)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="j"}', value: 1.5}
      - expr: round(socket:pmucnt_ipc:ratio_rate5m, 0.125)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="j", instance="a", socket="1"}', value: 2}
      - expr: round(instance:pmucnt_cycles:avg_rate5m, 0.125)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="j", instance="a"}', value: 2}
          - {labels: '{job="j", instance="b"}', value: 4}
      - expr: round(instance:pmucnt_busy_pct:avg_rate5m)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="j", instance="a"}', value: 25}

  - name: a fall in IPC alerts on a busy machine and not on an idle one
    interval: 1m
    input_series:
      - series: pmucnt_cycles_total{job="j", instance="busy", cpu="0"}
        values: 0+60000000000x120
      - series: pmucnt_instructions_total{job="j", instance="busy", cpu="0"}
        values: 0+120000000000x90 10860000000000+60000000000x29
      - series: pmucnt_running_seconds_total{job="j", instance="busy", cpu="0", event="cycles"}
        values: 0+60x120
      - series: pmucnt_running_seconds_total{job="j", instance="busy", cpu="0", event="instructions"}
        values: 0+60x120
      - series: pmucnt_cycles_total{job="j", instance="idle", cpu="0"}
        values: 0+60x120
      - series: pmucnt_instructions_total{job="j", instance="idle", cpu="0"}
        values: 0+120x90 10860+60x29
      - series: pmucnt_running_seconds_total{job="j", instance="idle", cpu="0", event="cycles"}
        values: 0+60x120
      - series: pmucnt_running_seconds_total{job="j", instance="idle", cpu="0", event="instructions"}
        values: 0+60x120
    alert_rule_test:
      - alertname: PmucntIPCDropped
        eval_time: 90m
      - alertname: PmucntIPCDropped
        eval_time: 120m
        exp_alerts:
          - exp_labels: {job: j, instance: busy, severity: info}
            exp_annotations:
              summary: IPC on busy fell to 1.00
              description: That is over 30% below its median of the last day. Run pmucnt top there.

  - name: a workload alerts if its IPC falls, but not if it is always low, idle or half counted
    interval: 1m
    input_series:
      - series: pmucnt_workload_cycles_total{job="j", instance="a", kind="service", id="/db", name="db"}
        values: 0+60000000000x120
      - series: pmucnt_workload_instructions_total{job="j", instance="a", kind="service", id="/db", name="db"}
        values: 0+120000000000x90 10860000000000+60000000000x29
      - series: pmucnt_workload_running_seconds_total{job="j", instance="a", kind="service", id="/db", name="db", event="cycles"}
        values: 0+60x120
      - series: pmucnt_workload_running_seconds_total{job="j", instance="a", kind="service", id="/db", name="db", event="instructions"}
        values: 0+60x120
      - series: pmucnt_workload_cycles_total{job="j", instance="a", kind="service", id="/low", name="low"}
        values: 0+60000000000x120
      - series: pmucnt_workload_instructions_total{job="j", instance="a", kind="service", id="/low", name="low"}
        values: 0+6000000000x120
      - series: pmucnt_workload_running_seconds_total{job="j", instance="a", kind="service", id="/low", name="low", event="cycles"}
        values: 0+60x120
      - series: pmucnt_workload_running_seconds_total{job="j", instance="a", kind="service", id="/low", name="low", event="instructions"}
        values: 0+60x120
      - series: pmucnt_workload_cycles_total{job="j", instance="a", kind="service", id="/idle", name="idle"}
        values: 0+60x120
      - series: pmucnt_workload_instructions_total{job="j", instance="a", kind="service", id="/idle", name="idle"}
        values: 0+120x90 10860+60x29
      - series: pmucnt_workload_running_seconds_total{job="j", instance="a", kind="service", id="/idle", name="idle", event="cycles"}
        values: 0+60x120
      - series: pmucnt_workload_running_seconds_total{job="j", instance="a", kind="service", id="/idle", name="idle", event="instructions"}
        values: 0+60x120
      - series: pmucnt_workload_cycles_total{job="j", instance="a", kind="service", id="/half", name="half"}
        values: 0+60000000000x120
      - series: pmucnt_workload_instructions_total{job="j", instance="a", kind="service", id="/half", name="half"}
        values: 0+120000000000x90 10860000000000+60000000000x29
      - series: pmucnt_workload_running_seconds_total{job="j", instance="a", kind="service", id="/half", name="half", event="cycles"}
        values: 0+60x120
      - series: pmucnt_workload_running_seconds_total{job="j", instance="a", kind="service", id="/half", name="half", event="instructions"}
        values: 0+60x90 5430+30x29
      - series: pmucnt_workload_cycles_total{job="j", instance="a", kind="service", id="[other]"}
        values: 0+60000000000x120
      - series: pmucnt_workload_instructions_total{job="j", instance="a", kind="service", id="[other]"}
        values: 0+120000000000x90 10860000000000+60000000000x29
      - series: pmucnt_workload_running_seconds_total{job="j", instance="a", kind="service", id="[other]", event="cycles"}
        values: 0+60x120
      - series: pmucnt_workload_running_seconds_total{job="j", instance="a", kind="service", id="[other]", event="instructions"}
        values: 0+60x120
    alert_rule_test:
      - alertname: PmucntWorkloadIPCDropped
        eval_time: 90m
      - alertname: PmucntWorkloadIPCDropped
        eval_time: 120m
        exp_alerts:
          - exp_labels: {job: j, instance: a, kind: service, id: /db, name: db, severity: info}
            exp_annotations:
              summary: IPC of the service db on a fell to 1.00
              description: That is over 30% below its median of the last day. Run pmucnt top there.
