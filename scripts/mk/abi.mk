# SPDX-License-Identifier: GPL-2.0-only
# The libraries' binary interface, against the baseline in scripts/abi/. The baseline is x86-64's.

ABI_LIBS := $(notdir $(basename $(LIB_SO) $(EXTRA_SO)))
ABI_DUMPS := $(ABI_LIBS:%=$(O)/abi/%.abi)
ABIDIFF := abidiff --suppressions scripts/abi/foreign.abignore

# Not --headers-dir: it goes by base names, and would take lib/source.h for a public header.
$(O)/abi/%.abi: $(O)/lib/%.so
	$(Q)scripts/setup abi.host
	$(call begin,ABIDW)
	$(Q)abidw $(addprefix --header-file ,$(wildcard include/pmucnt/*.h)) \
		--drop-private-types --drop-undefined-syms \
		--exported-interfaces-only --no-corpus-path --no-comp-dir-path --no-elf-needed \
		--no-show-locs --type-id-style hash --out-file $@ $<

.PHONY: abi-check abi-baseline
abi-check: $(ABI_DUMPS)
	$(Q)for lib in $(ABI_LIBS); do \
		$(ABIDIFF) scripts/abi/$$lib.abi $(O)/abi/$$lib.abi && continue; \
		echo "$$lib differs from its baseline. If you only added, run: make abi-baseline" >&2; \
		exit 1; \
	done

# Refuses anything but additions, so that a break cannot be waved through.
abi-baseline: $(ABI_DUMPS)
	$(Q)for lib in $(ABI_LIBS); do \
		[ ! -e scripts/abi/$$lib.abi ] || $(ABIDIFF) --no-added-syms \
			--suppressions scripts/abi/compatible.abignore \
			scripts/abi/$$lib.abi $(O)/abi/$$lib.abi || exit; \
	done
	$(Q)cp $^ scripts/abi/
