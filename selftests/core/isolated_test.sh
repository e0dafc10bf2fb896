#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Every source leaves isolated CPUs alone unless they are named.
# guests: isolated
. "$(dirname "$0")/../common/ktap.sh"

need_simulable
grep -q "nohz_full=2 isolcpus=3" /proc/cmdline || skip_all "needs nohz_full=2 isolcpus=3"
must load_module pmucnt_sim

states() { pmucnt show -I 100 --count 1 --format csv "$@" | sed 1d | cut -d, -f4 | xargs; }

check_eq "perf skips them" "ok ok excluded excluded" "$(states --source perf)"
check_eq "perf counts one that is named" "ok ok" "$(states --source perf -C 0,2)"

must load_module pmucnt cpus=0-2
for source in device netlink; do
	check_eq "$source does not interrupt one that the module counts" "ok ok stale excluded" \
		"$(states --source $source)"
	check_eq "$source does if it is named" "ok excluded" "$(states --source $source -C 2-3)"
done
finish
