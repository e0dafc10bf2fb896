# SPDX-License-Identifier: GPL-2.0-only
# The harness defines the functions of a fixture without prototypes.
$(OBJ)/selftests/recording/%.o: private DIR_CFLAGS += -Wno-missing-prototypes
