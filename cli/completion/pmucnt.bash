# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Completion of pmucnt and pmucnt-exporter, for bash-completion. Commands and options are read from
# --help, so that they are always those of the installed version.

# _pmucnt_options COMMAND...: a line for each option: its name, its value's name or "-", its help.
_pmucnt_options()
{
	"$@" 2>/dev/null | awk '
		function flush(i) {
			for (i = 1; i <= count; i++)
				print names[i], value, text
			count = 0
		}
		/^  (    )?-/ {
			flush()
			for (i = 1; $i ~ /^-/; i++) {
				names[++count] = $i
				sub(/,$/, "", names[count])
			}
			value = $i ~ /^[A-Z][A-Z=:]*$/ ? $i : "-"
			text = $0
			next
		}
		/^        / { text = text $0; next }
		{ flush() }
		END { flush() }'
}

# Offer those words on standard input that start with the current one, after an optional prefix.
_pmucnt_offer()
{
	local word

	while read -r word; do
		[[ ${1-}$word == "$cur"* ]] && COMPREPLY+=("${1-}$word")
	done
}

_pmucnt_events()
{
	local before=

	[[ $cur == *,* ]] && before=${cur%,*},
	_pmucnt_offer "$before" < <("$program" list --all --format csv hardware cache software class pmu \
		2>/dev/null | sed '1d; s/,.*//')
}

# _pmucnt_value NAME HELP: of the words that options take, offer those that this one's help has.
_pmucnt_value()
{
	local choices='auto|device|netlink|perf|table|csv|json|svg|folded|gmon|name|value'

	choices+='|cpu|core|llc|die|socket|node|type|set|machine|function|line|object|process|cgroup'
	choices+='|service|container|pod|thread|pprof|fp|dwarf|short|full|mangled'
	case $1 in
	FILE) _filedir ;;
	DIR) _filedir -d ;;
	EVENT | EVENTS) _pmucnt_events ;;
	PID | PIDS) _pids ;;
	FORMAT | GROUP | KEY | MODE | SOURCE | STYLE) _pmucnt_offer < <(grep -owE "$choices" <<<"$2") ;;
	esac
}

# The index of the first word of the command that stat or profile is to run, if it has been reached.
_pmucnt_workload()
{
	local i

	for ((i = 2; i <= cword; i++)); do
		if [[ ${words[i]} != -* ]]; then
			echo "$i"
			return
		elif [[ ${words[i]} == -- ]] && ((i < cword)); then
			echo $((i + 1))
			return
		elif [[ $'\n'$options == *$'\n'"${words[i]} "[A-Z]* ]]; then
			((i++))
		fi
	done
}

# _command_offset counts the words as readline splits them, which is at '=' and ':' too.
_pmucnt_complete_workload()
{
	local wanted=("${words[@]:0:$1}") joined='' i=0 IFS=

	while [[ $joined != "${wanted[*]}" ]] && ((i < COMP_CWORD)); do
		joined+=${COMP_WORDS[i++]}
	done
	IFS=$' \t\n'
	_command_offset "$i"
}

_pmucnt_arguments()
{
	local name value text takes_value=$split

	# An option of report can be listed twice: for recordings and for profiles.
	while read -r name value text; do
		if [[ $name == "$prev" && $value != - ]]; then
			_pmucnt_value "$value" "$text"
			takes_value=true
		fi
	done <<<"$options"
	$takes_value && return

	case $cur/${command-} in
	-*) _pmucnt_offer < <(cut -d' ' -f1 <<<"$options") ;;
	*/report) _filedir ;;
	*/counters) _pids ;;
	*/list) _pmucnt_offer < <(printf '%s\n' hardware cache software class pmu vendor) ;;
	esac
}

_pmucnt()
{
	local cur prev words cword split program=${1/#\~\//$HOME/} command options start

	_init_completion -s -n : || return
	if [[ $program == *-exporter ]]; then
		options=$(_pmucnt_options "$program" --help)
	elif [[ $cword == 1 && ${words[1]} != -* || $cword == 2 && $prev == help ]]; then
		_pmucnt_offer < <("$program" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }')
		return
	elif [[ ${words[1]} == -* ]]; then
		options=$(_pmucnt_options "$program" show --help; _pmucnt_options "$program" --help)
	else
		command=${words[1]}
		options=$(_pmucnt_options "$program" "$command" --help)
	fi

	case ${command-} in
	report) options+=$'\n'$(_pmucnt_options "$program" report --help-profile) ;;
	stat | profile) start=$(_pmucnt_workload) ;;
	esac
	if [[ ${start-} ]]; then
		_pmucnt_complete_workload "$start"
	else
		_pmucnt_arguments
	fi
	return 0
}

complete -F _pmucnt pmucnt pmucnt-exporter
