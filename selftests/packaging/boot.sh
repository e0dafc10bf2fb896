#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In the guest: start the Debian in /mnt/root.tar, with systemd, to run check.sh.
set -eu

# DKMS builds only the product, so the simulated PMU comes from the rig.
modprobe pmucnt_sim

root=/tmp/debian
mkdir $root
mount -t tmpfs -o mode=755 debian $root
tar -x -C $root -f /mnt/root.tar
rm /mnt/root.tar
cp /mnt/* $root/mnt
cat >$root/etc/systemd/system/check.service <<UNIT
[Unit]
Wants=systemd-udevd.service
After=systemd-udevd.service
SuccessAction=exit-force
FailureAction=exit-force
[Service]
Type=oneshot
ExecStart=/bin/sh -c 'sh /mnt/check.sh >/mnt/log 2>&1; echo \$\$? >/mnt/status'
UNIT

cd $root
# Moved over /, and not only entered, so that services can have their own mount namespaces.
unshare --mount --pid --fork sh -ec '
	mount -t proc proc proc
	mount -t sysfs sysfs sys
	mount --rbind /dev dev
	mount --move . /
	exec chroot . /usr/bin/env -i container=other /lib/systemd/systemd --unit=check.service
' >/tmp/systemd.log 2>&1 || cat /tmp/systemd.log >&2

cat mnt/log
exit "$(cat mnt/status)"
