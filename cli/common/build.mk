# SPDX-License-Identifier: GPL-2.0-only
common_PKGS += inih
