# SPDX-License-Identifier: GPL-2.0-only
report_EXTRA := y
