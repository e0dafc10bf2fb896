#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# For host/rig_test.py: never ends.
printf '1..1\nok 1 claims to pass\n'
sleep 100000
