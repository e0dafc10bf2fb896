# SPDX-License-Identifier: GPL-2.0-only
# make install and uninstall.

# Programs find their helpers by ../libexec and, unless RUNPATH=0, their libraries by ../lib.
LIBDIR ?= $(PREFIX)/lib
# The set-up files are read from /usr/lib and /usr/local/lib; Debian 12 wants them in /lib.
SYSLIBDIR ?= $(PREFIX)/lib
DKMSDIR ?= /usr/src/pmucnt-$(VERSION)

# Under any other prefix, nothing outside it is touched.
SYSTEM_PREFIX := $(filter /usr /usr/local,$(PREFIX:/=))
KERNEL_RELEASE ?= $(shell cut -d'"' -f2 $(KDIR)/include/generated/utsrelease.h)
MODULE_ROOT := $(if $(SYSTEM_PREFIX),,$(PREFIX))/lib/modules
LIVE_INSTALL = $(if $(DESTDIR),,$(and $(SYSTEM_PREFIX),$(filter 0,$(shell id -u))))

GENERATED := $(addprefix $(O)/dist/,libpmucnt.pc libpmucnt-extra.pc dkms.conf \
	pmucnt-config.cmake pmucnt-config-version.cmake pmucnt-recorder.service pmucnt-exporter.service)
$(O)/dist/.paths: FORCE
	$(call record,$(PREFIX) $(LIBDIR) $(VERSION))
$(O)/dist/pmucnt-exporter.service: cli/exporter/deploy/pmucnt-exporter.service
$(filter-out %-exporter.service,$(GENERATED)): $(O)/dist/%: scripts/dist/%.in
$(GENERATED): $(O)/dist/.paths
	$(call begin,GEN)
	$(Q)sed -e 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|' \
		-e 's|@FULL_LIBDIR@|$(LIBDIR)|; s|@SOVERSION@|$(SOVERSION)|' \
		-e 's|@LIBDIR@|$(patsubst $(PREFIX)/%,$${prefix}/%,$(LIBDIR))|' \
		-e 's|@RUNPATH@|$(if $(SYSTEM_PREFIX),, -Wl$(comma)-rpath$(comma)$${libdir})|' \
		-e 's|=/usr/bin/pmucnt|=$(PREFIX)/bin/pmucnt|' $(filter-out %/.paths,$^) >$@

# Each entry is FROM:TO. Installing and uninstalling go by the same lists.
into = $(foreach f,$(2),$(f):$(1)/$(notdir $(f)))
under = $(foreach f,$(3),$(f):$(1)/$(f:$(2)/%=%))
SHARED_LIBS := $(LIB_SO) $(EXTRA_SO) $(LAYER_SO)

