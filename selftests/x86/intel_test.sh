#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Intel's raw codes that need more than a counter.
# guests: intel-icelake intel-hybrid

# shellcheck source=selftests/common/ktap.sh
. "$(dirname "$0")/../common/ktap.sh"
need_disruptive

# state EVENT: on CPU 0, a P-core.
state() {
	pmucnt show --source device -C 0 -e "$1" -I 100 --count 1 --format csv >"$tmp/csv" 2>/dev/null
	csv_field "$tmp/csv" cpu0 state
}

pmu=cpu offcore=r1b7
[ ! -d /sys/devices/cpu_core ] || pmu=cpu_core offcore=r12a

must load_module pmucnt events=r400
check_eq "an offcore code without its mask is unsupported" unsupported "$(state $offcore)"
check_eq "as is a front-end one" unsupported "$(state r1c6)"
check_eq "and load latency" unsupported "$(state r1cd)"
check_eq "but not a cache event, for which the driver has the mask" ok "$(state LLC-loads)"

run perf stat -C 0 -x, -e "{$pmu/slots/,$pmu/topdown-retiring/}" spin -c 0 100000000
check_eq "top-down runs all the time beside the module's slots" 2 \
	"$(grep -c '^[1-9][0-9]*,.*,100\.00,' "$tmp/err")"
pmucnt show --source device -C 0 -e cycles,r400 -I 200 --count 1 --format csv >"$tmp/csv"
check_near "which are still slots" $((5 * $(csv_field "$tmp/csv" cpu0 cycles))) \
	"$(csv_field "$tmp/csv" cpu0 r400)" 10

finish
