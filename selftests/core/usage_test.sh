#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Help, and mistakes on the command line: each gets one line that names the cause, and status 2.
# guests: any
. "$(dirname "$0")/../common/ktap.sh"

export PMUCNT_CONFIG=/dev/null

# refused TEXT ARGUMENT...
refused() {
	text=$1
	shift
	run pmucnt "$@"
	case $status:$(wc -l <"$tmp/err"):$out:$err in
	2:1::pmucnt*"$text"*) pass "refused: $text" ;;
	*) fail "refused: $text" "status $status, output '$out', error '$err'" ;;
	esac
}

refused "unknown command 'shwo'; did you mean 'show'?" shwo
refused "unknown command 'xyzzy'; see" xyzzy
refused "did you mean '--format'?" --fromat=csv
refused "unknown option '-z'" show --no-wake -zq
refused "'--co' is ambiguous" show --co 1
refused "option '-I' needs a value" -I
refused "option '--per' needs a value" --per
refused "'--no-wake' takes no value" --no-wake=1
refused "unexpected argument 'now'" show now
refused "-I: 'soon' is not a length of time" -I soon
refused "-I must be above 0" -I 0
refused "from 1 ms to 24 hours" -I 25h
refused "--count must be at least 1" --count 0
refused "--count: '-1' is not a whole number" --count -1
refused "above the limit" --count 18446744073709551616
refused "'xml' is not one of table, csv or json" --format xml
refused "--source: 'a\\" --source "$(printf 'a\033[2J\nb')"
refused "-C: '3-1' is a range that ends before it starts" -C 0,3-1
refused "-C: the list is empty" -C ""
refused "-C: 'db' is neither" -C db
refused "there is no CPU 65535" --source perf -C 65535
refused "cycles" -e cylces
refused "--set: 'db' is not NAME=CPUS" --set db
refused "cannot go with --source perf" --no-wake --source perf
refused "cannot open $tmp/none" --config "$tmp/none"
printf '[sets]\r\n\r\ndb = 0-x\r\n' >"$tmp/bad.conf"
refused "$tmp/bad.conf:3: '0-x'" --config "$tmp/bad.conf"

run pmucnt --version
check_eq "the version" "0 pmucnt 0.1.0" "$status $out"
run pmucnt --help
for command in show stat top list doctor counters record report profile; do
	check_match "the help lists $command" "^  $command " "$out"
done
run pmucnt help show
check_match "help COMMAND is COMMAND --help" "^Usage: pmucnt \[show\]" "$out"
run pmucnt help record
check_match "a command that is a program of its own is run" "^Usage: pmucnt record" "$out"

status=0
pmucnt --help >/dev/full 2>"$tmp/err" || status=$?
check_eq "a full disk is an error" \
	"1 pmucnt: cannot write to standard output: No space left on device" "$status $(cat "$tmp/err")"
finish
