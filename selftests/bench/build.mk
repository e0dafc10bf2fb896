# SPDX-License-Identifier: GPL-2.0-only
# Benchmarks call the shared library, as users' programs do.
BENCHMARKS := $(filter $(O)/selftests/bench/%,$(TEST_TOOLS))
$(BENCHMARKS): $(LIB_SO)
$(BENCHMARKS): private ALL_LDFLAGS += $(call runpath,/../../lib) \
	-Wl,--no-as-needed $(LIB_SO) -Wl,--as-needed

.PHONY: bench
bench: user $(BENCHMARKS)
	$(Q)O=$(O) selftests/bench/run $(if $(filter 1,$(HOST)),--host,$(or $(CPUS),4 16 64 $(if $(ROWS),,x86)))

.PHONY: bench-unwind
bench-unwind: user
	$(Q)PATH=$(abspath $(O))/bin:$$PATH selftests/bench/unwind

SCRAPED := $(O)/selftests/bench/scrape/exporter
$(SCRAPED): $(call objects,selftests/bench/scrape/machine.c $(wildcard cli/exporter/*.c)) \
		$(TEST_COMMON) $(CLI_COMMON) $(LIB_SO) $(EXTRA_SO)
	$(call begin,LD)
	$(Q)$(CC) $(ALL_LDFLAGS) $(call runpath,/../../../lib) -Wl,--wrap=pmucnt_source_open -o $@ $^ \
		$(call cli_ldlibs,exporter common)

.PHONY: bench-scrape
bench-scrape: $(SCRAPED)
	$(Q)selftests/bench/scrape/run $< "$$(scripts/rig fetch node-exporter)"
