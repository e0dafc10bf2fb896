# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Checks that a guest makes after each test and before it reports success.

# The host watches the console for these lines.
complain()
{
	echo "<3>rig: BUG: $*" >/dev/kmsg
	return 1
}

# Kill what was left running. Kernel threads, init and its relays are in session 0.
sweep()
{
	read -r stat </proc/self/stat
	# shellcheck disable=SC2086
	set -- ${stat##*) }
	own=$4
	for process in /proc/[0-9]*; do
		{ read -r stat <"$process/stat"; } 2>/dev/null || continue
		# shellcheck disable=SC2086
		set -- ${stat##*) }
		[ "$4" = 0 ] || [ "$4" = "$own" ] || kill -9 "${process#/proc/}" 2>/dev/null
	done
}

# A killed process closes its files some time later, so this retries.
unload()
{
	tries=300
	while loaded=$(grep -o '^pmucnt[^ ]*' /proc/modules); do
		[ $((tries -= 1)) -gt 0 ] || complain "cannot unload $loaded" || return
		for module in $loaded; do
			rmmod "$module" 2>/dev/null || { sweep && sleep 0.1; }
		done
	done
}

# Machine check, bad page, oops, warning or soft lock-up.
check_taint()
{
	read -r taint </proc/sys/kernel/tainted
	[ $((taint & (1 << 4 | 1 << 5 | 1 << 7 | 1 << 9 | 1 << 14))) = 0 ] ||
		complain "the kernel is tainted: $taint"
}

# kmemleak reports only objects that are five seconds old and unchanged since the last scan.
check_leaks()
{
	leaks=/sys/kernel/debug/kmemleak
	[ -e $leaks ] || return 0
	sleep 5
	echo scan >$leaks && echo scan >$leaks || complain "kmemleak has stopped" || return
	report=$(head -n 100 $leaks)
	[ -n "$report" ] || return 0
	complain "memory leak"
	echo "$report" >/dev/console
	return 1
}
