#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# suite: slow
# timeout: 1200
# A clone, installed under another prefix and then deleted, works by itself.

# shellcheck source=selftests/common/ktap.sh
. "$(dirname "$0")/../common/ktap.sh"
root=$(cd "$(dirname "$0")/../.." && pwd)
prefix=$tmp/prefix

[ -e "$root/.git" ] || skip_all "this is not a git checkout"
kdir=$("$root/scripts/rig" fetch kdir)

# BTF would need the kernel's vmlinux.
# shellcheck disable=SC2317
in_clone() {
	make -s -j2 -C "$tmp/clone" O=build CFLAGS=-O0 KDIR="$kdir" KERNEL_SOURCE="$KERNEL_TOOLS" \
		KBUILD_FLAGS=CONFIG_DEBUG_INFO_BTF_MODULES= "$@"
}
files() { find "$1" ! -type d; }

must git clone -q "file://$root" "$tmp/clone"
check "make install stages under DESTDIR" in_clone install PREFIX=/usr DESTDIR="$tmp/stage"
for file in usr/bin/pmucnt-exporter usr/lib/libpmucnt.a usr/include/linux/pmucnt.h \
	usr/share/man/man1/pmucnt.1 usr/lib/udev/rules.d/60-pmucnt.rules \
	usr/share/bash-completion/completions/pmucnt usr/share/pmucnt/event-tables \
	"lib/modules/$(cat "${kdir%/*}/release")/updates/pmucnt.ko"; do
	check "it installs ${file##*/}" test -s "$tmp/stage/$file"
done
check_eq "under /usr, programs get no run path" 0 "$(grep -c rpath "$tmp/stage/usr/lib/pkgconfig/libpmucnt.pc")"
check "make uninstall works" in_clone uninstall PREFIX=/usr DESTDIR="$tmp/stage"
check_eq "and leaves no file" "" "$(files "$tmp/stage")"

rm "$tmp/clone/build/share/pmucnt/event-tables"
run in_clone install-user PREFIX=/usr DESTDIR="$tmp/stage" KERNEL_SOURCE=
check_match "without the kernel's source it installs, and says what it lacks" \
	"^0 .*Without perf's event tables" "$status $(echo "$err" | tr '\n' ' ')"

check "make install takes a prefix" in_clone install PREFIX="$prefix"
rm -rf "$tmp/clone"

flags=$(PKG_CONFIG_PATH="$prefix/lib/pkgconfig" pkg-config --cflags --libs libpmucnt)
# shellcheck disable=SC2086
check "an example compiles with pkg-config alone" \
	cc -o "$prefix/bin/example" "$prefix/share/doc/pmucnt/examples/mapped-page.c" $flags
check "and finds the library there by itself" sh -c "ldd $prefix/bin/example | grep $prefix/lib/libpmucnt.so"
cat >"$tmp/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.10)
project(example C)
find_package(pmucnt 0.1 REQUIRED)
add_executable(toy $prefix/share/doc/pmucnt/examples/toy-compiler.c)
target_link_libraries(toy pmucnt::extra)
END
check "CMake finds the package" cmake -S "$tmp" -B "$tmp/cmake" -DCMAKE_PREFIX_PATH="$prefix"
check "and builds an example that runs" sh -c "cmake --build $tmp/cmake && $tmp/cmake/toy 1+2"
check "the library finds the event tables" \
	env PMUCNT_CPUID=AuthenticAMD-26-2-1 "$prefix/bin/pmucnt" list --all ex_ret_instr

# The guest's own copies go first, so that nothing but the installed files can be used.
# shellcheck disable=SC2016
run "$root/selftests/vm/run" --cpus 2 --copy "$prefix" -- sh -ec '
	rm -r /usr/local/bin /usr/local/lib /usr/local/libexec
	modprobe pmucnt_sim
	insmod /mnt/lib/modules/*/updates/pmucnt.ko
	/mnt/bin/pmucnt show --source netlink --format csv >/tmp/show
	/mnt/bin/pmucnt record -o /tmp/file --count 3 2>/dev/null
	/mnt/bin/pmucnt report -i /tmp/file --summary --format csv >/tmp/report
	LD_LIBRARY_PATH=/mnt/lib /mnt/bin/example >&2
	cat /tmp/show
	tail -n +2 /tmp/report'
check_eq "the installed programs run in a guest" 0 "$status"
check_near "show has the known IPC" 1 "$(csv_field "$tmp/out" cpu1 ipc | sed -n 1p)" 2
check_near "as has a report of a recording" 1 "$(csv_field "$tmp/out" cpu1 ipc | sed -n 2p)" 2
finish
