# SPDX-License-Identifier: GPL-2.0-only
report-profile_PKGS := libdw libelf zlib
report-profile_LIBS := -ldl
report-profile_SRCS := cli/profile/identity.c cli/profile/intern.c
report-profile_EXTRA := y
