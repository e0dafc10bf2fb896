#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# pmucnt-exporter's counters for workloads, as those come and go.
# guests: x86_64
# timeout: 600
# shellcheck source=selftests/common/ktap.sh disable=SC2317
. "$(dirname "$0")/../common/ktap.sh"

need_simulable
slice=/sys/fs/cgroup/export.slice
uid=0a1b2c3d_0000_1111_2222_333344445555
id=0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
pod=kubepods-pod$uid.slice
logs=/var/log/pods/shop_web-0_$(echo $uid | tr _ -)
server=
loops=

stop_server() {
	[ -z "$server" ] || { kill "$server" && wait "$server"; }
	server=
}

stop_loops() {
	for loop in $loops; do
		kill "$loop" && wait "$loop"
	done 2>/dev/null
	loops=
	find $slice -depth -type d -exec rmdir {} + 2>/dev/null
}

cleanup() {
	stop_server
	stop_loops
	[ ! -d "$logs" ] || rmdir "$logs"
}

scrape_has() { scrape && grep -q "$1" "$tmp/page"; }

# serve COMMAND...
serve() {
	stop_server
	: >"$tmp/log"
	"$@" --listen 127.0.0.1:0 2>"$tmp/log" &
	server=$!
	must wait_for grep -q serving "$tmp/log"
	port=$(sed -n 's|.*127.0.0.1:\([0-9]*\)/metrics|\1|p' "$tmp/log")
}

# start_loop CGROUP CPU
start_loop() {
	must mkdir -p "$slice/$1"
	spin -c "$2" busy &
	loops="$loops $!"
	echo $! >"$slice/$1/cgroup.procs"
}

# Take the page of a new read, and keep the one before.
scrape() {
	[ ! -f "$tmp/page" ] || mv "$tmp/page" "$tmp/last"
	sleep 1.1
	wget -q -O "$tmp/page" "http://127.0.0.1:$port/metrics"
}

has() { grep -qF "$1" "$tmp/page"; }
kinds() { sed -n 's/^pmucnt_workloads_left_out{kind="\(.*\)"}.*/\1/p' "$tmp/page" | xargs; }

# gain PREFIX: what the series that start so gained since the last page. A new one started at 0.
gain() {
	awk -v prefix="$1" 'index($0, prefix) == 1 { sum += FILENAME ~ /last$/ ? -$NF : $NF }
		END { printf "%.0f", sum }' "$tmp/last" "$tmp/page"
}

# The series of the last page that have fallen or vanished.
fallen() {
	awk '!/^pmucnt_workload_/ { next } FILENAME ~ /page$/ { now[$1] = $NF; next }
		!($1 in now) || now[$1] + 0 < $NF + 0' "$tmp/page" "$tmp/last"
}

check_sums() {
	scrape
	for kind in $(kinds); do
		check_same "$1: each $kind and the rest add up to the CPUs" \
			"$(gain 'pmucnt_cycles_total{')" \
			"$(gain "pmucnt_workload_cycles_total{kind=\"$kind\"")"
	done
	check_eq "$1: nothing falls" "" "$(fallen)"
}

must load_module pmucnt_sim
must load_module pmucnt gid=900
start_loop web.service 1
web='{kind="service",id="/export.slice/web.service",name="web.service"}'

serve pmucnt-exporter
scrape
check_eq "without track=, they are off" "1 " "$(grep -c '^pmucnt_up 1' "$tmp/page") $(kinds)"
serve pmucnt-exporter --per service,pod
scrape
check_eq "unless they are asked for" "service pod" "$(kinds)"
check_sums "on a lease"
serve runas 1000 900 pmucnt-exporter --per service
scrape
check "a member may not ask" has "pmucnt_up 0"
check "and is told why" grep -q 'track=' "$tmp/log"
stop_server

must rmmod pmucnt
must load_module pmucnt gid=900 track=cgroups
serve pmucnt-exporter --per none
scrape
check_eq "they can be turned off" "1 " "$(grep -c '^pmucnt_up 1' "$tmp/page") $(kinds)"
serve runas 1000 900 pmucnt-exporter --max-workloads 3
scrape
check_eq "with track=, a member serves all" "service container pod" "$(kinds)"
scrape
check_sums "at rest"
# The simulated CPU 1 runs at 2 GHz.
check_near "a service has its own cycles" 2000000000 "$(awk \
	-v count="$(gain "pmucnt_workload_cycles_total$web")" -v prefix="pmucnt_workload_cpu_seconds_total$web" \
	'$1 == prefix { time += FILENAME ~ /last$/ ? -$2 : $2 } END { printf "%.0f", count / time }' \
	"$tmp/last" "$tmp/page")" 5

start_loop "$(printf 'a"\\\033\377.service')" 2
start_loop "kubepods.slice/$pod/cri-containerd-$id.scope" 3
check_sums "as they come"
check "a name stays text" has 'id="/export.slice/a\"\\\\x1b\\xff.service"'
check "a new series starts at 0" grep -q '^pmucnt_workload_cycles_total.*xff.service"} 0$' "$tmp/page"
check "a container has its pod" grep -q \
	'^pmucnt_workload_cycles_total{kind="container",.*,container="0123456789ab",pod="0a1b2c3d' "$tmp/page"

must mkdir -p "$logs"
check "and takes its name when that is found" wait_for scrape_has 'kind="pod",.*,pod="web-0",namespace="shop"'

for name in b c d; do
	start_loop $name.service 2
done
check_sums "past the limit"
check_eq "which holds" 5 "$(grep -c '^pmucnt_workload_cycles_total{kind="service"' "$tmp/page")"
check "and is reported" has 'pmucnt_workloads_left_out{kind="service"} 2'

stop_loops
check_sums "as they go"
check_sums "when they have gone"
start_loop web.service 1
check_sums "when one returns"
check "it goes on with its series" test "$(gain "pmucnt_workload_cycles_total$web")" -gt 0
stop_server

must rmmod pmucnt
must load_module pmucnt gid=900 track=cgroups events=branches,branch-misses
serve runas 1000 900 pmucnt-exporter -M branch_miss_pct,ipc
scrape
scrape
value() { awk -v name="$1" '$1 == name { print $2 }' "$tmp/page"; }
check_near "-M gives a CPU's metric" 2 "$(value 'pmucnt_cpu_metric{cpu="1",metric="branch_miss_pct"}')" 5
check_near "and its busy time" 100 "$(value 'pmucnt_cpu_metric{cpu="1",metric="busy_pct"}')" 5
check_near "the machine's" 1.5 "$(value 'pmucnt_machine_metric{metric="ipc"}')" 5
check_near "and a service's" 2 "$(value "pmucnt_workload_metric${web%\}},metric=\"branch_miss_pct\"}")" 5
serve pmucnt-exporter --per none -M cache_miss_pct
scrape
scrape
check_near "with CAP_PERFMON, its events are leased" 10 \
	"$(value 'pmucnt_machine_metric{metric="cache_miss_pct"}')" 5
stop_server
run pmucnt-exporter --once -M ipc
check_match "it is refused with --once" '^2 .*two reads' "$status $err"

run pmucnt-exporter --once
check_eq "--once has none" "0 0" "$status $(grep -c workload "$tmp/out")"
run pmucnt-exporter --per pod -C 1
check_match "-C is refused with the reason" '^2 .*summed over' "$status $err"

finish
