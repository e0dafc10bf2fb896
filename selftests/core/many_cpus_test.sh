#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# On 64 CPUs, where a netlink sample takes several messages.
# guests: arm64-64
. "$(dirname "$0")/../common/ktap.sh"

need_disruptive
[ "$(nproc)" -ge 64 ] || skip_all "needs 64 CPUs"
must load_module pmucnt

cpus=$(seq 0 $(($(nproc) - 1)) | sed 's/^/cpu/;s/$/,ok/' | xargs)
rows() { pmucnt show --format csv "$@" | sed 1d | cut -d, -f3,4 | xargs; }

check_eq "netlink joins the parts of a snapshot" "$cpus" "$(rows --source netlink)"
check_eq "and of samples" "$cpus $cpus" "$(rows --source netlink -I 100 --count 2)"
check_eq "perf has every CPU" "$cpus" "$(rows --source perf -I 100 --count 1)"

pmucnt show -I 100 >"$tmp/live" &
must wait_for grep -q total "$tmp/live"
check_eq "show has the device and one stream open" 2 \
	"$(find /proc/$!/fd -type l -exec readlink {} \; | grep -c pmucnt)"
kill $!
wait
finish
