# SPDX-License-Identifier: GPL-2.0-only
# The harness compares its operands in their own types, so every "0" would need a cast.
$(OBJ)/selftests/kmod/%.o: private DIR_CFLAGS += -Wno-sign-compare