USER_PROGRAMS := $(call under,$(PREFIX),$(O),$(PROGRAMS))
USER_FILES := $(call into,$(LIBDIR),$(STATIC_LIBS) $(SHARED_LIBS:=.$(VERSION))) \
	$(call into,$(LIBDIR)/pkgconfig,$(filter %.pc,$(GENERATED))) \
	$(call into,$(LIBDIR)/cmake/pmucnt,$(filter %.cmake,$(GENERATED))) \
	$(call under,$(PREFIX)/include,include,$(wildcard include/*.h include/pmucnt/*.h)) \
	$(call under,$(PREFIX)/include,include/uapi,$(wildcard include/uapi/linux/*.h)) \
	$(call under,$(PREFIX),$(O),$(MAN_PAGES)) \
	$(call under,$(DATADIR)/doc/pmucnt,Documentation,$(wildcard Documentation/*.md \
		Documentation/netlink/* Documentation/examples/*.c Documentation/examples/*.py)) \
	cli/completion/pmucnt.bash:$(DATADIR)/bash-completion/completions/pmucnt \
	cli/completion/_pmucnt:$(DATADIR)/zsh/site-functions/_pmucnt \
	$(call into,$(DATADIR)/pmucnt/prometheus,\
		$(addprefix cli/exporter/deploy/,rules.yml alerts.yml dashboard.json)) \
	$(call into,$(SYSLIBDIR)/systemd/system,$(filter %.service,$(GENERATED))) \
	scripts/dist/udev.rules:$(SYSLIBDIR)/udev/rules.d/60-pmucnt.rules \
	scripts/dist/modprobe.conf:$(SYSLIBDIR)/modprobe.d/pmucnt.conf \
	scripts/dist/sysusers.conf:$(PREFIX)/lib/sysusers.d/pmucnt.conf
USER_LINKS := pmucnt:$(DATADIR)/bash-completion/completions/pmucnt-exporter \
	$(foreach l,$(notdir $(SHARED_LIBS)),\
	$(l).$(VERSION):$(LIBDIR)/$(l).$(SOVERSION) $(l).$(SOVERSION):$(LIBDIR)/$(l))
TABLES_FILE := $(call under,$(PREFIX),$(O),$(EVENT_TABLES))
DKMS_FILES := $(O)/dist/dkms.conf:$(DKMSDIR)/dkms.conf \
	$(foreach f,$(filter %.c %.h %/Kbuild,$(KMOD_SOURCES)),$(f):$(DKMSDIR)/$(f))
MODULE_FILE = $(KO)/kmod/pmucnt.ko:$(MODULE_ROOT)/$(KERNEL_RELEASE)/updates/pmucnt.ko

# $(call each,ENTRIES,COMMAND): the command sees $$from and $$to.
each = for entry in $(1); do from=$${entry%%:*} to="$(DESTDIR)$${entry\#*:}"; $(2) || exit; done
copy = $(call each,$(2),install -D -m $(1) "$$from" "$$to")
sources_of = $(foreach e,$(1),$(firstword $(subst :, ,$(e))))

.PHONY: install install-user install-module install-dkms uninstall uninstall-dkms
install: install-user $(if $(HAVE_KDIR),install-module)
ifeq ($(HAVE_KDIR),)
	@echo "Installed the libraries and programs, but not the module." >&2
	@scripts/check-deps headers $(KDIR) || true
endif

install-user: user $(call sources_of,$(USER_FILES))
	$(call msg,INSTALL,"$(DESTDIR)$(PREFIX)")
	$(Q)$(call copy,755,$(USER_PROGRAMS))
	$(Q)$(call copy,644,$(USER_FILES))
	$(Q)$(if $(HAVE_EVENT_TABLES),$(call copy,644,$(TABLES_FILE)),scripts/check-deps tables || true)
	$(Q)$(call each,$(USER_LINKS),ln -sf "$$from" "$$to")
	$(Q)$(if $(LIVE_INSTALL),ldconfig && { getent group pmucnt >/dev/null || groupadd -r pmucnt; })

install-module: kmod
	$(call msg,INSTALL,"$(DESTDIR)$(MODULE_ROOT)/$(KERNEL_RELEASE)")
	$(Q)$(call copy,644,$(MODULE_FILE))
	$(Q)$(if $(LIVE_INSTALL),depmod $(KERNEL_RELEASE))

install-dkms: $(O)/dist/dkms.conf
	$(call msg,INSTALL,"$(DESTDIR)$(DKMSDIR)")
	$(Q)$(call copy,644,$(DKMS_FILES))

# The module goes from every kernel. The group stays: a loaded module would still honour its number.
uninstall:
	$(call msg,REMOVE,"$(DESTDIR)$(PREFIX)")
	$(Q)$(call each,$(USER_PROGRAMS) $(USER_FILES) $(USER_LINKS) $(TABLES_FILE),rm -f "$$to")
	$(Q)for dir in $(addprefix $(PREFIX)/,include libexec share share/doc) $(LIBDIR)/cmake; do \
		dir="$(DESTDIR)$$dir/pmucnt"; \
		[ ! -d "$$dir" ] || find "$$dir" -type d -empty -delete; \
	done
	$(Q)for dir in "$(DESTDIR)$(MODULE_ROOT)"/*; do \
		[ -e "$$dir/updates/pmucnt.ko" ] || continue; \
		rm "$$dir/updates/pmucnt.ko" $(if $(LIVE_INSTALL),&& depmod "$${dir##*/}") || exit; \
	done
	$(Q)$(if $(LIVE_INSTALL),ldconfig)

uninstall-dkms:
	$(Q)$(call each,$(DKMS_FILES),rm -f "$$to")
	$(Q)[ ! -d "$(DESTDIR)$(DKMSDIR)" ] || find "$(DESTDIR)$(DKMSDIR)" -type d -empty -delete
