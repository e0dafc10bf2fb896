/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * pmucnt stat. A counter (system.c or task.c) turns each interval into a tally, stat.c sums tallies
 * into runs, and one of the printers writes them.
 */
#ifndef CLI_STAT_STAT_H
#define CLI_STAT_STAT_H

#include "common/process.h"
#include "common/source.h"

enum stat_aggregation {
	STAT_GLOBAL,
	STAT_PER_CPU,
	STAT_PER_CORE,
	STAT_PER_DIE,
	STAT_PER_SOCKET,
	STAT_PER_NODE,
};

struct stat_options {
	struct cli_source cli;
	char **command; /* or NULL */
	const char *pid_list;
	bool all_cpus;
	bool no_inherit;
	unsigned int modes; /* of --all-user or --all-kernel, or 0 */
	enum stat_aggregation aggregation;
	uint64_t interval_count;
	uint64_t timeout_ns;
	unsigned int repeat; /* 0 is for ever */
	unsigned int warmup;
	bool summary;
	bool no_csv_summary;
	bool strict;
	bool scale;
	bool no_big_num;
	const char *separator;
	bool json;
	enum pmucnt_format format;
	const char *output;
	bool append;
	int log_fd;
};

/* A figure that perf derives from an event and prints beside it. */
struct stat_metric {
	const char *event;
	const char *base; /* the event that it is divided by; NULL for a clock */
	const char *unit;
	double factor;
	int decimals;
};

struct stat_event {
	const struct pmucnt_event *event;
	char name[PMUCNT_EVENT_NAME_MAX + 3];
	char label[PMUCNT_EVENT_NAME_MAX + 3];
	const char *unit;
	double scale;
	unsigned int modes;
	const struct stat_metric *metric;
	int base; /* the index of the event that the metric divides by, or -1 */
	int stalls[2]; /* for instructions, those of the two kinds of stalled cycles, or -1 */
};

/* The CPUs or the tasks that share a line of output. */
struct stat_group {
	int ids[3];
	unsigned int row; /* in a tally */
	char name[40]; /* "CPU3", "S0-D0-C1", ... */
};

/* One event on one CPU, or in the tasks, over one interval. */
struct stat_value {
	uint64_t count;
	uint64_t running_ns;
	uint64_t enabled_ns;
	enum pmucnt_state state; /* why it was not counted, if @running_ns is 0 */
};

/* A sum of values. */
struct stat_cell {
	struct stat_value sum; /* its state is PMUCNT_STATE_UNSUPPORTED only if all were */
	unsigned int cpus; /* that counted */
	unsigned int runs; /* that counted */
	double part; /* the metric's two counts, from where both were counted alike */
	double whole;
};

/* A cell for each group and event, over an interval, a run or several runs. */
struct stat_tally {
	struct stat_cell *cells;
	unsigned int nr_rows;
	unsigned int nr_runs;
	uint64_t duration_ns;
	uint64_t end_ns; /* since the start of the run */
};

struct stat_run {
	struct stat_tally tally;
	struct rusage usage;
	int status; /* the command's; negative if there is none */
};

/* How a figure varies from run to run. */
struct stat_spread {
	unsigned int count;
	double mean;
	double median;
	double min;
	double max;
	double deviation; /* of the sample, in percent of the mean; NAN for a single run */
};

struct stat_buffer {
	char *data;
	size_t len;
	size_t size;
};

struct stat_session;

/* What is counted: CPUs or tasks. Each failure explains and exits. */
struct stat_counter {
	/* Once, before any run. */
	void (*open)(struct stat_session *session);
	/* Begin a run. Returns a descriptor that is readable when an interval ends, or -1. */
	int (*start)(struct stat_session *session, pid_t child);
	/* Fill the interval's tally, or return false if no interval has ended. */
	bool (*next)(struct stat_session *session);
	/* Fill the interval's tally with what was counted up to now. */
	void (*read)(struct stat_session *session);
	void (*stop)(struct stat_session *session);
	void (*close)(struct stat_session *session);
};

struct stat_printer {
	void (*interval)(struct stat_session *session);
	/* Optional: the last of the session's runs has just ended. */
	void (*run)(struct stat_session *session);
	/* @sum is that of the session's runs. */
	void (*summary)(struct stat_session *session, const struct stat_tally *sum);
};

