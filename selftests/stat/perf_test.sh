#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# guests: numa@6.12
# with: bash bc python3
# suite: slow
# timeout: 900
#
# stat against perf itself: perf's own tests of its formats, and the two outputs side by side.
# Those count every thread, after which a kernel before 6.2 could not unload the simulated PMU.
. "$(dirname "$0")/../common/ktap.sh"
. "$(dirname "$0")/stat.sh"
need_simulable

suite=/usr/lib/perf-core/tests/shell
[ -d $suite ] || skip_all "perf's tests are not installed"
must load_module pmucnt_sim
must load_module pmucnt

# Stands in for perf. Its tests accept empty output, so this also notes how many lines each call gave.
# How many threads ran is not known beforehand.
mkdir "$tmp/bin" "$tmp/link"
ln -s "$(command -v pmucnt)" "$tmp/link/perf"
cat >"$tmp/bin/perf" <<END
#!/bin/sh
$tmp/link/perf "\$@" 2>$tmp/output || exit
rows=\$(grep -c -e ,, -e msec -e counter-value -e '[0-9]  *cycles' -e 'insn per' $tmp/output)
case "\$* \$rows" in *--per-thread*\ [1-9]*) rows=some ;; esac
printf '%s ' "\$rows" >>$tmp/rows
cat $tmp/output >&2
END
chmod +x "$tmp/bin/perf"

# suite NAME ROWS
suite() {
	: >"$tmp/rows"
	check "perf's $1" env PATH="$tmp/bin:$PATH" PYTHON=python3 bash "$suite/$1"
	check_eq "with every row" "$2 " "$(cat "$tmp/rows")"
}

# A command, -a, -I, one event, threads, 2 nodes, 8 CPUs, 4 cores, 2 dies and 2 sockets, by 8 events.
suite stat+csv_output.sh "8 8 8 1 some 16 64 32 16 16"
suite stat+json_output.sh "8 8 8 1 some 16 64 32 16 16"
suite stat+shadow_stat.sh "3 1 2 16"
check "perf's stat+csv_summary.sh" env PATH="$tmp/link:$PATH" sh "$suite/stat+csv_summary.sh"

# This test asks "perf list" for the names, so they are given to it.
mkdir "$tmp/lister"
pmucnt list --format csv metric | awk -F, '$3 == "ok" { print $1 }' >"$tmp/metrics"
cat >"$tmp/lister/perf" <<END
#!/bin/sh
[ "\$1" != list ] || exec cat $tmp/metrics
exec $tmp/link/perf "\$@"
END
chmod +x "$tmp/lister/perf"
run env PATH="$tmp/lister:$PATH" bash "$suite/stat_all_metrics.sh"
check_eq "perf's stat_all_metrics.sh, for each of ours" "0 15" "$status $(grep -c ^Testing "$tmp/out")"

# same OPTION...
same() {
	run perf stat "$@"
	theirs=$(shape <"$tmp/err")
	run pmucnt stat "$@"
	check_same "stat $*" "$theirs" "$(shape <"$tmp/err")"
}

spin busy &
busy=$!
all=cpu-clock,cs,cycles,instructions,branches,branch-misses,stalled-cycles-backend
for format in '-x,' -j; do
	same $format -a -A -I 200 --interval-count 2 -e $all
	same $format -a --per-socket -I 200 --interval-count 2 --summary -e $all
	same $format -a --per-core -e cycles,instructions:u,r10 sleep 0.1
	same $format -r 2 -e task-clock,cycles,cache-references,cache-misses true
	same $format -e cs,context-switches,duration_time,user_time,task-clock spin busy 1
	same $format --per-thread -t $busy -e task-clock,instructions sleep 0.1
done
kill $busy
same -x, -a -A -e duration_time,cs sleep 0.1
same -x, -D 100 -a -I 200 --interval-count 1 -e cs sleep 1
same -x, --scale -ddd -e task-clock spin busy 1
same -x, -a --per-die -e L1-dcache-loads,L1-dcache-load-misses sleep 0.1
same -x, -e LLC-misses,dTLB-misses,L1-dcache,L1-data-refs,bpu-miss-read spin busy 1
same -x, -C 1,6 --per-node -e cpu-cycles true

# The same rates, since the simulated PMU's do not depend on the window.
for mode in '-A 3 6' '--per-socket 4 7'; do
	# shellcheck disable=SC2086
	set -- $mode
	run perf stat -x, -a "$1" -I 500 --interval-count 1 -e instructions
	theirs=$(rate 2 "$2" "$3")
	run pmucnt stat -x, -a "$1" -I 500 --interval-count 1 -e instructions
	check_near "$1 gives perf's counts" "$theirs" "$(rate 2 "$2" "$3")" 3
done

# Each of these has a counter for well under the whole time.
many=$(seq -s, 16 35 | sed 's/[0-9][0-9]/r&/g')
share() { awk -F, 'NR == 1 { ns = $4 } NR == 2 { print $1 * 1000 / ns }' "$tmp/err"; }
run perf stat -x, -e "task-clock,$many" spin -c 1 busy 1
theirs=$(share)
run "$tmp/link/perf" stat -x, -e "task-clock,$many" spin -c 1 busy 1
check_near "under perf's name, counts that took turns are scaled" "$theirs" "$(share)" 10
run pmucnt stat -x, -e "task-clock,$many" spin -c 1 busy 1
check "and under its own they are not" awk "BEGIN { exit !($(share) < $theirs / 2) }"

# JMH's perfnorm profiler tries each of its events, and then counts those that work in intervals.
# harness PERF: each event, with its count in a nanosecond of task-clock.
harness() {
	events=task-clock
	for event in cycles instructions branches branch-misses stalled-cycles-frontend \
		L1-dcache-loads L1-dcache-load-misses L1-dcache-stores L1-dcache-store-misses \
		L1-icache-loads L1-icache-load-misses LLC-loads LLC-load-misses LLC-stores \
		LLC-store-misses dTLB-loads dTLB-load-misses dTLB-stores dTLB-store-misses \
		iTLB-loads iTLB-load-misses; do
		"$1" stat --log-fd 2 --field-separator , --event $event echo 1 2>&1 |
			grep -q "not supported" || events=$events,$event
	done
	taskset -c 1 "$1" stat --log-fd 2 --field-separator , --event $events -I 500 spin busy 3 2>&1 |
		awk -F, '!($4 in sum) { names[++n] = $4 } { sum[$4] += $2 }
		END { for (i = 2; i <= n; i++) print names[i], sum[names[i]] / sum[names[1]] / 1e6 }'
}
harness perf >"$tmp/theirs"
harness "$tmp/link/perf" >"$tmp/ours"
check_eq "a harness gets perf's 20 rows" "20 0" "$(paste "$tmp/theirs" "$tmp/ours" |
	awk '{ bad += $1 != $3 || $4 < 0.85 * $2 || $4 > 1.15 * $2 || !$2 } END { print NR, bad }')"

echo 0 >"$tmp/core_id"
for file in /sys/devices/system/cpu/cpu*/topology/core_id; do
	must mount --bind "$tmp/core_id" "$file"
done
run pmucnt stat -x, -a --per-core -e cycles true
umount /sys/devices/system/cpu/cpu*/topology/core_id
check_eq "cores that share a core_id have a line each" \
	"S0-D0-C0,2 S0-D0-C1,2 S1-D1-C0,2 S1-D1-C1,2" "$(fields 1,2)"

finish
