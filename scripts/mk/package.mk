# SPDX-License-Identifier: GPL-2.0-only
# The Debian packages, the RPMs, the container image and the Python wheel, and their slow checks.

.PHONY: deb rpm image wheel test-deb test-rpm test-image test-chart test-python test-fleet
PACKAGED := Makefile README.md COPYING LICENSES Documentation cli debian include kmod lib scripts
# Each packaging tool runs a make of its own.
FRESH := env -u MAKEFLAGS -u MAKELEVEL -u O -u PREFIX -u DESTDIR
# Elsewhere than on Debian and its relatives, the user installs what is needed.
setup = if command -v apt-get >/dev/null; then scripts/setup $(1); fi

# From a copy, since dpkg-buildpackage writes into the tree and beside it.
deb:
	$(Q)scripts/setup build.host deb.host linux-source-6.12 python3
	$(Q)rm -rf $(O)/deb && mkdir -p $(O)/deb/pmucnt
	$(Q)cp -r $(PACKAGED) $(O)/deb/pmucnt
	$(Q)cd $(O)/deb/pmucnt && $(FRESH) dpkg-buildpackage --build=binary --no-sign --jobs=auto
	$(Q)rm -rf $(O)/deb/pmucnt
	@ls $(O)/deb/*.deb

# On Debian, rpm knows of no installed package, so it cannot check what the build requires, and
# its step that compresses man pages does not run under dash.
rpm:
	$(Q)$(call setup,build.host rpm $(if $(KERNEL_SOURCE),,linux-source-6.12 python3))
	$(Q)rm -rf $(O)/rpm && mkdir -p $(O)/rpm/SOURCES
	$(Q)tar -czf $(O)/rpm/SOURCES/pmucnt-$(VERSION).tar.gz --exclude=__pycache__ \
		--transform 's|^|pmucnt-$(VERSION)/|S' $(PACKAGED)
	$(Q)sed 's|@VERSION@|$(VERSION)|' scripts/dist/pmucnt.spec.in >$(O)/rpm/pmucnt.spec
	$(Q)$(FRESH) $(addprefix KERNEL_SOURCE=,$(abspath $(KERNEL_SOURCE))) rpmbuild --quiet -ba \
		$(if $(wildcard /etc/debian_version),--nodeps -D '__brp_compress true') \
		-D '_topdir $(abspath $(O))/rpm' \
		-D '_build_name_fmt %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm' \
		-D '_rpmdir %{_topdir}' -D '_srcrpmdir %{_topdir}' $(O)/rpm/pmucnt.spec
	$(Q)rm -rf $(addprefix $(O)/rpm/,BUILD BUILDROOT SOURCES SPECS)
	@ls $(O)/rpm/*.rpm

# Buildah needs no daemon, and with a store of its own it leaves nothing outside the build directory.
IMAGE ?= localhost/pmucnt:$(VERSION)
BUILDAH = buildah --root $(abspath $(O))/image/store --runroot $(abspath $(O))/image/run \
	--storage-driver vfs
image:
	$(Q)$(call setup,build.host buildah kmod)
	$(Q)rm -rf $(O)/image
	$(Q)$(MAKE) install-user PREFIX=/usr DESTDIR=$(O)/image/context/root
	$(Q)scripts/dist/image-root $(O)/image/context/root
	$(Q)install -D -m 644 -t $(O)/image/context/root/usr/share/doc/pmucnt COPYING LICENSES/*
	$(Q)$(BUILDAH) build --quiet -f scripts/dist/Containerfile -t $(IMAGE) $(O)/image/context \
		>/dev/null
	$(Q)$(BUILDAH) push --quiet $(IMAGE) docker-archive:$(O)/image/pmucnt.tar:$(IMAGE)
	$(Q)$(BUILDAH) rmi $(IMAGE) >/dev/null
	$(Q)rm -rf $(addprefix $(O)/image/,context run store)
	@ls $(O)/image/pmucnt.tar

# From a copy, since setuptools writes into the tree.
PYTHON ?= /usr/bin/python3
WHEEL_DIR ?= $(O)/wheel
wheel:
	$(Q)$(call setup,python.host)
	$(Q)mkdir -p $(WHEEL_DIR) && rm -rf $(WHEEL_DIR)/source $(WHEEL_DIR)/pmucnt-*.whl
	$(Q)cp -r lib/python $(WHEEL_DIR)/source
	$(Q)$(PYTHON) -m pip wheel --quiet --no-index --no-build-isolation --wheel-dir $(WHEEL_DIR) \
		$(abspath $(WHEEL_DIR))/source
	$(Q)rm -rf $(WHEEL_DIR)/source
	@ls $(WHEEL_DIR)/*.whl

test-deb: deb
	$(Q)selftests/packaging/run $(O)/deb

test-rpm: rpm
	$(Q)selftests/packaging/run-rpm $(O)/rpm

test-image: image
	$(Q)selftests/packaging/run-image $(O)/image/pmucnt.tar

test-python: wheel
	$(Q)selftests/packaging/run-python $(WHEEL_DIR)

test-chart test-fleet: test-%:
	$(Q)selftests/packaging/run-$*
