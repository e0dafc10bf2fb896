# SPDX-License-Identifier: GPL-2.0-only
$(O)/selftests/stat/number_test: $(OBJ)/cli/stat/buffer.o
