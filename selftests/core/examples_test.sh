#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The manual's examples of subscriptions, on the simulated PMU and through a reload.
# guests: x86_64
# with: python3
# shellcheck source=selftests/common/ktap.sh disable=SC2317
. "$(dirname "$0")/../common/ktap.sh"

need_simulable
command -v epoll-daemon >/dev/null || skip_all "needs the examples on the path"
script=$(dirname "$0")/../../Documentation/examples/subscriber.py

# has FILE REGEX: a line matches, after the last reload.
has() { awk -v want="$2" '/unloaded|stale/ { n = 0 } $0 ~ want { n++ } END { exit !n }' "$tmp/$1"; }
mapped_rates() { mapped-page | grep -q "^cpu3 4.00 GHz, IPC 2.00$"; }

run epoll-daemon 1
check_eq "without the module" "1 epoll-daemon: the pmucnt module is not loaded" "$status $err"

must load_module pmucnt_sim
must load_module pmucnt
check "the mapped page" wait_for mapped_rates
run libnl-subscriber 2
check_eq "plain libnl" "0 8" "$status $(grep -Ec '^tick [0-9]+ cpu[0-3] [0-9]+ [0-9]+$' "$tmp/out")"

python3 "$script" >"$tmp/python" 2>&1 &
python=$!
epoll-daemon >"$tmp/daemon" 2>&1 &
daemon=$!
cleanup() {
	kill "$python" "$daemon"
	wait
}
python_started() { wait_for test -s "$tmp/python"; }
python_started || python_started || python_started
check "Python" wait_for has python "^IPC 1.50$"
check "the daemon" wait_for has daemon "^socket0 IPC 1.50$"

must wait_for rmmod pmucnt
check "Python hears of the unload" wait_for grep -q unloaded "$tmp/python"
must load_module pmucnt
check "the daemon marks the break" wait_for grep -q "socket0 stale" "$tmp/daemon"
check "Python carries on" wait_for has python "^IPC 1.50$"
check "the daemon carries on" wait_for has daemon "^socket0 IPC 1.50$"
finish
