#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# pmucnt-exporter with no PMU, through perf, moving to the module, and by groups of CPUs.
# guests: x86_64
# shellcheck source=selftests/common/ktap.sh disable=SC2317
. "$(dirname "$0")/../common/ktap.sh"

need_simulable
cd "$tmp" || exit
server=

cleanup() {
	[ -z "$server" ] || kill "$server"
	cpu_online 1
}

start() {
	: >log
	"$@" --listen 127.0.0.1:0 2>log &
	server=$!
	must wait_for grep -q serving log
	port=$(sed -n 's|.*127.0.0.1:\([0-9]*\)/metrics|\1|p' log)
}

stop() {
	kill "$server"
	wait "$server"
	server=
}

serves() { ${enter-} wget -q -O page "http://127.0.0.1:$port/metrics" && grep -q "^$1" page; }
reads_by() { serves "pmucnt_exporter_source_info{source=\"$1\"}"; }
value() { awk -v name="$1" '$1 == name { print $2 }' page; }
divide() { awk -v a="$(value "$1")" -v b="$(value "$2")" 'BEGIN { printf "%.3f", a / b }'; }
is_below() { awk -v a="$1" -v b="$2" 'BEGIN { exit !(a != "" && a + 0 < b + 0) }'; }
running='pmucnt_running_seconds_total{cpu="1",event="cycles"}'
has_run() { serves pmucnt_up && is_below "$1" "$(value "$running")"; }
check_rate() { check_near "$1" 2000000000 "$(divide 'pmucnt_cycles_total{cpu="1"}' "$running")" 10; }

run pmucnt-exporter --once
check_match "--once fails on a machine with no PMU" '^1 .*nothing was counted' \
	"$status $(echo "$err" | tail -1)"
check "and says so to the alert" grep -qx 'pmucnt_cpus{state="unsupported",event="cycles"} 4' "$tmp/out"

must load_module pmucnt_sim
run pmucnt-exporter --once --textfile file
check_eq "perf's totals are not written as if they lasted" "1 pmucnt_up 0" "$status $(grep ^pmucnt_up file)"
run pmucnt-exporter --once --source netlink
check_eq "a source that was named is kept to" 1 "$status"

start pmucnt-exporter -e 'Instructions, branches' --per pod
check "without the module it reads through perf" reads_by perf
check "and warns that it has no workloads" grep -q 'no workloads' log
must wait_for has_run 1
check_rate "with the known rate"
check_near "and the events that were asked for" 0.1 \
	"$(divide 'pmucnt_events_total{cpu="1",event="branches"}' 'pmucnt_cycles_total{cpu="1"}')" 5
must load_module pmucnt events=branches
check "it moves to the module" wait_for reads_by netlink
check "and then has workloads" serves pmucnt_workload_cycles_total
check "which was no reload" serves "pmucnt_exporter_module_reloads_total 0"
check_eq "perf's events are gone" 12 "$(sim_get events)"
must rmmod pmucnt
check "it moves back" wait_for reads_by perf
stop

must load_module pmucnt track=cgroups
start pmucnt-exporter -e branches
check "an event that is not tracked is leased, in place of workloads" reads_by netlink
stop
must rmmod pmucnt

# The module has been counting for a while when its node comes within reach.
must load_module pmucnt
must mv /dev/pmucnt /dev/hidden
# shellcheck disable=SC2016
start unshare --net sh -c 'ip link set lo up && exec pmucnt-exporter "$@"' sh
enter="nsenter --net=/proc/$server/ns/net"
must wait_for has_run 3
must mv /dev/hidden /dev/pmucnt
check "with a network of its own it moves to the device" wait_for reads_by device
check "and the module's earlier counts are left out" is_below "$(value "$running")" 3
must wait_for has_run 1
check_rate "with the known rate"
stop
enter=

cycles='pmucnt_group_cycles_total{group="machine"}'
start pmucnt-exporter --per Machine -M ipc
check "--per machine serves sums" wait_for serves 'pmucnt_group_cpus{group="machine"} 4'
check_near "with the known IPC" 1.5 "$(divide 'pmucnt_group_instructions_total{group="machine"}' "$cycles")" 5
check_near "also as a metric" 1.5 "$(value 'pmucnt_group_metric{group="machine",metric="ipc"}')" 5
check_eq "and nothing for each CPU" 0 "$(grep -c 'cpu="' page)"
before=$(value "$cycles")
must cpu_offline 1
check "a CPU that goes leaves the group" wait_for serves 'pmucnt_group_cpus{group="machine"} 3'
check "but takes no counts with it" is_below "$before" "$(value "$cycles")"
stop
finish
