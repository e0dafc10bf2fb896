#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# guests: arm64-up
# The report for owners of real hardware, on the one emulated PMU that is exact.

# shellcheck source=selftests/common/ktap.sh
. "$(dirname "$0")/../common/ktap.sh"
need_disruptive

run env PMUCNT_CHECK_LOOP=1000000000 PMUCNT_CHECK_SECONDS=0.3 "$(dirname "$0")/report" \
	/lib/modules/*/pmucnt.ko
note "$out"
check_eq "a sound PMU passes" 0 "$status"
check_eq "on the loop, and on both events beside perf" 3 "$(echo "$out" | grep -c '% *ok$')"
check "the module is unloaded again" test ! -d /sys/module/pmucnt
finish
