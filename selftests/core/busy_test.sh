#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Busy time from the scheduler, through every source and command.
# guests: x86_64 ppc64le
# shellcheck source=selftests/common/ktap.sh disable=SC2317
. "$(dirname "$0")/../common/ktap.sh"

need_disruptive
TRIES=10
loads=

# shellcheck disable=SC2086
cleanup() { [ -z "$loads" ] || kill $loads; }

field() { csv_field "$tmp/out" "cpu$1" "$2"; }
show() { run taskset -c 0 "$@" -I 1s --count 1 --format csv; }

has_shares() {
	near 100 "$(field 1 busy_pct)" 3 && near 50 "$(field 2 busy_pct)" 25 &&
		near 100 "$(awk "BEGIN { print 100 - $(field 3 busy_pct) }")" 10 &&
		[ "$(field 3 busy_source)" = scheduler ]
}
shows() { show "$@" && has_shares; }
sees_idle_cpu() { show pmucnt show && awk "BEGIN { exit !(5 > $(field 3 busy_pct)) }"; }

# On both PMUs cycles run on in idle time. CPU 1 has this clock.
case ${PMUCNT_TEST_GUEST-} in
x86_64*) must load_module pmucnt_sim && ghz=2 ;;
ppc64le*) ghz=1 ;;
*) skip_all "needs a PMU whose clock is known" ;;
esac
must load_module pmucnt gid=900 track=cgroups
# POWER's cycles are taken to stop in idle time, until the module has seen an idle CPU make them.
must wait_for sees_idle_cpu
spin -c 1 busy &
loads=$!
spin -c 2 half &
loads="$loads $!"

check_tries "the device" $TRIES shows pmucnt show --source device
check_near "a busy CPU has its clock" "$ghz" "$(field 1 busy_ghz)" 3
check_eq "cycles that run on in idle time give none for the others" "" \
	"$(field 2 busy_ghz)$(field 3 busy_ghz)"
check_tries "netlink" $TRIES shows pmucnt show --source netlink
check_tries "a member of the group" $TRIES shows runas 1000 900 pmucnt show
check_tries "the mixed source, without cycles" $TRIES shows pmucnt show -e cs,sched:sched_switch
check_near "and it has the clock too" "$ghz" "$(field 1 busy_ghz)" 3
check_tries "perf" $TRIES shows pmucnt show --source perf
run pmucnt show --source perf -C 3 -I 10 --count 50 --format csv
check_eq "whose ticks are too coarse for a short interval" "0 0" \
	"$status $(awk -F, 'NR > 1 && $2 < 50e6 && $13 != ""' "$tmp/out" | wc -l)"

pmucnt show --source perf -e cs -C 3 -I 3s --count 1 --format csv >"$tmp/out" &
show=$!
sleep 1.2
must cpu_offline 3
sleep 1.5
must cpu_online 3
wait $show
check_match "time offline is not busy" '^([0-9]|[12][0-9]|)$' "$(field 3 busy_pct | cut -d. -f1)"

recorded() {
	taskset -c 0 pmucnt record -qf -o "$tmp/rec" -I 250 --count 5 "$@" &&
		run pmucnt report -i "$tmp/rec" --summary --per cpu --format csv && has_shares
}
check_tries "a recording" $TRIES recorded
check_tries "and one of cgroups" $TRIES recorded --per cgroup
run pmucnt report -i "$tmp/rec" --summary --per cgroup --format csv
check_eq "whose own rows have CPU time instead" "0 0" "$status $(grep -c busy_ "$tmp/out")"

run pmucnt show -I 100 --count 1 -M busy_pct
check_match "the table says how it was measured" 'Z, busy by the scheduler$' "$out"
run pmucnt top -i "$tmp/rec" --per cpu -b --count 1 --sort busy_pct
check_match "top has the columns" 'Busy % +Busy GHz' "$out"
run pmucnt stat -M busy_ghz true
check_match "stat says where to find it" "^2 .*pmucnt show" "$status $err"
run pmucnt-exporter --once
check_match "the exporter serves it" '^pmucnt_busy_seconds_total\{cpu="1",source="scheduler"\} [1-9]' "$out"

finish
