# SPDX-License-Identifier: GPL-2.0-only
REPORT_PROFILE_OBJECTS := $(call objects,$(filter-out %/main.c,$(report-profile_SRCS)))
PERFMAP_OBJECTS := $(call objects,$(addprefix cli/profile/,collect/perfmap.c collect/ranges.c \
	format/intern.c))

$(O)/selftests/profile/parts_test: $(REPORT_PROFILE_OBJECTS) $(PERFMAP_OBJECTS)
$(O)/selftests/fuzz/profile_block $(O)/selftests/fuzz/profile_selector: $(REPORT_PROFILE_OBJECTS)
$(O)/selftests/fuzz/profile_perfmap: $(PERFMAP_OBJECTS)

# Its stacks and lines are what the tests look at, whatever the rest is built with.
$(OBJ)/selftests/tools/hotspots.o: private override CFLAGS := -O2 -g -fno-omit-frame-pointer \
	-fno-sanitize=all
$(OBJ)/selftests/tools/frameless.o: private override CFLAGS := -O2 -g -fomit-frame-pointer \
	-fno-sanitize=all
