# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154
# How "compare" takes a figure and prints it.

calc() { awk "BEGIN { printf \"%.3f\", $1 }"; }
figures() { "$@" >"$tmp/figures"; }
figure() { awk -v name="$1" '$1 == name { print $2 }' "$tmp/figures"; }

heading() {
	printf '\n%s\n%-56s %10s %10s %12s %7s  %s\n' "$1" "" pmucnt floor peer ratio target
}

# row WORK OURS [FLOOR [PEER [TARGET]]]: the target is the least ratio of the peer's cost to ours.
row() {
	awk -v work="$1" -v ours="$2" -v floor="${3-}" -v peer="${4-}" -v target="${5-}" '
	function number(n) { return n == "" ? "" : sprintf(n < 10 ? "%.2f" : "%.0f", n) }
	BEGIN {
		printf "%-56s %10s %10s", work, number(ours), number(floor)
		if (peer != "")
			printf " %12s %7.2f", number(peer), peer / ours
		if (target != "")
			printf "  %s %s", target, (peer / ours >= target ? "met" : "MISSED")
		print ""
	}'
}

# at TARGET_AT_4 TARGET_AT_16 TARGET_AT_64
at() { case $cpus in 4) echo "$1" ;; 16) echo "$2" ;; 64) echo "$3" ;; esac }

# The whole machine's instructions: the median of three runs, or one where emulation is slow.
meter() {
	runs=3
	[ -z "${BENCH_ICOUNT-}" ] || [ "$cpus" -le 16 ] || runs=1
	: >"$tmp/runs"
	for _ in $(seq $runs); do bench_meter "$@" >>"$tmp/runs" || return; done
	sort -n "$tmp/runs" | sed -n $((runs / 2 + 1))p
}

# step SHORT LONG SECONDS COMMAND...: what one more interval of so many seconds costs, start-up and
# the idle machine's own work aside. The number of intervals is the command's last argument.
step() {
	short=$1 long=$2 seconds=$3
	shift 3
	first=$(meter "$@" "$short") && second=$(meter "$@" "$long") &&
		calc "($second - $first) / ($long - $short) - $idle * $seconds"
}

# floor READERS MILLISECONDS: waking so many at that interval, and interrupting every CPU once.
floor() {
	[ ! -e /dev/pmucnt_floor ] ||
		step 10 110 "$(awk "BEGIN { print $2 / 1000 }")" bench_readers floor "$1" "$2"
}

# idle_second SECONDS: what the machine does in a second, when left alone for so many.
idle_second() {
	brief=$(meter sleep 1)
	long=$(meter sleep $(($1 + 1)))
	calc "($long - $brief) / $1"
}

# beside COMMAND...: have it run until end_watchers.
beside() {
	"$@" >/dev/null 2>&1 &
	watchers="${watchers-} $!"
	sleep 1
}

# Fails if one has ended by itself, since the figure is then not of its work.
end_watchers() {
	for watcher in $watchers; do
		grep -q '^State:.[RSD]' "/proc/$watcher/status"
		kill "$watcher"
		wait "$watcher" 2>/dev/null || true
	done
	watchers=
	sleep 3
}

# has_peer NAME: whether it is among those that "scripts/rig fetch peers" makes.
has_peer() {
	[ -x "${BENCH_PEERS-/nowhere}/$1" ] || { echo "  (no $1 in \$BENCH_PEERS)" && false; }
}
