#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# guests: arm64-up
#
# :u and :k split a known loop. Only this guest's emulated PMU has both instructions and filters.
# shellcheck disable=SC2317
. "$(dirname "$0")/../common/ktap.sh"
. "$(dirname "$0")/stat.sh"

LOOP=200000000

# split NAME [OPTION...]
split() {
	name=$1
	shift
	run pmucnt stat -x, -e instructions:u,instructions:k,instructions "$@" spin $LOOP
	note "$err"
	check_near "$name: the loop is in user mode" $LOOP "$(field 1 1)" 1
	check "$name: the kernel has the little that is left" \
		test "$(field 2 1)" -gt 0 -a "$(field 2 1)" -lt $((LOOP / 20))
	check_near "$name: they add up" "$(field 3 1)" $(($(field 1 1) + $(field 2 1))) 1
}

split "a command"
must load_module pmucnt
split "the module" -a --source device
run pmucnt stat -x, -e instructions --all-kernel spin $LOOP
check "--all-kernel leaves the loop out" test "$(field 1 1)" -lt $((LOOP / 20))

paranoid=$(cat /proc/sys/kernel/perf_event_paranoid)
cleanup() { echo "$paranoid" >/proc/sys/kernel/perf_event_paranoid; }
need_disruptive
echo 2 >/proc/sys/kernel/perf_event_paranoid
run runas 1001 1001 pmucnt stat -x, -e instructions spin $LOOP
check_eq "a user who may not see the kernel is told so by the name" instructions:u "$(field 1 3)"
check_near "and gets the loop" $LOOP "$(field 1 1)" 1
echo 3 >/proc/sys/kernel/perf_event_paranoid
run runas 1001 1001 pmucnt stat true
check_match "one who may see nothing is told why" '^1 .*perf_event_paranoid' "$status $err"

finish
