/* SPDX-License-Identifier: GPL-2.0-only */
/* Recordings as the source of a command, which must link libpmucnt-extra. */
#ifndef CLI_COMMON_RECORDING_H
#define CLI_COMMON_RECORDING_H

#include <pmucnt-extra.h>

#include "source.h"

/* Where record writes and report reads unless they are told. */
#define CLI_DEFAULT_RECORDING "pmucnt.rec"
/* The flight recorder's series, as pmucnt-recorder.service has it. */
#define CLI_FLIGHT_DIR "/var/log/pmucnt"
#define CLI_FLIGHT_RECORDING CLI_FLIGHT_DIR "/flight.rec"

/* Add the files to read when none is named: the default if it is here, or else the flight recorder's. */
void cli_recording_defaults(struct cli_words *paths);

/*
 * In place of cli_source_open(): set @cli->source to the files, narrowed by -C and -e, with their
 * named sets added. Damage is a warning; a failure explains and exits. Close the result after
 * cli_source_close().
 */
struct pmucnt_recording *cli_recording_open(struct cli_source *cli, const struct cli_words *paths);

/* The &enum pmucnt_file_kind of @path, or 0 if that is not a regular file that we can read. */
unsigned int cli_file_kind(const char *path);

#endif /* CLI_COMMON_RECORDING_H */
