#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# pmucnt doctor, on each fault that the simulated PMU and a guest can be given.
# guests: x86_64
# shellcheck source=selftests/common/ktap.sh
. "$(dirname "$0")/../common/ktap.sh"
# shellcheck source=selftests/doctor/lib.sh
. "$(dirname "$0")/lib.sh"

need_simulable
[ -n "${PMUCNT_TEST_GUEST-}" ] || skip_all "needs a guest's users"

# reload 'PARAMETERS OF THE PMU' [PARAMETER OF THE MODULE...]
reload() {
	must unload_modules
	# shellcheck disable=SC2086
	must load_module pmucnt_sim $1
	shift
	must load_module pmucnt "$@"
}

check_doctor "a module that is not loaded" 1 'warn module installed but not loaded\| -> .*modprobe pmucnt'
check_doctor "no PMU, in a virtual machine" 1 'note machine virtual.*FAIL pmu no PMU .* CPUs 0-3\| -> .*-cpu host'
check_doctor "no right to use perf" 1 'FAIL access .*perf_event_paranoid is [1-4].*skip pmu' runas 1001 1001
check_doctor "a module that is not installed" 1 'warn module not installed' \
	unshare -m sh -c 'mount -t tmpfs none /lib/modules && exec "$@"' -

reload '' gid=900 cpus=0-2
check_doctor "a member of the group" 0 'ok module .*ok access .* 10 ms.*ok pmu' runas 1000 900
check_doctor "a user outside it" 1 'FAIL access denied.*usermod -aG pmucnt user' runas 1001 1001
check_doctor "a member whose login is older" 1 'FAIL access denied.*before you joined pmucnt' runas 1000 1000
check_doctor "root only in a user namespace" 1 'FAIL access denied.*lacks CAP_PERFMON' unshare -U -r
check_doctor "another network namespace" 0 'warn access the device works, but netlink' unshare -n
check_doctor "no device node" 0 'warn access .*no /dev/pmucnt' \
	unshare -m sh -c 'mount -t tmpfs none /dev && exec "$@"' -
check_doctor "an excluded CPU" 0 'counting on CPUs 0-2.*note counters left alone.*: CPU 3\|'

reload counters=1
# shellcheck disable=SC2016
check_doctor "starved counters, and the watchdog as a suspect" 1 \
	'FAIL counters starved on CPUs 0-3.*warn watchdog .*nmi_watchdog=0' \
	unshare -m sh -c 'echo 1 >"$0" && mount --bind "$0" /proc/sys/kernel/nmi_watchdog && exec "$@"' \
	"$tmp/watchdog"
check_doctor "and a process that uses perf" 1 'starved on .*Process [0-9]+ \(pmucnt\) has perf events' \
	pmucnt stat -e task-clock -o /dev/null --

reload cycles_only=1
check_doctor "cycles alone" 1 'FAIL pmu cycles but no instructions.*skip known loop'
reload nonsense=1
check_doctor "counters that stand still" 1 'FAIL known loop nonsense on CPU 0: cycles did not advance'
reload nonsense=2
check_doctor "an impossible IPC" 1 'FAIL known loop nonsense on CPU 0: IPC (49|50)[0-9]'
reload 'hybrid=1 cycles=1,1,20000,1 instructions=1'
check_doctor "each core type is tried" 1 'known loop CPU 0 counted .*nonsense on CPU 2: .* GHz'

run pmucnt doctor now
check_eq "an argument is a usage error" 2 "$status"

finish
