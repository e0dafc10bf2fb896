# SPDX-License-Identifier: GPL-2.0-only
# Benchmarks call the shared library, as users' programs do.
BENCHMARKS := $(filter $(O)/selftests/bench/%,$(TEST_TOOLS))
$(BENCHMARKS): $(LIB_SO)
$(BENCHMARKS): private ALL_LDFLAGS += $(call runpath,/../../lib) \
	-Wl,--no-as-needed $(LIB_SO) -Wl,--as-needed

.PHONY: bench
bench: user $(BENCHMARKS)
	$(Q)O=$(O) selftests/bench/run $(if $(filter 1,$(HOST)),--host,$(or $(CPUS),4 16 64))

.PHONY: bench-unwind
bench-unwind: user
	$(Q)PATH=$(abspath $(O))/bin:$$PATH selftests/bench/unwind
