# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154
# The rows of "compare" that charge cgroups. They unload the module, and so run only in a guest.

switch_cost() {
	figures bench_switch "$@"
	calc "$(figure two-switches) / 2"
}

# added_by BASE CGROUP CGROUP COMMAND...: to a switch between the two, which costs BASE without it.
added_by() {
	base=$1 from=$2 to=$3
	shift 3
	beside "$@"
	sleep 2
	cost=$(switch_cost "$from" "$to")
	end_watchers
	calc "$cost - $base"
}

rows_cgroups() {
	echo +pids >/sys/fs/cgroup/cgroup.subtree_control
	# The scheduler goes on calling perf for a second after the last event has closed.
	sleep 3
	switch_cost /one /two >/dev/null
	between=$(switch_cost /one /two)
	within=$(switch_cost /one /one)
	ours=$(added_by "$between" /one /two pmucnt show --per cgroup -I 60s)
	ours_within=$(added_by "$within" /one /one pmucnt show --per cgroup -I 60s)
	by_process=$(added_by "$within" /one /one pmucnt show --per process -I 60s)

	# At each switch perf would take the module's events off the PMU and put them back too.
	rmmod pmucnt
	set -- stat -a -e cycles,instructions --for-each-cgroup one,two -I 60000
	peer=$(added_by "$between" /one /two perf "$@")
	row "added to a switch between cgroups" "$ours" "" "$peer" 8
	peer=$(added_by "$between" /one /two "$BENCH_PEERS/perf" "$@" --bpf-counters)
	row "  beside BPF counters" "$ours" "" "$peer" 3
	peer=$(added_by "$within" /one /one "$BENCH_PEERS/perf" "$@" --bpf-counters)
	row "added to a switch within one (limit 60)" "$ours_within"
	row "  what BPF counters add to it, which is only noise" "$peer"
	row "  between processes, when they are charged" "$by_process"
	modprobe pmucnt

	bench_switch /few 100 visit
	cgroup_interval "an interval of stat over 100 cgroups that never run"
	beside bench_switch /few 100 dwell
	quiet=$idle
	idle=$(idle_second 3)
	cgroup_interval "the same when each runs in each interval"
	idle=$quiet
	end_watchers
}

cgroup_interval() {
	work=$1
	set -- -a '-x,' -e cycles,instructions --for-each-cgroup \
		"$(seq -s, 0 99 | sed 's|[0-9][0-9]*|few/&|g')" -I 100 --interval-count
	ours=$(step 2 22 0.1 pmucnt stat "$@")
	rmmod pmucnt
	peer=$(step 2 12 0.1 perf stat "$@")
	row "$work" "$ours" "$(floor 1 100)" "$peer" 15
	peer=$(step 2 22 0.1 "$BENCH_PEERS/perf" stat --bpf-counters "$@")
	row "  beside BPF counters" "$ours" "" "$peer" 1
	modprobe pmucnt
}

slab_kib() { awk '/^SUnreclaim:/ { print $2 }' /proc/meminfo; }

rows_crowd() {
	sleep 3
	switch_cost /one /two >/dev/null
	beside pmucnt show --per cgroup -G one -I 600s
	bench_switch /many 10000 visit
	charged=$(switch_cost /one /two)
	peak=$(slab_kib)
	# The ledgers shrink by half each second.
	sleep 30
	held=$(slab_kib)
	end_watchers
	freed=$(slab_kib)
	row "added to a switch, with 10,000 cgroups that have run" \
		"$(calc "$charged - $(switch_cost /one /two)")"
	row "bytes for a cgroup, for each CPU (limit 64)" \
		"$(calc "($held - $freed) * 1024 / 10000 / $cpus")"
	row "  just after all have run" "$(calc "($peak - $freed) * 1024 / 10000 / $cpus")"
}
