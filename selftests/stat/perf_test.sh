#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# guests: numa
# with: bash bc python3
# timeout: 900
#
# stat against perf itself: perf's own tests of its formats, and the two outputs side by side.
. "$(dirname "$0")/../common/ktap.sh"
. "$(dirname "$0")/stat.sh"
need_simulable

suite=/usr/lib/perf-core/tests/shell
[ -d $suite ] || skip_all "perf's tests are not installed"
must load_module pmucnt_sim
must load_module pmucnt

# Stands in for perf. Its tests accept empty output, so this also notes how many lines each call gave.
# --per-thread, which we lack, goes to perf so that the scripts get to their end.
mkdir "$tmp/bin"
cat >"$tmp/bin/perf" <<END
#!/bin/sh
case "\$*" in *--per-thread*) exec $(command -v perf) stat \$2 --per-thread -p $$ -e cs true ;; esac
pmucnt "\$@" 2>$tmp/output || exit
printf '%s ' "\$(grep -c -e ,, -e msec -e counter-value -e '[0-9]  *cycles' -e 'insn per' $tmp/output)" >>$tmp/rows
cat $tmp/output >&2
END
chmod +x "$tmp/bin/perf"

# suite NAME ROWS
suite() {
	: >"$tmp/rows"
	check "perf's $1" env PATH="$tmp/bin:$PATH" PYTHON=python3 bash "$suite/$1"
	check_eq "with every row" "$2 " "$(cat "$tmp/rows")"
}

# A command, -a, -I, one event, 2 nodes, 8 CPUs, 4 cores, 2 dies and 2 sockets, by 8 events.
suite stat+csv_output.sh "8 8 8 1 16 64 32 16 16"
suite stat+json_output.sh "8 8 8 1 16 64 32 16 16"
suite stat+shadow_stat.sh "3 1 2 16"

# Keep every byte but the digits of what was measured, and the prefix of a rate.
shape() {
	sed -E -e 's/(CPU|S|D|C|N|"cpu" : ")([0-9]+)/\1<\2>/g' \
		-e 's/(>,|"aggregate-number" : )([0-9]+)(,[0-9<]|, )/\1<\2>\3/' \
		-e 's/(^|[^<0-9.])[0-9]+/\1#/g' -e ':a' -e 's/(#\.#*)[0-9]/\1#/' -e 'ta' \
		-e 's|[KMG]/sec|/sec|'
}

# same OPTION...
same() {
	run perf stat "$@"
	theirs=$(shape <"$tmp/err")
	run pmucnt stat "$@"
	check_eq "stat $*" "${theirs:-some output}" "$(shape <"$tmp/err")"
}

all=cpu-clock,cs,cycles,instructions,branches,branch-misses,stalled-cycles-backend
for format in '-x,' -j; do
	same $format -a -A -I 200 --interval-count 2 -e $all
	same $format -a --per-socket -I 200 --interval-count 2 --summary -e $all
	same $format -a --per-core -e cycles,instructions:u,r10 sleep 0.1
	same $format -r 2 -e task-clock,cycles,cache-references,cache-misses true
done
same -x, -a --per-die -e L1-dcache-loads,L1-dcache-load-misses sleep 0.1
same -x, -C 1,6 --per-node -e cpu-cycles true

# The same rates, since the simulated PMU's do not depend on the window.
for mode in '-A 3 6' '--per-socket 4 7'; do
	# shellcheck disable=SC2086
	set -- $mode
	run perf stat -x, -a "$1" -I 500 --interval-count 1 -e instructions
	theirs=$(rate 2 "$2" "$3")
	run pmucnt stat -x, -a "$1" -I 500 --interval-count 1 -e instructions
	check_near "$1 gives perf's counts" "$theirs" "$(rate 2 "$2" "$3")" 3
done

finish
