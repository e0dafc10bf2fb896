# SPDX-License-Identifier: GPL-2.0-only
top_PKGS := ncursesw
top_EXTRA := y
