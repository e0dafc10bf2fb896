# SPDX-License-Identifier: GPL-2.0-only
profile_PKGS := libelf
profile_EXTRA := y
