#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The commands on P-cores (CPUs 0 and 1) and E-cores (2 and 3), and with every E-core offline.
# guests: intel-hybrid intel-hybrid@6.12

# shellcheck source=selftests/common/ktap.sh
. "$(dirname "$0")/../common/ktap.sh"
# shellcheck source=selftests/stat/stat.sh
. "$(dirname "$0")/../stat/stat.sh"
need_disruptive

# shellcheck disable=SC2317
cleanup() { cpu_online 2 && cpu_online 3; }

must load_module pmucnt
pmucnt show --per type -I 100 --count 1 --format csv >"$tmp/csv"
check_eq "show knows both core types" "ok ok" \
	"$(csv_field "$tmp/csv" cpu_core state) $(csv_field "$tmp/csv" cpu_atom state)"

run taskset -c 0 pmucnt stat -x, -e instructions:u,cpu_core/instructions/u,cpu_atom/instructions/u \
	sh -c 'spin -c 0 600000000; spin -c 3 300000000'
check_near "a command is counted on the P-cores" 600000000 "$(field 2 1)" 1
check_near "and on the E-cores" 300000000 "$(field 3 1)" 1
check_near "and on both together" 900000000 "$(field 1 1)" 1

must cpu_offline 2
must cpu_offline 3
run pmucnt stat -x, -- spin 1000000000
check_eq "without E-cores, stat counts a command all the time" "0 instructions 100.00" \
	"$status $(field 6 3) $(field 6 5)"
check_near "and counts it right" 1000000000 "$(field 6 1)" 1
run pmucnt stat -e cpu_atom/instructions/ -- true
check_match "an event of theirs is not counted, and says why" '<not counted>.*offline' "$err"
run pmucnt stat -x, -e instructions -- \
	sh -c 'echo 1 >/sys/devices/system/cpu/cpu3/online; spin -c 3 1000000000'
check_match "time on one that returns meanwhile is missing, and says so" '^[0-9]{1,2}\.00$' \
	"$(field 1 5)"

finish
