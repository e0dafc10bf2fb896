# SPDX-License-Identifier: GPL-2.0-only
$(filter $(O)/selftests/memory/%,$(TEST_PROGRAMS)): private LDLIBS += \
	$(foreach name,malloc calloc realloc reallocarray strdup,-Wl$(comma)--wrap=$(name))
