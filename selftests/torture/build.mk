# SPDX-License-Identifier: GPL-2.0-only
$(OBJ)/selftests/torture/%.o: private DIR_CFLAGS += -Wno-sign-compare
$(filter $(O)/selftests/torture/%,$(TEST_PROGRAMS)): $(call support,selftests/kmod/)
