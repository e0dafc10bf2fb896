# SPDX-License-Identifier: GPL-2.0-only
# Targets that run something. They set up what they need; see Documentation/testing.md.

.PHONY: run test test-debug test-slow test-kernels test-workloads compile-kernels kselftest
.PHONY: lint format sparse fuzz coverage
export O

run:
	@KDIR='$(KDIR)' scripts/demo

test fuzz coverage:
	@scripts/rig $@

test-debug test-slow:
	@scripts/rig test --suite $(@:test-%=%)

test-kernels:
	@scripts/rig test --kernels

test-workloads:
	@selftests/packaging/run-workloads

compile-kernels:
	@scripts/rig test --compile

kselftest: user kmod test-modules test-programs
	@selftests/run-here $(O) $(TESTS)

# The flags are asked for again, since the first step may install the libraries that they name.
lint:
	@scripts/setup build.host
	@$(MAKE) lint-files

.PHONY: lint-files
lint-files: | $(KSELFTEST_INCLUDE)
	@scripts/rig lint $(ALL_CPPFLAGS) $(DATADIR_CPPFLAGS) $(TEST_CPPFLAGS)

format:
	@scripts/rig lint --format

sparse:
	@scripts/rig lint --module
