# SPDX-License-Identifier: GPL-2.0-only
# The module and the test modules.
#
# Before Linux 6.13 Kbuild writes beside the sources, so it is given a tree of links under KO.

KDIR ?= /lib/modules/$(shell uname -r)/build
KO ?= $(O)
HAVE_KDIR := $(wildcard $(KDIR)/Makefile)

KBUILD_ARCH := $(patsubst aarch64,arm64,$(patsubst ppc%,powerpc,$(ARCH)))
KBUILD_ARGS := $(if $(ARCH),ARCH=$(KBUILD_ARCH)) \
	$(if $(CROSS_COMPILE),CROSS_COMPILE=$(CROSS_COMPILE)) \
	$(if $(KBUILD_CC),CC="$(KBUILD_CC)") $(if $(filter 1,$(V)),V=1) $(KBUILD_FLAGS)
KMOD_SOURCES := $(sort $(shell find kmod include/uapi -type f 2>/dev/null))
SIM_SOURCES := $(sort $(shell find selftests/sim -type f 2>/dev/null))

.PHONY: kmod test-modules
kmod: $(if $(wildcard kmod/Kbuild),$(KO)/kmod/.built)
test-modules: $(if $(wildcard selftests/sim/Kbuild),$(KO)/selftests/sim/.built)

# What was built for another kernel, the compile probes' answers included, is thrown away.
$(KO)/.kernel: FORCE
	@scripts/check-deps headers $(KDIR)
	$(call record,$(realpath $(KDIR)) $(filter-out V=1,$(KBUILD_ARGS)))

$(KO)/.links: $(KO)/.kernel $(KMOD_SOURCES) $(SIM_SOURCES)
	$(if $(filter $(CURDIR),$(abspath $(KO))),$(error O must not be the source directory))
	$(Q)$(if $(filter $<,$?),rm -rf $(KO)/kmod $(KO)/selftests/sim)
	$(Q)for dir in $(wildcard kmod include/uapi selftests/sim); do \
		mkdir -p $(KO)/$$dir && cp -rsf "$(CURDIR)/$$dir/." $(KO)/$$dir && \
		find $(KO)/$$dir -xtype l -delete || exit; \
	done
	@touch $@

# Test modules include the module's sources, and so the answers of its compile probes.
$(KO)/selftests/sim/.built: $(KO)/kmod/.built

$(KO)/kmod/.built $(KO)/selftests/sim/.built: $(KO)/.links
	$(Q)$(MAKE) -C $(KDIR) M=$(abspath $(@D)) $(KBUILD_ARGS) modules
	@touch $@
