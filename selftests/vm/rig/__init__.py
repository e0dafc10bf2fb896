# SPDX-License-Identifier: GPL-2.0-only
"""The test rig: fetches kernels, boots guests and runs the tests. Started by scripts/rig."""
