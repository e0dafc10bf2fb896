# SPDX-License-Identifier: GPL-2.0-only
# Targets that run something. They set up what they need; see Documentation/testing.md.
