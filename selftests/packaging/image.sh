#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Under systemd and Podman: run the chart's containers, without the module and then with it.
# shellcheck source=selftests/common/ktap.sh disable=SC2317
. /mnt/ktap.sh
# shellcheck source=selftests/packaging/podman.sh
. /mnt/podman.sh
# shellcheck source=/dev/null
. /mnt/pod.sh

cd "$tmp" || exit
serves() { curl -sf -o page http://127.0.0.1:9785/metrics && grep -q "^$1" page; }
ratio() { awk -v a="^$1" -v b="^$2" '$0 ~ a { x = $NF } $0 ~ b { y = $NF } END { print x / y }' page; }
machine_ipc() { ratio pmucnt_group_instructions_total pmucnt_group_cycles_total; }

uid=11111111-2222-3333-4444-555555555555
pod=/sys/fs/cgroup/kubepods/pod$uid
modules=/lib/modules/$(uname -r)
must mkdir -p "$pod" "/var/log/pods/shop_web-0_$uid" /var/log/containers "$modules/updates"
chmod 750 /var/log/pods
must podman load -q -i /mnt/image.tar >/dev/null

run module --rm
check_match "a node that lacks the module goes on" '^0 .*without the module' "$status $(cat "$tmp/out")"

# Debian's kernels want CAP_SYS_ADMIN at their default of 3. This Podman's seccomp profile does too.
echo 2 >/proc/sys/kernel/perf_event_paranoid
must exporter -d --name a --security-opt seccomp=unconfined >/dev/null
check "without the module it counts through perf" wait_for serves 'pmucnt_group_cycles_total.* [1-9]'
check "and says so" serves 'pmucnt_exporter_source_info{source="perf"}'
check_near "with the known IPC" 0.8333 "$(machine_ipc)" 3
must podman rm -f -t 0 a >/dev/null

must cp /mnt/pmucnt.ko "$modules/updates"
depmod 2>/dev/null
check "the chart's first step runs" module --rm
check_match "and loads the module with its parameters" branches "$(cat /sys/module/pmucnt/parameters/events)"

# Linux 6.1 resets a task's affinity when its cpuset changes, as it may when a container starts.
must exporter -d --name b >/dev/null
(echo 0 >"$pod/cgroup.procs" && exec taskset 2 sh -c 'while :; do :; done') &
busy=$!
check "a pod appears under its own name" wait_for serves \
	'pmucnt_workload_cycles_total{kind="pod".*pod="web-0",namespace="shop"} [1-9]'
check_near "with the IPC of its CPU" 1 \
	"$(ratio 'pmucnt_workload_instructions_total.*web-0' 'pmucnt_workload_cycles_total.*web-0')" 5
check_near "beside the machine's" 0.8333 "$(machine_ipc)" 3
check "by netlink" serves 'pmucnt_exporter_source_info{source="netlink"}'
must podman stop b >/dev/null
check_eq "it stops cleanly" 0 "$(podman wait b)"
kill $busy

podman run --rm --network none --cap-drop all --cap-add perfmon --device /dev/pmucnt \
	"$(podman images -q)" --once >page
check "with a network of its own it reads the device" grep -q 'source="device"' page
check_near "and has the known IPC" 1 \
	"$(ratio 'pmucnt_instructions_total.cpu="1"' 'pmucnt_cycles_total.cpu="1"')" 3
finish
