#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# pmucnt doctor finds nothing wrong with a PMU that counts the instructions that really run.
# guests: intel amd intel-hybrid arm64-up ppc64le
# shellcheck source=selftests/common/ktap.sh
. "$(dirname "$0")/../common/ktap.sh"
# shellcheck source=selftests/doctor/lib.sh
. "$(dirname "$0")/lib.sh"

must load_module pmucnt
check_doctor "the known loop comes out right" 0 \
	'ok known loop CPU 0 counted (99|1[0-4][0-9])\.[0-9]% .*No problem found'
note "$(grep 'known loop' "$tmp/out")"

finish
