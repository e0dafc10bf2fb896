#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In a root of their own: install the RPMs, use them, and erase them.
# shellcheck source=selftests/common/ktap.sh
. /mnt/ktap.sh

ours() { find / -xdev -iname '*pmucnt*' -not -path '/mnt/*' -not -path '/tmp/*'; }
cd "$tmp" || exit

# Debian's loader does not look where RPMs put libraries, and its rpm knows of no other package.
rpm --eval '%{_libdir}' >/etc/ld.so.conf.d/rpm.conf
check_eq "what the packages need of each other is there" "" \
	"$(rpm --install --test /mnt/*.rpm 2>&1 | grep -E '^\s*(lib)?pmucnt')"
check "they install" rpm --install --nodeps /mnt/*.rpm
check "and verify" rpm --verify --nodeps --all
check_match "DKMS built the module" ": installed" "$(dkms status pmucnt)"
check "the group is there" getent group pmucnt
check_eq "no unit is enabled" "" "$(find /etc -name 'pmucnt*.service')"

check_match "the exporter runs" '^pmucnt-exporter [0-9]' "$(pmucnt-exporter --version)"
check "a helper program is found" pmucnt report --help-profile
check "and so are the event tables" env PMUCNT_CPUID=AuthenticAMD-26-2-1 pmucnt list --all ex_ret_instr

cat >CMakeLists.txt <<EOF
cmake_minimum_required(VERSION 3.10)
project(example C)
find_package(pmucnt REQUIRED PATHS $(rpm --eval '%{_libdir}')/cmake)
add_executable(toy /usr/share/doc/pmucnt/examples/toy-compiler.c)
target_link_libraries(toy pmucnt::pmucnt)
EOF
check "an example builds with CMake" sh -c 'cmake -B build . && cmake --build build'
check_match "and runs" "wall_clock_timer" "$(build/toy 1+2 2>&1 | tr '\n' ' ')"

check "they can be installed again" rpm --reinstall --nodeps /mnt/*.rpm
check_match "which keeps the module" ": installed" "$(dkms status pmucnt)"
check "they erase" rpm --erase pmucnt pmucnt-devel pmucnt-dkms pmucnt-exporter pmucnt-libs
check_eq "no file is left" "" "$(ours)"
finish
