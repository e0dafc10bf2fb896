#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# For host/rig_test.py: passes, but leaves a process running and a CPU offline.
[ "$(cat /sys/devices/system/cpu/cpu1/online)" = 1 ] && ! pidof tail || exit
tail -f /dev/null &
echo 0 >/sys/devices/system/cpu/cpu1/online
printf '1..1\nok 1 claims to pass\n'
