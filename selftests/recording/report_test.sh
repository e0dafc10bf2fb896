#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# pmucnt report, on made-up recordings whose every figure is known, and on the fixture.
# guests: any
# timeout: 600
here=$(cd "$(dirname "$0")" && pwd)
. "$here/../common/ktap.sh"
cd "$tmp" || exit

# column NAME COLUMN OPTION...: that column of a report's rows called NAME, on one line.
column() {
	name=$1 key=$2
	shift 2
	pmucnt report --format csv "$@" >report.csv 2>report.err
	csv_field report.csv "$name" "$key" | xargs
}

# refused NAME STATUS REGEX OPTION...
refused() {
	name=$1 want=$2 pattern=$3
	shift 3
	run pmucnt report "$@"
	check_match "$name" "^$want 1 .*$pattern" "$status $(wc -l <"$tmp/err") $err"
}

# poke FILE OFFSET OCTAL
poke() { printf '%b' "\\0$3" | dd of="$1" bs=1 seek="$2" conv=notrunc 2>/dev/null; }

# Later versions may append columns.
fixture=$here/data/v1-ppc64le
pmucnt report --format csv -i "$fixture.rec" |
	cut -d, -f "1-$(awk -F, '{ print NF; exit }' "$fixture.csv")" >fixture.csv
check "the version 1 fixture, from ppc64le, reads as show printed it there" \
	cmp "$fixture.csv" fixture.csv

# Three seconds at 100 ms.
make-recording 4 100 31 >pmucnt.rec
check_eq "the default file is read" 30 "$(column cpu0 cycles | wc -w)"
check_eq "a summary has the totals" 12000000000 "$(column cpu3 cycles --summary)"
check_eq "rows are regrouped" 10500000000 "$(column socket1 instructions --summary --per socket)"
check_eq "sets can be named afterwards" 15000000000 \
	"$(column ends cycles --summary --per set --set ends=0,3)"
check_eq "CPUs are selected" 15000000000 "$(column machine cycles --summary --per machine -C 1-2)"
check_eq "events are selected" "|6000000000" \
	"$(column cpu0 cycles --summary -e Instructions)|$(csv_field report.csv cpu0 instructions)"
check_eq "resampling keeps the remainder" "1200000000 1200000000 600000000" \
	"$(column cpu0 cycles -I 1.2s)"
check_eq "--count counts resampled intervals" "500000000 500000000" \
	"$(column cpu0 duration_ns -I 500 --count 2)"

times="2026-01-31T08:00:02.100000000Z 2026-01-31T08:00:02.200000000Z"
check_eq "times from the start" "$times" "$(column cpu0 time --from 2s --to +2.2s)"
check_eq "times from the end" "$times" "$(column cpu0 time --from -1s --to -800ms)"
check_eq "times by the clock" "$times" \
	"$(column cpu0 time --from 2026-01-31T08:00:02Z --to '2026-01-31 10:00:02.2+02:00')"
make-recording 4 100 jitter 31 >jitter.rec
check_eq "jitter does not move an interval across a round time" "10 1000 1000 1000" \
	"$(column cpu0 time jitter.rec --from 1s --to 2s | wc -w) $(column cpu0 duration_ns \
		jitter.rec -I 1s | awk '{ printf "%.0f %.0f %.0f", $1 / 1e6, $2 / 1e6, $3 / 1e6 }')"
check_eq "a pipe is read" 3000000000 \
	"$(make-recording 4 100 31 | column cpu0 cycles --summary -i -)"
check_match "JSON is printed" '"name": ?"cpu1".*"cycles": ?6000000000' \
	"$(pmucnt report --summary --format json)"
check_match "a table is printed" 'cpu1 .*6,000,000,000' "$(pmucnt report --summary)"

make-recording 2 100 2 lose 1 offline 1 online 1 reload 2 back 1 >eventful.rec
check_eq "lost samples, hotplug and a reload are shown" "ok ok offline ok stale ok ok" \
	"$(column cpu1 state eventful.rec)"
check_match "lost samples are reported" "lost.*: 5" "$(cat report.err)"
check_match "a break is reported" "breaks.*: 1" "$(cat report.err)"
check_eq "nothing is made up for a break" "200000000 1200000000 200000000 200000000 200000000" \
	"$(csv_field report.csv cpu1 cycles | xargs)"
check_match "a step of the clock is kept" "T07:00:01.2" "$(csv_field report.csv cpu1 time)"
pmucnt report --format csv "$here/data/v1-eventful.rec" >fixture.csv 2>/dev/null
check "all of that reads the same from a version 1 file" cmp report.csv fixture.csv
check_match "--info counts" ",0-1,\"cycles,instructions\",.*,100000000,7,5,1$" \
	"$(pmucnt report --info --format csv eventful.rec)"

size=$(wc -c <jitter.rec)
head -c $((size - 1)) jitter.rec >cut.rec
run pmucnt report --format csv --per machine cut.rec
check_eq "a cut file is read" "0 20" "$status $(grep -c ,machine, "$tmp/out")"
check_same "and gives its whole blocks" \
	"$(pmucnt report --format csv --per machine --count 20 jitter.rec)" "$out"
check_match "the cut is named" "cut.rec: at byte [0-9]+, a block is cut short" "$err"

cp jitter.rec damaged.rec
poke damaged.rec $((size / 2)) 0
poke damaged.rec $((size / 2 + 1)) 377
check_same "a damaged block costs resolution and no counts" \
	"$(column cpu2 cycles --summary jitter.rec)" "$(column cpu2 cycles --summary damaged.rec)"
check_eq "damage is named once, however often it is read" 1 \
	"$(pmucnt report --format svg --from -1h damaged.rec 2>&1 >/dev/null | grep -c 'at byte')"

cp pmucnt.rec newer.rec
poke newer.rec 8 2
refused "a newer major version" 1 "newer.rec has format version 2.2" newer.rec
refused "a foreign file" 1 "is not a pmucnt recording" report.csv
refused "a missing file" 1 "missing.rec: No such file" missing.rec
: >empty.rec
refused "an empty file" 1 "empty.rec is empty" empty.rec
make-recording 4 100 1 >one.rec
refused "a single sample" 1 "only one sample" one.rec
make-recording 1 100 offline 3 >offline.rec
refused "a recording without counts" 1 "nothing was counted .offline" offline.rec
refused "a CPU that was not recorded" 2 "CPU 4 .* 0-3" -C 2-4
refused "an event that was not recorded" 2 "branches.*cycles, instructions" -e branches
refused "an empty range" 1 "no interval" --from 1h
refused "a bad time" 2 "--to: 'noon'" --to noon
refused "resampling to less" 2 "100ms" -I 10
refused "two views" 2 "choose one" --summary --format svg
run sh -c 'pmucnt report >/dev/full'
check_match "a failed write is a failure" "^1 .*No space" "$status $err"
check_match "the help leads to profiles" "--help-profile" "$(pmucnt report --help)"

finish
