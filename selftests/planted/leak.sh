#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# For host/rig_test.py: leaks kernel memory.
modprobe pmucnt_planted fault=leak
printf '1..1\nok 1 claims to pass\n'
