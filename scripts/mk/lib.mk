# SPDX-License-Identifier: GPL-2.0-only
# libpmucnt, libpmucnt-extra on top of it, and the OpenCL layer that it loads when asked to.

extra_files = $(sort $(wildcard lib/extra/*.$(1) lib/extra/*/*.$(1)))
lib_files = $(filter-out lib/extra/% lib/opencl/%,\
	$(sort $(wildcard lib/*.$(1) lib/*/*.$(1) lib/*/*/*.$(1))))

LIB_OBJS := $(call objects,$(call lib_files,c))
EXTRA_OBJS := $(call objects,$(call extra_files,c))
# Hidden in libpmucnt, so libpmucnt-extra and the programs link their own.
UTIL_OBJS := $(filter $(OBJ)/lib/util/%,$(LIB_OBJS))
LIB_SO := $(if $(LIB_OBJS),$(O)/lib/libpmucnt.so)
EXTRA_SO := $(if $(EXTRA_OBJS),$(O)/lib/libpmucnt-extra.so)
STATIC_LIBS := $(EXTRA_SO:.so=.a) $(LIB_SO:.so=.a)
LAYER_SO := $(O)/lib/libpmucnt-opencl.so
LIBRARIES := $(LIB_SO) $(EXTRA_SO) $(LAYER_SO) $(STATIC_LIBS)
LIB_LDLIBS = $(call pkg_libs,$(LIB_PKGS)) -ldl
EXTRA_LDLIBS = $(call pkg_libs,$(EXTRA_PKGS)) $(EXTRA_LIBS)

$(OBJ)/lib/%.o: private DIR_CPPFLAGS := -Ilib
$(OBJ)/lib/%.o: private DIR_CFLAGS := -fPIC -fvisibility=hidden -fno-semantic-interposition

$(O)/lib/libpmucnt.a: $(LIB_OBJS) $(OBJ)/sources
$(O)/lib/libpmucnt-extra.a: $(EXTRA_OBJS) $(OBJ)/sources

# NAME.sym lists symbols of the first release, and NAME.0.2.sym those that 0.2 adds.
first_syms = $(filter-out %.0.2.sym,$(filter %.sym,$^))
# $(call version_node,NAME,FILES,END)
version_node = echo '$(1) {'; $(if $(2),echo 'global:'; cat $(2);) echo '$(3);';

$(OBJ)/libpmucnt.map: $(call lib_files,sym)
$(OBJ)/libpmucnt-extra.map: $(call extra_files,sym)
$(OBJ)/libpmucnt-opencl.map: lib/opencl/layer.0.2.sym
$(OBJ)/%.map: $(OBJ)/sources
	$(call begin,GEN)
	$(Q){ $(call version_node,PMUCNT_0,$(first_syms),local: *; }) \
	  $(call version_node,PMUCNT_0.2,$(filter %.0.2.sym,$^),} PMUCNT_0) } >$@

# Its thread-exit destructor and its threads must outlive a dlclose().
$(O)/lib/libpmucnt.so.$(VERSION): $(LIB_OBJS)
$(O)/lib/libpmucnt.so.$(VERSION): private SO_LDLIBS = -Wl,-z,nodelete $(LIB_LDLIBS)
$(O)/lib/libpmucnt-extra.so.$(VERSION): $(EXTRA_OBJS) $(UTIL_OBJS) $(LIB_SO)
$(O)/lib/libpmucnt-extra.so.$(VERSION): private SO_LDLIBS = $(EXTRA_LDLIBS)
$(LAYER_SO).$(VERSION): $(call objects,$(wildcard lib/opencl/*.c))

# Clang leaves a sanitizer's symbols for the program to define. A library's calls to itself are bound
# here, which spares each start of show and stat their look-ups.
$(O)/lib/%.so.$(VERSION): $(OBJ)/%.map
	$(call begin,LD)
	$(Q)$(CC) -shared $(ALL_LDFLAGS) $(if $(SANITIZE),,-Wl$(comma)--no-undefined) \
		-Wl,-Bsymbolic-functions \
		-Wl,-soname,$*.so.$(SOVERSION) -Wl,--version-script,$< $(call runpath,) \
		-o $@ $(filter %.o,$^) $(filter %.so,$^) $(SO_LDLIBS)

$(O)/lib/%.so: $(O)/lib/%.so.$(VERSION)
	$(Q)ln -sf $(<F) $@.$(SOVERSION) && ln -sf $(@F).$(SOVERSION) $@
