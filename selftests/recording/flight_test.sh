#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# report and top -i find the flight recorder's files when none is named.
# guests: x86_64
# shellcheck source=selftests/common/ktap.sh disable=SC2317
. "$(dirname "$0")/../common/ktap.sh"

flight=/var/log/pmucnt
[ ! -e $flight ] || skip_all "this machine has a flight recorder"
cleanup() { rm -rf "$flight"; }
cpus() { "$@" 2>/dev/null | grep -o '^ *cpu[0-9]' | sort -u | wc -l; }
cd "$tmp" || exit
chmod 755 .

run pmucnt top -b -i
check_match "with no recording at all, the default is named" '^1 .*pmucnt.rec' "$status $err"
must mkdir -p $flight
chmod 700 $flight
run pmucnt report
check_match "an empty directory is explained" '^1 .*no /var/log/pmucnt/flight.rec' "$status $err"

make-recording 2 100 3 >$flight/flight.rec.7
run pmucnt report --summary
check_match "report reads a rotated file, and says so" "^0 .*flight recorder's" "$status $err"
check_eq "so does top, with -i last" 2 "$(cpus pmucnt top -b -i)"
check_eq "or before another option" 2 "$(cpus pmucnt top -i -b)"
must pmucnt record -q -e cpu-clock -I 10 --count 3 -o $flight/flight.rec.10 2>/dev/null
run pmucnt report --summary
check_match "older files with other events are left out" '^0 .*flight.rec.7 is unlike' \
	"$status $(echo "$err" | grep unlike)"
run runas 1001 1001 pmucnt report
check_match "another user is told whose they are" '^1 .*for root' "$status $err"

make-recording 4 100 3 >pmucnt.rec
check_eq "a recording in this directory comes first" 4 "$(cpus pmucnt top --input --batch)"
mv pmucnt.rec ./-odd
check_eq "and a name may still start with a dash" 4 "$(cpus pmucnt top -b -i -odd)"
finish
