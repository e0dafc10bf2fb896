# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Gets Podman ready in a guest, whose kernel has no overlay file system.

must systemctl start dbus
printf '[storage]\ndriver = "vfs"\nrunroot = "/run/containers/storage"\ngraphroot = "%s"\n' \
	/var/lib/containers/storage >/etc/containers/storage.conf
