/* SPDX-License-Identifier: GPL-2.0-only */
/* The command line of pmucnt report, for profiles. */
#ifndef PROFILE_REQUEST_H
#define PROFILE_REQUEST_H

#include "report.h"
#include "source.h"

enum {
	FORMAT_FOLDED = PMUCNT_FORMAT_JSON + 1,
	FORMAT_GMON,
	FORMAT_PPROF
};

struct request {
	struct cli_source select;
	struct cli_words inputs;
	const struct view_type *view;
	const char *view_option; /* the one that chose the view */
	unsigned int format;
	bool weight_given, names_given;
	bool inlines, no_inlines;
	bool wants_ipc; /* -e named cycles and instructions */
};

/* Set up @report as the command line asks. Wrong usage explains and exits. */
void request_parse(struct request *request, struct report *report, int argc, char **argv);

#endif /* PROFILE_REQUEST_H */
