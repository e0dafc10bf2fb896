# SPDX-License-Identifier: GPL-2.0-only
# make torture [TIME=seconds] [SEED=number] [GUEST=name[@kernel]]

TORTURE_TIME = $(or $(TIME),60)

.PHONY: torture
torture:
	$(Q)selftests/vm/run --guest $(or $(GUEST),debug-sim) --timeout $$(($(TORTURE_TIME) + 600)) \
		-- env PMUCNT_TORTURE_TIME=$(TORTURE_TIME) PMUCNT_TEST_SEED=$(or $(SEED),1) \
		/selftests/torture/torture_test
