#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The size of a recording of a busy CPU, on an emulated PMU whose clock the host's load cannot move.
# guests: arm64-up
# shellcheck disable=SC2317
. "$(dirname "$0")/../common/ktap.sh"
cd "$tmp" || exit

pid=
cleanup() { [ -z "$pid" ] || kill "$pid"; }

must load_module pmucnt
spin -c 0 busy &
pid=$!

must pmucnt record -q -o busy.rec -C 0 -I 1 --count 300 --format csv >live.csv
pmucnt report --format csv busy.rec >report.csv
check "the report is what was shown" cmp live.csv report.csv
note "$(wc -c <busy.rec) bytes for 301 samples"
check "a sample of a busy CPU takes at most 12 bytes" test "$(wc -c <busy.rec)" -le $((12 * 301))

finish