struct stat_session {
	struct stat_options options;
	const struct stat_counter *counter;
	void *counter_data;
	const struct stat_printer *printer;

	struct stat_event *events;
	unsigned int nr_events;
	bool default_events;
	struct stat_group *groups; /* in the order of output */
	unsigned int nr_groups;
	struct cli_pids pids;

	struct stat_tally interval;
	uint64_t nr_intervals; /* printed so far */
	struct stat_run *runs;
	unsigned int nr_runs;
	uint64_t run_number; /* from 1; 0 during the warm-up */

	int fd;
	const char *output_name;
	struct stat_buffer buffer;
	FILE *stream;
	struct pmucnt_table *table;
};

extern const struct stat_counter stat_system_counter, stat_task_counter;
extern const struct stat_printer stat_human_printer, stat_perf_printer, stat_table_printer;

/* options.c */
void stat_parse_options(struct stat_options *options, int argc, char **argv);
bool stat_counts_cpus(const struct stat_options *options);

/* events.c */
void stat_events_init(struct stat_session *session);
void stat_events_use_pair(struct stat_session *session);
void stat_event_make_user_only(struct stat_session *session, struct stat_event *event);
bool stat_event_is(const struct stat_event *event, const char *name);

/* turns.c */
void stat_take_turns(struct cli_source *cli);

/* metric.c */
struct stat_figure {
	double value; /* NAN if there is none */
	const char *unit;
	int decimals;
	bool percent;
};

void stat_metrics_plan(struct stat_session *session);
struct stat_figure stat_metric_get(const struct stat_session *session,
				   const struct stat_tally *tally, unsigned int row,
				   unsigned int event);
bool stat_metric_get_stalls(const struct stat_session *session, const struct stat_tally *tally,
			    unsigned int row, unsigned int event, struct stat_figure *figure);

/* tally.c */
unsigned int stat_group_get(struct stat_session *session, const struct stat_group *group);
void stat_tally_clear(const struct stat_session *session, struct stat_tally *tally);
void stat_tally_count(struct stat_session *session, unsigned int row, struct stat_value *values);
void stat_tally_add_interval(const struct stat_session *session, struct stat_tally *run);
void stat_tally_add_run(const struct stat_session *session, struct stat_tally *sum,
			const struct stat_tally *run);
const struct stat_cell *stat_cell(const struct stat_session *session,
				  const struct stat_tally *tally, unsigned int row,
				  unsigned int event);
enum pmucnt_state stat_cell_state(const struct stat_cell *cell);
double stat_cell_mean(const struct stat_cell *cell);
bool stat_cell_applies(const struct stat_session *session, const struct stat_tally *tally,
		       unsigned int row, unsigned int event);

/* spread.c. Besides an event's index, @figure can be one of these. */
#define STAT_FIGURE_DURATION (-1)
#define STAT_FIGURE_IPC (-2)

double stat_tally_figure(const struct stat_session *session, const struct stat_tally *tally,
			 unsigned int row, int figure);
struct stat_spread stat_spread(const struct stat_session *session, unsigned int row, int figure);
double stat_spread_error(const struct stat_spread *spread);

/* stat.c */
uint64_t stat_now_ns(void);

/* output.c */
struct stat_line {
	const struct stat_tally *tally;
	const struct stat_group *group;
	unsigned int event;
	const struct stat_cell *cell;
};

typedef void (*stat_line_fn)(struct stat_session *session, const struct stat_line *line);

void stat_output_open(struct stat_session *session);
void stat_output_flush(struct stat_session *session);
void stat_output_close(struct stat_session *session);
void stat_walk_lines(struct stat_session *session, const struct stat_tally *tally, stat_line_fn fn);
const char *stat_missing_text(const struct stat_cell *cell);

/* buffer.c */
void stat_put(struct stat_buffer *buffer, const char *text);
void stat_put_number(struct stat_buffer *buffer, uint64_t value, unsigned int width, char fill);
void stat_put_fixed(struct stat_buffer *buffer, double value, int decimals);
void stat_put_escaped(struct stat_buffer *buffer, enum pmucnt_format format, const char *text);
void stat_printf(struct stat_buffer *buffer, const char *format, ...) CLI_PRINTF(2, 3);

#endif /* CLI_STAT_STAT_H */
