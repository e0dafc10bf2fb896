#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# pmucnt doctor finds out whether any user can read the PMU's registers, and its remedy works.
# guests: intel amd intel-hybrid arm64-up ppc64le
# shellcheck source=selftests/common/ktap.sh
. "$(dirname "$0")/../common/ktap.sh"
# shellcheck source=selftests/doctor/lib.sh
. "$(dirname "$0")/lib.sh"

need_disruptive
[ -n "${PMUCNT_TEST_GUEST-}" ] || skip_all "changes settings that can kill running programs"

OPEN='note exposure any local user can read'
CLOSED='ok exposure ordinary users cannot'

must load_module pmucnt gid=900
case $(uname -m) in
x86_64)
	rdpmc=$(find /sys/devices/cpu*/rdpmc | tail -n 1)
	# shellcheck disable=SC2317
	cleanup() { echo 1 >"$rdpmc"; }
	check_doctor "closed where users may not use perf" 0 "$CLOSED"
	echo 2 >"$rdpmc"
	check_doctor "unless rdpmc is open to all" 0 "$OPEN"
	echo 1 >"$rdpmc"
	must sysctl -qw kernel.perf_event_paranoid=2
	check_doctor "open where they may" 0 "$OPEN.*echo 0 . sudo tee $rdpmc.*PMUCNT_RDPMC=0"
	check_doctor "as they can see for themselves" 0 "$OPEN" runas 1000 900
	echo 0 >"$rdpmc"
	check_doctor "and closed by the remedy" 0 "$CLOSED"
	;;
aarch64)
	must sysctl -qw kernel.perf_event_paranoid=2 kernel.perf_user_access=1
	check_doctor "open with user access" 0 "$OPEN.*perf_user_access=0"
	must sysctl -qw kernel.perf_user_access=0
	check_doctor "and closed by the remedy" 0 "$CLOSED"
	;;
*)
	check_doctor "always open" 0 "$OPEN.*No setting prevents it"
	;;
esac

finish
