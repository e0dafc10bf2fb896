# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154
# The rows of "compare" for what runs inside a program.

each_kind_of_region() {
	for kind in region reads clock papi; do (cd "$tmp" && bench_region $kind); done
}

rows_region() {
	figures each_kind_of_region
	row "a region, beside two group reads" "$(figure region)" "$(figure clock)" "$(figure reads)" 20
	if [ -n "$(figure papi)" ]; then
		row "a region, beside PAPI's" "$(figure region)" "" "$(figure papi)" 10
	else
		echo "  PAPI does not run here"
	fi
}

rows_count() {
	figures bench_add alone
	row "PMUCNT_COUNT, beside a thread-local increment" "$(calc "$(figure macro) / 8")" "" \
		"$(calc "$(figure local) / 8")" 0.667
}

rows_native() {
	heading "On this machine, with no PMU needed: nanoseconds"
	figures bench_add
	for threads in 1 4 16; do
		increment=$(figure local-$threads)
		row "an add in each of $threads threads, beside a local one" \
			"$(figure handle-$threads)" "" "$increment" 0.5
		row "  with PMUCNT_COUNT" "$(figure macro-$threads)" "" "$increment" 0.667
	done
	figures bench_scale
	for size in 64 1024 8192; do
		row "rows by core of $size made-up CPUs, for each CPU" \
			"$(calc "$(figure core-$size) / $size")"
	done
}
