/* SPDX-License-Identifier: GPL-2.0-only */
/* The exporter's command line. */
#ifndef EXPORTER_OPTIONS_H
#define EXPORTER_OPTIONS_H

#include "listen.h"
#include "reader.h"
#include "tls.h"

struct options {
	struct cli_source cli;
	const char *listen; /* or NULL, not to serve */
	struct listen_address address;
	struct tls tls;
	const char *textfile;
	bool node_names;
	bool once;
	bool has_level, has_kinds;
	struct reader_wishes wishes;
};

/* Also set the feed and the wishes of @reader. Wrong usage explains and exits. */
void options_parse(struct options *options, struct reader *reader, int argc, char **argv);

#endif /* EXPORTER_OPTIONS_H */
