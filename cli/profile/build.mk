# SPDX-License-Identifier: GPL-2.0-only
# Two programs: collect/ and unwind/ write profiles, and report/ reads them. They share the rest.
PROFILE_SHARED := $(wildcard cli/profile/format/*.c cli/profile/elf/*.c)
CLI_DIRS += profile report-profile

profile_SRCS := $(wildcard cli/profile/collect/*.c cli/profile/unwind/*.c) $(PROFILE_SHARED)
profile_PKGS := libdw libelf zlib
profile_EXTRA := y

report-profile_SRCS := $(wildcard cli/profile/report/*.c) $(PROFILE_SHARED)
report-profile_PKGS := libdw libelf zlib
report-profile_LIBS := -liberty
report-profile_EXTRA := y
