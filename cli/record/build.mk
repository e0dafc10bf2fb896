# SPDX-License-Identifier: GPL-2.0-only
record_EXTRA := y
