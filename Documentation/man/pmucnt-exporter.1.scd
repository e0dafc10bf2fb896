pmucnt-exporter(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

pmucnt-exporter - serve each CPU's cycles and instructions to Prometheus

# SYNOPSIS

*pmucnt-exporter* [_option_]...

# DESCRIPTION

Serves */metrics* over HTTP: *pmucnt_cycles_total* and *pmucnt_instructions_total* labelled by *cpu*,
the module's further events, running times, busy time, states, topology, named sets and its own health. A total
is served only while it is being counted.

It reads the module, which needs membership of its group or CAP_PERFMON. Without the module it uses
*perf_event_open*(2), which needs CAP_PERFMON, and moves to the module when that appears. While it can
read neither, *pmucnt_up* is 0. Whoever can reach the port sees the counts, so it reads at most once a
second however often it is scraped.

# OPTIONS

*--listen* _address_:_port_
	Serve here. The default is *127.0.0.1:9785*. An IPv6 address goes in brackets, :_port_ is every
	address, and a bare port is on loopback. Port 0 takes a free one, which is logged.

*--tls-cert* _file_; *--tls-key* _file_
	Serve HTTPS with this certificate, which its chain may follow, and this key. Both are PEM, and
	are read at the start.

*--tls-client-ca* _file_
	Serve only clients that have a certificate from an authority in _file_.

*--node-names*
	Also give *node_perf_cpucycles_total* and *node_perf_instructions_total*.

*--per* _group_[,_group_]...
	With one of *core*, *llc*, *die*, *socket*, *node*, *type* or *machine*, serve
	*pmucnt_group_cycles_total* and its like in place of the series of each *cpu*.

	With any of *service*, *container* and *pod*, also serve *pmucnt_workload_cycles_total* and its
	like; with *none*, do not. The default is all three if the module was loaded with *track=*, and
	without that they need CAP_PERFMON. The labels are *kind* and cAdvisor's *id*, *name*,
	*container*, *pod* and *namespace*. They need the module, and do not go with *-C*.

	Neither goes with *--once*.

*--max-workloads* _n_
	Give at most _n_ workloads of a kind their own series, from 1 to 10000; the default is 500. The
	rest are summed in the one whose *id* is *[other]*.

*--textfile* _file_
	Keep _file_ up to date for node_exporter's textfile collector, and remove it on exit. Serve only
	if *--listen* is given too.

*-I*, *--interval* _time_
	Write _file_ this often, from *1s*, the default, to *1h*.

*--once*
	Write the metrics to _file_ or to standard output, and exit. A _file_ needs the module.

*--source* *auto*|*netlink*|*device*|*perf*
	Read only this. The default, *auto*, takes the first of the three that works. The device keeps
	the module loaded, and works in a container with a network of its own.

*-e*, *--event* _events_
	Serve these beside cycles and instructions, in place of the module's further events.

*-M*, *--metrics* _metrics_
	Count the events of these metrics in place of the module's further ones, and serve each metric
	as a gauge over the time between the last two reads; see *pmucnt-metrics*(7). It does not go with
	*--once*.

*-C*, *--cpu* _cpus_; *--set* _name_=_cpus_; *--config* _file_
	Choose CPUs and name sets, as for *pmucnt-show*(1).

*--version*
	Show the version.

*-h*, *--help*
	Show a summary of the options.

# FILES

_/etc/default/pmucnt-exporter_
	Sets *ARGS*, the options for *pmucnt-exporter.service*.

# EXIT STATUS

0 after SIGTERM, SIGINT or SIGHUP; 1 for a failure, which with *--once* includes that nothing was
counted; 2 for wrong usage.

# SEE ALSO

*pmucnt*(1), *pmucnt-doctor*(1), *prometheus*(1)
