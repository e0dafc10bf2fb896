#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# pmucnt profile on whole CPUs, cgroups, the kernel and as a plain user, with no PMU.
# guests: isolated

# shellcheck source=selftests/common/ktap.sh
. "$(dirname "$0")/../common/ktap.sh"
need_disruptive

paranoid=$(cat /proc/sys/kernel/perf_event_paranoid)
busy=
controllers=unknown

stop_busy() {
	[ -z "$busy" ] || { kill "$busy" && wait "$busy"; } 2>/dev/null
	busy=
}

# shellcheck disable=SC2317
cleanup() {
	stop_busy
	echo "$paranoid" >/proc/sys/kernel/perf_event_paranoid
	rmdir "$tmp/cg/old/inner" "$tmp/cg/old" "$tmp/cg/new" 2>/dev/null
	[ -n "$controllers" ] || echo -pids >"$tmp/cg/cgroup.subtree_control"
	umount "$tmp/cg"
}

# csv FILE OPTION...
csv() { pmucnt report --format csv -i "$@" 2>&1; }

# shellcheck disable=SC2317
is_running() { [ "$(cat "/proc/$1/comm")" = "$2" ]; }

must mkdir "$tmp/cg"
must mount -t cgroup2 none "$tmp/cg"
must mkdir -p "$tmp/cg/old/inner"
taskset -c 1 hotspots 0 10000 &
busy=$!
pid=$busy
must wait_for is_running "$busy" hotspots
echo "$busy" >"$tmp/cg/old/inner/cgroup.procs"

run pmucnt profile -p "$busy" -e cpu-clock:u -o "$tmp/pid" -- hotspots 5
check_match "a cgroup is named before any controller is enabled" '100.00,.*,/old/inner$' \
	"$(csv "$tmp/pid" --per cgroup)"
controllers=$(cat "$tmp/cg/cgroup.subtree_control")
[ -n "$controllers" ] || echo +pids >"$tmp/cg/cgroup.subtree_control"

# The cgroup, the process in it and the module have all gone by the time of the report.
must ln -s "$(which dd)" "$tmp/dd"
must load_module pmucnt
run pmucnt profile -a -F 199 -o "$tmp/all" -- taskset -c 0 sh -c "
	mkdir $tmp/cg/new
	sh -c 'echo \$\$ >$tmp/cg/new/cgroup.procs; exec $tmp/dd if=/dev/urandom of=/dev/null bs=1M count=16'
	rmdir $tmp/cg/new
	i=0
	while [ \$((i += 1)) -le 3000 ]; do read -r line </dev/pmucnt; done"
stop_busy
unload_modules
check_eq "all CPUs are sampled while a command runs" 0 "$status"
check_match "the clock stands in for cycles, and says so" "no PMU.*cpu-clock" "$err"

cgroups=$(csv "$tmp/all" --per cgroup)
check_match "a cgroup that was there is named" '^cpu-clock,.*,/old/inner$' "$cgroups"
check_match "a cgroup that came and went is named" ',/new$' "$cgroups"
check_match "a cgroup selects those below it" "^cpu-clock,100.00,.*,$pid,hotspots\$" \
	"$(csv "$tmp/all" --per process --include cgroup=/old)"
check_match "a process that was running has its functions" '/hotspots,sixty$' \
	"$(csv "$tmp/all" --include process=hotspots)"
check_match "kernel stacks are named" '^dd;.*;vfs_read;.*random' \
	"$(pmucnt report -i "$tmp/all" --format folded --include process=dd 2>&1)"
check_match "so are modules" ',\[pmucnt\],[a-z_]+$' "$(csv "$tmp/all" --include process=sh)"
check_eq "isolated CPUs are left alone" "0 1 cpu" \
	"$(csv "$tmp/all" --per cpu | cut -d, -f5 | sort | xargs)"

run pmucnt profile -C 3 -e cpu-clock:u -o "$tmp/named" -- taskset -c 3 hotspots 3
check_match "an isolated CPU is sampled by name" '^cpu-clock:u,100.00,.*,3$' \
	"$(csv "$tmp/named" --per cpu)"

run pmucnt profile -C 99 -o "$tmp/none" -- true
check_eq "a CPU that is not there is refused" "2 pmucnt profile: there is no CPU 99" "$status $err"
run pmucnt profile -e branches -o "$tmp/none" -- true
check_match "only cycles and instructions fall back" "^1 .*cannot sample branches" "$status $err"

must chmod 1777 "$tmp"
echo 2 >/proc/sys/kernel/perf_event_paranoid
run runas 1001 1001 pmucnt profile -o "$tmp/user" -- hotspots 3
check_match "a plain user samples user mode, labelled so" '^cpu-clock:u,.*,sixty$' \
	"$(csv "$tmp/user")"
run runas 1001 1001 pmucnt profile -a -o "$tmp/none" -- true
check_match "a plain user is refused whole CPUs" "^1 .*no permission.*CAP_PERFMON" "$status $err"
check "a refusal leaves no file" test ! -e "$tmp/none"
run sh -c "ulimit -l 0; runas 1001 1001 pmucnt profile -e cpu-clock,page-faults,cs -o $tmp/locked -- hotspots 3"
check_match "several events share what may be locked" '^0 cpu-clock:u,.*,sixty$' \
	"$status $(csv "$tmp/locked" -e cpu-clock:u | grep -A1 ^event, | sed -n 2p)"

must mkdir "$tmp/container"
run pmucnt profile -e cpu-clock:u -o "$tmp/contained" -- unshare -m sh -c "
	mount -t tmpfs none $tmp/container && cp $(which hotspots) $tmp/container &&
	$tmp/container/hotspots 60"
check_match "a program whose container has gone keeps its names" ',[^,]*/container/hotspots,sixty$' \
	"$(csv "$tmp/contained")"

finish
