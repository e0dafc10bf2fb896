# SPDX-License-Identifier: GPL-2.0-only
# The harness defines a fixture's functions without prototypes.
$(OBJ)/selftests/event/%.o: private DIR_CFLAGS := -Wno-missing-prototypes
