# SPDX-License-Identifier: GPL-2.0-only
.PHONY: check-hardware
check-hardware: user kmod $(O)/selftests/tools/spin
	$(Q)PATH="$(abspath $(O))/bin:$(abspath $(O))/selftests/tools:$$PATH" \
		selftests/hardware/report $(KO)/kmod/pmucnt.ko
