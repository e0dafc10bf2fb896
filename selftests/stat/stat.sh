# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154
#
# Helpers for the tests of stat. They look at what the last "run" wrote to standard error.

# fields LIST: those fields of the -x, output, with the lines joined by spaces.
fields() { cut -d, -f"$1" "$tmp/err" | tr '\n' ' ' | sed 's/ $//'; }

# field LINE NUMBER
field() { sed -n "$1p" "$tmp/err" | cut -d, -f"$2"; }

lines() { grep -c '' "$tmp/err"; }

# rate LINE COUNT RUNNING: counts a microsecond, from the fields with those numbers.
rate() { awk -F, -v n="$1" -v c="$2" -v r="$3" 'NR == n { print $c * 1000 / $r }' "$tmp/err"; }

# has_lines FILE COUNT
has_lines() { [ -f "$1" ] && [ "$(grep -c '' "$1")" -ge "$2" ]; }
