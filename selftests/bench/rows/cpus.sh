# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154
# The rows of "compare" that read every CPU.

rows_snapshot() {
	figures bench_snapshot "$cpus"
	row "fresh snapshot, all busy" "$(figure fresh)" "$(figure floor)" "$(figure plain)" \
		"$(at 2.2 2.7 3)"
	figures bench_snapshot $((cpus > 16 ? 4 : 1))
	row "fresh snapshot, most idle" "$(figure fresh)" "$(figure floor)" "$(figure plain)"
	row "  not waking them" "$(figure no-wake)" "$(figure call)" "$(figure plain)" "$(at '' '' 15)"
	row "mapped snapshot, up to an interval old" "$(figure mapped)" 0 "$(figure plain)" 150
}

rows_upkeep() {
	refresh=$(step 10 310 0.01 bench_readers map 1 10)
	row "one refresh of a mapping (limit 12,000 at 4 CPUs)" "$refresh" "$(floor 1 10)"
	# On one CPU, since the cost of a tick depends on where it falls.
	with=$(step 100 5100 0.001 taskset 1 bench_readers nap-no-wake 1 1)
	without=$(step 100 5100 0.001 taskset 1 bench_readers nap 1 1)
	entries=$(taskset 1 bench_readers entries 1 1 5000)
	row "added to an idle entry by not waking (limit 600)" "$(calc "($with - $without) / $entries")"
}

rows_stat() {
	set -- -a -A '-x,' -e cycles,instructions -I 100 --interval-count
	ours=$(step 2 102 0.1 pmucnt stat "$@")
	peer=$(step 2 22 0.1 perf stat "$@")
	row "an interval of stat -a -A -x, -I 100" "$ours" "$(floor 1 100)" "$peer" "$(at 18 30 40)"
	if has_peer perf; then
		peer=$(step 2 42 0.1 "$BENCH_PEERS/perf" stat --bpf-counters "$@")
		row "  beside BPF counters" "$ours" "" "$peer" 1
	fi
	ours=$(meter pmucnt stat "$@" 1)
	peer=$(meter perf stat "$@" 1)
	row "stat from start to exit, with one interval" "$ours" "$(meter sleep 0.1)" "$peer" 12
	if has_peer perf; then
		peer=$(meter "$BENCH_PEERS/perf" stat --bpf-counters "$@" 1)
		row "  beside BPF counters" "$ours" "" "$peer" 1
	fi
}

# sixteen_stats COMMAND...: what a second costs while 16 of them print once in each.
sixteen_stats() {
	for _ in $(seq 16); do beside "$@" -a -A '-x,' -e cycles,instructions -I 1000; done
	sleep 5
	second=$(idle_second 10)
	end_watchers
	calc "$second - $idle"
}

rows_subscribers() {
	ours=$(step 20 120 0.01 bench_readers subscribe 16 10)
	peer=$(step 20 60 0.01 bench_readers plain 16 10)
	all=$(floor 16 10) one=$(floor 1 10)
	row "a tick of 16 subscribers at 10 ms" "$ours" "$all" "$peer" "$(at 2.5 5 12)"
	batched=$(step 20 220 0.01 bench_readers batches 16 10)
	row "  woken for ten samples at a time" "$batched" \
		"${all:+$(calc "$one + ($all - $one) / 10")}" "$peer"
	peer=$(step 20 60 0.01 bench_readers plain-shared 16 10)
	row "  beside plain readers that share their events" "$ours" "" "$peer"
	has_peer perf || return 0
	ours=$(sixteen_stats pmucnt stat)
	peer=$(sixteen_stats "$BENCH_PEERS/perf" stat --bpf-counters)
	one=$(floor 1 100)
	row "an interval of 16 stats, beside shared BPF counters" "$ours" \
		"${one:+$(calc "16 * $one")}" "$peer" 1
}

rows_record() {
	ours=$(step 100 600 0.001 pmucnt record -f -o "$tmp/ours" -I 1 --count)
	# perf cannot keep up with 1 ms on many CPUs, so its share of idle work is left in.
	set -- -o "$tmp/peer" -a -A -e cycles,instructions -I 1 --interval-count
	peer=$(step 10 30 0 perf stat record "$@")
	row "a sample of a recording at 1 ms" "$ours" "$(floor 1 1)" "$peer" 20
	if has_peer perf; then
		peer=$(step 10 50 0 "$BENCH_PEERS/perf" stat record --bpf-counters "$@")
		row "  beside BPF counters" "$ours" "" "$peer" 1
	fi
	pmucnt report -i "$tmp/ours" --per machine --format csv |
		awk -F, 'NR > 1 { ms += $2 / 1e6 }
			END { due = int(ms + 0.5); printf "  %d of %d samples lost\n", due - NR + 1, due }'
}

rows_scrape() {
	has_peer node_exporter || return 0
	beside pmucnt-exporter --listen 127.0.0.1:19100
	# The kernel's first connection fills a large table with random numbers.
	bench_scrape 19100 /metrics 'pmucnt_cycles_total{' 1
	ours=$(step 2 22 1 bench_scrape 19100 /metrics 'pmucnt_cycles_total{')
	least=$(step 2 22 1 bench_scrape 19100 / Metrics)
	end_watchers
	beside "$BENCH_PEERS/node_exporter" --web.listen-address=127.0.0.1:19101 \
		--collector.disable-defaults --collector.perf --web.disable-exporter-metrics
	sleep 5
	bench_scrape 19101 /metrics 'node_perf_cpucycles_total{' 1
	peer=$(step 2 22 1 bench_scrape 19101 /metrics 'node_perf_cpucycles_total{')
	end_watchers
	row "a scrape, beside node_exporter's perf collector" "$ours" "$least" "$peer" 10
}

# turbostat is for x86 only.
rows_show() {
	ours=$(step 2 42 0.1 pmucnt show -I 100 --count)
	if command -v turbostat >/dev/null; then
		modprobe msr
		peer=$(step 2 42 0.1 turbostat -q -s CPU,Busy%,Bzy_MHz,IPC -i 0.1 -n)
		row "an interval of show -I 100, beside turbostat" "$ours" "$(floor 1 100)" "$peer" 1
	else
		row "an interval of show -I 100" "$ours" "$(floor 1 100)"
	fi
}

rows_memory() {
	beside pmucnt show -I 100
	row "KiB resident in show -I (limit 3072)" "$(awk '/^Rss:/ { print $2 }' /proc/$!/smaps_rollup)"
	end_watchers
	[ ! -e "$tmp/percpu" ] || row "bytes that the module takes for a CPU (limit 1024)" \
		"$(cat "$tmp/percpu")"
}

# All of the module's memory that grows with CPUs is per-CPU memory. Its perf events take none.
load_and_weigh() {
	trace=/sys/kernel/tracing
	echo 1 >$trace/events/percpu/percpu_alloc_percpu/enable
	modprobe pmucnt
	echo 0 >$trace/events/percpu/percpu_alloc_percpu/enable
	sed -n 's/.* size=\([0-9]*\) .*/\1/p' $trace/trace |
		awk '{ sum += $1 } END { print sum }' >"$tmp/percpu"
}
