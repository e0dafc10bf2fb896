# SPDX-License-Identifier: GPL-2.0-only
# Test programs, their helpers and the fuzz targets.
#
# All link the static libraries, so they can reach hidden functions. selftests/AREA/build.mk may
# add objects as prerequisites, and set DIR_CFLAGS or LDLIBS for a target.

# The directory of kselftest_harness.h, which only the kernel's source has.
KSELFTEST_INCLUDE ?= $(OBJ)/kselftest
$(OBJ)/kselftest:
	$(Q)mkdir -p $(@D) && tools=$$(scripts/rig fetch kernel-tools) && \
		ln -sfn "$$tools/tools/testing/selftests" $@

TEST_SOURCES := $(filter-out selftests/sim/% selftests/vm/%,$(wildcard selftests/*/*.c))
TOOL_SOURCES := $(filter selftests/tools/% selftests/bench/%,$(TEST_SOURCES))
FUZZ_SOURCES := $(filter selftests/fuzz/%,$(TEST_SOURCES))
SUPPORT_SOURCES := $(filter-out %_test.c $(TOOL_SOURCES) $(FUZZ_SOURCES),$(TEST_SOURCES))

TEST_PROGRAMS := $(patsubst %.c,$(O)/%,$(filter %_test.c,$(TEST_SOURCES)))
TEST_TOOLS := $(patsubst %.c,$(O)/%,$(filter-out %_test.c,$(TOOL_SOURCES)))
FUZZERS := $(patsubst %.c,$(O)/%,$(FUZZ_SOURCES))

TEST_CPPFLAGS := -Iselftests -Iselftests/common -Ilib -Icli -Icli/common \
	-isystem $(KSELFTEST_INCLUDE)
$(OBJ)/selftests/%.o: private DIR_CPPFLAGS := $(TEST_CPPFLAGS)
# The harness's fixture macros define functions without prototypes.
$(OBJ)/selftests/%_test.o: private WARNINGS += -Wno-missing-prototypes
$(call objects,$(TEST_SOURCES)): | $(KSELFTEST_INCLUDE)

support = $(call objects,$(filter $(1)%,$(SUPPORT_SOURCES)))
TEST_COMMON := $(OBJ)/selftests/common.a
$(TEST_COMMON): $(call support,selftests/common/)

ifneq ($(filter 1,$(COVERAGE))$(findstring address,$(SANITIZE)),)
$(OBJ)/selftests/vm/exit.o: private DIR_CPPFLAGS := $(if $(filter 1,$(COVERAGE)),-DCOVERAGE)
$(TEST_PROGRAMS): $(OBJ)/selftests/vm/exit.o
$(TEST_PROGRAMS): private LDLIBS += -Wl,--wrap=_exit
endif

$(FUZZERS): private LDLIBS += -fsanitize=fuzzer

$(TEST_PROGRAMS) $(TEST_TOOLS) $(FUZZERS): $(O)/%: $(OBJ)/%.o $$(call support,$$(dir $$*)) \
		$(TEST_COMMON) $(CLI_COMMON) $(STATIC_LIBS)
	$(call begin,LD)
	$(Q)$(CC) $(ALL_LDFLAGS) $(call runpath,/../../lib) -o $@ $(filter %.o,$^) \
		$(filter %.a,$^) $(LDLIBS) $(TEST_LDLIBS)

# Looked up on first use only.
TEST_LDLIBS = $(eval TEST_LDLIBS := $(call cli_ldlibs,pmucnt $(CLI_DIRS)) $(EXTRA_LDLIBS) \
	$(LIB_LDLIBS))$(TEST_LDLIBS)

-include $(wildcard selftests/*/build.mk)

.PHONY: test-tools test-programs
test-tools: $(TEST_TOOLS) $(EXAMPLES)
test-programs: test-tools $(TEST_PROGRAMS)
