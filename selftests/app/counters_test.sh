#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The toy compiler, the environment's settings, and "pmucnt counters".
# guests: x86_64
# shellcheck disable=SC2317
. "$(dirname "$0")/../common/ktap.sh"

program='x * (2 + 3) - 1'
compiler=

cleanup() { [ -z "$compiler" ] || kill "$compiler"; }

# field FILE NAME COLUMN: of the first row of that name.
field() { csv_field "$@" | head -n 1; }

run toy-compiler "$program"
check_eq "the toy compiler compiles" "0 load x push 5 mul push 1 sub" \
	"$status $(echo "$err" | xargs)"
check_match "its classes are percentages of their total" '^emitted +alu +2 +40\.0 ' "$out"
check_match "its passes are timed" '^pass +parse +wall_clock_timer +2 +[0-9]' "$out"

run env PMUCNT_REPORT=' CSV ' PMUCNT_REPORT_FILE="$tmp/report" PMUCNT_GROUPS='emitted, pass' \
	PMUCNT_INSTRUMENTS=cpu_time_ms,cpu_tme toy-compiler "$program"
check_eq "a report is written at exit" 5 "$(field "$tmp/report" all value)"
check_eq "groups that are left out have no value" "disabled," \
	"$(field "$tmp/report" 'code size' state),$(field "$tmp/report" 'code size' value)"
check_eq "instruments come from the environment" "ms count ok unknown" \
	"$({ csv_field "$tmp/report" fold unit && csv_field "$tmp/report" fold state; } | xargs)"

for setting in PMUCNT_REPORT=xml PMUCNT_REPORT_INTERVAL=soon PMUCNT_INSTRUMENTS=pmu_ms \
	PMUCNT_REPORT_FILE=/none/report PMUCNT_TRACE=/none/trace; do
	run env "$setting" toy-compiler x
	check_eq "$setting gets one line, and the program runs" "0 1" \
		"$status $(grep -c '^libpmucnt: PMUCNT_' "$tmp/err")"
done

for arguments in "" "abc" "1 2" "--sort size 1" "-I 1us 1"; do
	# shellcheck disable=SC2086
	run pmucnt counters $arguments
	check_eq "'counters $arguments' is a usage error" 2 "$status"
done
run pmucnt counters $$
check_match "a process without counters" '^1 .*shares no counters' "$status $err"
run pmucnt counters 2147483647
check_match "a process that is not there" '^1 .*no process' "$status $err"

as_owner=
[ "$(id -u)" != 0 ] || as_owner="runas 4100 4100"
mkfifo "$tmp/source"
$as_owner toy-compiler <"$tmp/source" >/dev/null 2>&1 &
compiler=$!
exec 3>"$tmp/source"

has_compiled() {
	pmucnt counters --format csv "$compiler" >"$tmp/live" 2>/dev/null &&
		[ "$(field "$tmp/live" nodes value)" = 7 ]
}
echo "$program" >&3
check "a running program shows its published variable" wait_for has_compiled
check_match "with the time of publishing" '^[0-9-]+T[0-9:.]+Z$' "$(field "$tmp/live" nodes published)"
run pmucnt counters -g emitted --sort value "$compiler"
check_eq "one group, largest first" "alu immediate memory multiply all" \
	"$(echo "$out" | awk '$1 == "emitted" || $1 == "pass" { print $2 }' | xargs)"
run pmucnt counters -g emited "$compiler"
check_match "a misspelt group" "^1 .*no group 'emited'" "$status $err"
run pmucnt counters -I 10 --count 2 --cumulative --format csv "$compiler"
check_eq "--cumulative repeats the totals" "5 5" "$(csv_field "$tmp/out" all value | xargs)"

if [ -n "$as_owner" ]; then
	check "its owner may read it" runas 4100 4100 pmucnt counters "$compiler"
	run runas 4101 4100 pmucnt counters "$compiler"
	check_match "another user may not" '^1 .*only its owner and root' "$status $err"
else
	skip "only its owner may read it" "needs root"
fi

pmucnt counters -I 50 --format csv "$compiler" >"$tmp/deltas" 2>"$tmp/ended" 3>&- &
watcher=$!
must wait_for test -s "$tmp/deltas"
printf '%s\n' "$program" "$program" >&3
exec 3>&-
wait "$compiler"
compiler=
check "-I ends with the program" wait "$watcher"
check_match "and says so" 'has ended' "$(cat "$tmp/ended")"
check_eq "its deltas add up to the last count" 10 \
	"$(csv_field "$tmp/deltas" all value | awk '{ sum += $1 } END { print sum }')"
check_eq "under one header" 1 "$(grep -c '^time,' "$tmp/deltas")"

finish
