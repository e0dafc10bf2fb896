#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# With signatures enforced, the unsigned module is refused and pmucnt doctor says why.
# guests: signed
# shellcheck source=selftests/common/ktap.sh
. "$(dirname "$0")/../common/ktap.sh"
# shellcheck source=selftests/doctor/lib.sh
. "$(dirname "$0")/lib.sh"

run modprobe pmucnt
check_match "the kernel refuses the module" '^[1-9].*[Kk]ey was rejected' "$status $err"
check_doctor "doctor names the cause" 1 \
	'FAIL signing the module is unsigned, and module.sig_enforce=1 enforces signatures\| -> Sign it'

# The guest has no UEFI, so the variable is made up: four bytes of attributes, then 1.
cat >"$tmp/secure-boot" <<'EOF'
mount -t tmpfs none /sys/firmware && mkdir -p /sys/firmware/efi/efivars || exit 99
printf '\6\0\0\0\1' >/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c
exec "$@"
EOF
check_doctor "or Secure Boot, if that is on" 1 'unsigned, and Secure Boot enforces.*mokutil' \
	unshare -m sh "$tmp/secure-boot"

finish
