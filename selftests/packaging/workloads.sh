#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Under systemd, with the module loaded: start a service and a container, and find both.
# shellcheck source=selftests/common/ktap.sh disable=SC2317
. /mnt/ktap.sh

cd "$tmp" || exit
show() { pmucnt show --format csv "$@" >rows.csv; }
is_busy() { [ "$(csv_field rows.csv "$1" cpu_time_ns)" -gt 100000000 ]; }

must tar -x -C / -f /mnt/pmucnt.tar
must ldconfig
# shellcheck source=selftests/packaging/podman.sh
. /mnt/podman.sh
must tar -c -C /bin -f image.tar busybox
must podman import -q image.tar image >/dev/null
must podman run -d --name shop --network none image /busybox sh -c 'while :; do :; done' >/dev/null
must systemd-run -q --unit night-batch sh -c 'while :; do :; done'

must show --per service
check "a service has its unit's name" is_busy night-batch.service
must show --per container
check "a container has the name that it was given" is_busy shop
path=$(csv_field rows.csv shop cgroup)
check_match "and its runtime's cgroup" "^/machine.slice/libpod-[0-9a-f]{64}.scope$" "$path"
must show --per process -G "$path"
check "its process is in it" is_busy busybox

must pmucnt record -q -o who.rec --per container -I 500 --count 2
must podman rm -f -t 0 shop >/dev/null
must systemctl stop night-batch
pmucnt report who.rec --summary --per container --format csv >rows.csv
check "a recording has the name after the container is gone" is_busy shop

must cp /mnt/*.service /etc/systemd/system
must groupadd --system pmucnt
must systemctl daemon-reload
echo 2 >/proc/sys/kernel/perf_event_paranoid
has_flown() { pmucnt report --from -1s --summary --format csv >rows.csv 2>/dev/null; }
serves_by() { curl -sf http://127.0.0.1:9785/metrics | grep -q "source_info{source=\"$1\"}"; }
for source in netlink perf; do
	must rm -rf /var/log/pmucnt
	check "the units start" systemctl start pmucnt-recorder pmucnt-exporter
	check "the exporter reads by $source" wait_for serves_by $source
	check "report finds the flight recorder's files" wait_for has_flown
	check_near "which have the known IPC" 1 "$(csv_field rows.csv cpu1 ipc)" 3
	check_match "the recorder had the same choice" "$([ $source = perf ] && echo perf || echo device)" \
		"$(pmucnt report --info 2>/dev/null | xargs)"
	must systemctl stop pmucnt-recorder pmucnt-exporter
	[ $source = perf ] || must rmmod pmucnt
done
finish
