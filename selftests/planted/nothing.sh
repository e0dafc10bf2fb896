#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# For host/rig_test.py: runs no test.
echo 1..0
