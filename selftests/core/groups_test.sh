#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Grouping by the topology of a real kernel: two sockets and nodes, of two cores with two threads.
# guests: numa ppc64le-numa
# shellcheck source=selftests/common/ktap.sh disable=SC2317
. "$(dirname "$0")/../common/ktap.sh"

need_disruptive
[ "$(nproc)" -eq 8 ] || skip_all "needs a guest of 2 sockets, 2 cores and 2 threads"
has_pmu || must load_module pmucnt_sim
must load_module pmucnt

groups() { pmucnt show -I 100 --count 1 --format csv --per "$1" | sed 1d | cut -d, -f3-5 | xargs; }

check_eq "cores" "core0,ok,2 core1,ok,2 core2,ok,2 core3,ok,2" "$(groups core)"
for level in die socket node; do
	check_eq "${level}s" "${level}0,ok,4 ${level}1,ok,4" "$(groups $level)"
done
check_eq "core types" "cpu,ok,8" "$(groups type)"
if [ "$(uname -m)" = x86_64 ]; then
	check_eq "caches" "llc0,ok,4 llc1,ok,4" "$(groups llc)"
fi

cleanup() { cpu_online 7; }
pmucnt show -I 100 --format csv --per socket >"$tmp/before" &
first=$!
must wait_for grep -q socket1,ok,4,4 "$tmp/before"
must cpu_offline 7
check "a CPU that goes offline stays in its socket" wait_for grep -q socket1,partial,4,3 "$tmp/before"
pmucnt show -I 100 --format csv --per socket >"$tmp/after" &
check "one that was offline from the start has none" \
	wait_for grep -q socket-unknown,offline,1,0 "$tmp/after"
must cpu_online 7
check "until it is online" wait_for grep -q socket1,ok,4,4 "$tmp/after"
kill $first $!
wait
finish
