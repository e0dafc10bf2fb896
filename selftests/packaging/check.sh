#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In a fresh Debian: install the packages, use them as a new user would, and purge them.
# shellcheck source=selftests/common/ktap.sh
. /mnt/ktap.sh

export DEBIAN_FRONTEND=noninteractive
as() { runuser -u "$@"; }
# shellcheck disable=SC2317
metrics() { curl -sf "http://127.0.0.1:9785/metrics" | grep '^pmucnt_cycles_total{'; }

check "the packages install" apt-get install -y /mnt/*.deb
check_match "DKMS built the module" ": installed" "$(dkms status pmucnt)"
check_eq "the exporter is installed disabled" disabled "$(systemctl is-enabled pmucnt-exporter)"
check_eq "as is the flight recorder" disabled "$(systemctl is-enabled pmucnt-recorder)"
check "nothing is loaded unasked" test ! -d /sys/module/pmucnt

must useradd -m -G pmucnt member
must useradd outsider
check "modprobe loads it" modprobe pmucnt
check_eq "with the group's number" "$(getent group pmucnt | cut -d: -f3)" \
	"$(cat /sys/module/pmucnt/parameters/gid)"
udevadm settle
check_eq "udev gives the group the node" pmucnt "$(stat -c %G /dev/pmucnt)"

check "a member runs pmucnt show" as member -- pmucnt show
for source in device netlink; do
	as member -- pmucnt show --source $source --format csv >"$tmp/csv"
	check_near "a member reads the known IPC by $source" 1 "$(csv_field "$tmp/csv" cpu1 ipc)" 1
	run as outsider -- pmucnt show --source $source
	check_eq "an outsider is refused by $source" 1 "$status"
done
check "a helper program is found" as member -- pmucnt list
check "and so are the event tables" env PMUCNT_CPUID=AuthenticAMD-26-2-1 pmucnt list --all ex_ret_instr

# shellcheck disable=SC2016
check "an example compiles with pkg-config alone" as member -- sh -c \
	'cd && cc -o reader /usr/share/doc/pmucnt/examples/mapped-page.c \
		$(pkg-config --cflags --libs libpmucnt)'
check "and runs" as member -- sh -c 'cd && ./reader'

check "the exporter's unit starts" systemctl start pmucnt-exporter
check "and serves counts" wait_for metrics
check_match "without being root" '^[1-9]' \
	"$(stat -c %u "/proc/$(systemctl show -P MainPID pmucnt-exporter)")"

check "the packages purge" apt-get purge -y pmucnt pmucnt-dkms pmucnt-exporter pmucnt-data \
	libpmucnt0 libpmucnt-dev
check_eq "no file is left" "" "$(find / -xdev -iname '*pmucnt*' -not -path '/mnt/*')"
check_eq "no group is left" "" "$(getent group pmucnt)"
check "no module is left" test ! -d /sys/module/pmucnt
finish
