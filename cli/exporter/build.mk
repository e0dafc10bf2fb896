# SPDX-License-Identifier: GPL-2.0-only
exporter_PKGS := libmicrohttpd gnutls
