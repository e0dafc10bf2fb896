# SPDX-License-Identifier: GPL-2.0-only
# The one entry point. "make help" lists the targets; the rules are in scripts/mk/.

VERSION := 0.1.0
SOVERSION := 0

.PHONY: all user help clean FORCE
all:

include scripts/mk/config.mk
include scripts/mk/lib.mk
include scripts/mk/cli.mk
include scripts/mk/events.mk
include scripts/mk/kmod.mk
include scripts/mk/doc.mk
include scripts/mk/selftests.mk
include scripts/mk/check.mk
include scripts/mk/torture.mk
include scripts/mk/install.mk
include scripts/mk/package.mk
include scripts/mk/abi.mk

user: $(LIBRARIES) $(PROGRAMS)

# The programs work without the module, so a machine without kernel headers still gets them.
all: user $(if $(HAVE_SCDOC),man) $(if $(HAVE_KDIR),kmod)
ifeq ($(HAVE_EVENT_TABLES),)
	@scripts/check-deps tables || true
endif
ifeq ($(HAVE_KDIR),)
	@echo "Built the libraries and programs in $(O)/, but not the module." >&2
	@scripts/check-deps headers $(KDIR) || true
endif

clean:
	rm -rf $(O)

help:
	@echo 'make              the module, libraries, programs and man pages, in $$O (build/)'
	@echo 'make user         the libraries and programs only; also: kmod, man, examples'
	@echo 'make install      under $$PREFIX (/usr/local); also: uninstall, install-dkms'
	@echo 'make deb          Debian packages; also: rpm, image (a container), wheel (Python)'
	@echo 'make run          show live counts, here or in an emulated guest (HOST=1, HOST=0)'
	@echo 'make test         the tests, in guests and under sanitizers (TESTS=, GUESTS=)'
	@echo 'make test-debug   the tests on a kernel with KASAN, lockdep and kmemleak'
	@echo 'make test-slow    the tests that take minutes each'
	@echo 'make test-kernels the tests on each supported kernel (KERNELS=)'
	@echo 'make compile-kernels  only compile the module for them (KERNELS=, ARCHES=)'
	@echo 'make kselftest    the tests on this machine, as root (DISRUPTIVE=1)'
	@echo 'make lint         the linters (FILES=); make sparse checks the module'
	@echo 'make fuzz         the fuzz targets (TARGETS=, TIME= seconds each)'
	@echo 'make torture      everything at once, in a guest (TIME= seconds, SEED=, GUEST=)'
	@echo 'make coverage     line coverage of the module and the libraries'
	@echo 'make bench        pmucnt beside its peers, in guests (CPUS=, ROWS=) or here (HOST=1)'
	@echo 'make bench-unwind  profiles of xz and python3 beside perf, here'
	@echo 'make bench-scrape  a scrape of a made-up machine beside node_exporter, here'
	@echo 'make test-workloads  find a service and a container by name in a guest'
	@echo 'make test-deb     install, use and purge the Debian packages in a guest'
	@echo '                  also: test-rpm, test-image, test-chart, test-python, test-fleet'
	@echo 'make abi-check    compare the libraries with those of the release'
	@echo 'make check-hardware  check the module against perf on this machine, as root'
	@echo
	@echo 'Variables: PREFIX DESTDIR LIBDIR KERNEL_SOURCE'
	@echo '           O ARCH CROSS_COMPILE KDIR CC CFLAGS CPPFLAGS LDFLAGS RUNPATH=0 WERROR=1 V=1'

-include $(shell find $(OBJ) -name '*.d' 2>/dev/null)
