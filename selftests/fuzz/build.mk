# SPDX-License-Identifier: GPL-2.0-only
$(O)/selftests/fuzz/listen_address: $(OBJ)/cli/exporter/listen.o
