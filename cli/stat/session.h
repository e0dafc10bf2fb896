/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * pmucnt stat. CPUs or tasks are a source like any other, whose intervals main.c sums into runs.
 * What is particular to stat is perf's names for rows, its figures and its formats.
 */
#ifndef CLI_STAT_SESSION_H
#define CLI_STAT_SESSION_H

#include <string.h>

#include "buffer.h"
#include "intervals.h"
#include "outfile.h"
#include "print.h"
#include "process.h"

#define STAT_NAME_SIZE 80

struct stat_options {
	struct cli_source cli;
	bool as_perf; /* we were called by that name */
	char **command; /* or NULL */
	const char *pid_list;
	const char *tid_list;
	bool per_thread;
	bool every_thread; /* what -a means with that */
	bool null;
	unsigned int detail;
	/* Each -G, and how many events had been named before it. */
	struct cli_words cgroup_lists;
	size_t *events_before;
	size_t nr_events_before;
	const char *for_each_cgroup;
	bool all_cpus;
	bool no_inherit;
	unsigned int modes; /* of --all-user or --all-kernel, or 0 */
	enum pmucnt_level level;
	uint64_t interval_count;
	uint64_t timeout_ns;
	const char *timeout_text;
	uint64_t delay_ns;
	bool starts_paused;
	const char *control;
	const char *pre;
	const char *post;
	bool sync;
	uint64_t repeat; /* 0 is for ever */
	uint64_t warmup;
	bool summary;
	bool no_csv_summary;
	bool strict;
	bool quiet;
	bool verbose;
	bool table;
	bool metric_only;
	unsigned int scale;
	unsigned int no_big_num;
	const char *separator;
	bool json;
	enum pmucnt_format format;
	const char *output;
	bool append;
	int log_fd;
};

/* What perf lists among the events but measures itself. They come after the session's events. */
enum stat_tool {
	STAT_DURATION,
	STAT_USER_TIME,
	STAT_SYSTEM_TIME,
	STAT_NR_TOOLS
};

struct stat_event {
	const struct pmucnt_event *event;
	char name[PMUCNT_EVENT_NAME_MAX + 3]; /* a second copy has a tag in front */
	const char *unit;
	double scale;
	unsigned int modes;
	const struct stat_shadow *shadow;
	int base; /* the event by which the shadow is divided, or -1 */
	int ratio; /* the rows' metric from which the shadow is made, or -1 */
	int stalls[2]; /* for instructions, the indices of the two kinds of stalled cycles, or -1 */
};

/* An event as it was asked for. One that is named twice is counted once, and printed twice. */
struct stat_item {
	unsigned int event;
	char label[PMUCNT_EVENT_NAME_MAX + 3];
};

/* A figure of -M, or with --metric-only also one that perf prints beside a count. */
struct stat_column {
	char title[STAT_NAME_SIZE];
	int metric; /* of the rows, or -1 if its events are not all counted */
	double factor;
	int decimals; /* or -1 for as many as its size needs */
	int event; /* the one on whose line it goes, or -1 */
};

/* The subject of a row, as perf names and orders it. */
struct stat_group {
	uint64_t subject;
	int ids[3];
	char name[STAT_NAME_SIZE]; /* "CPU3", "S0-D0-C1", "nginx-812", ... */
	/* With cgroups: the name that perf prints, and the path unless this is the whole of the CPUs. */
	char *cgroup;
	char *path;
	char *printed; /* that name or a thread's, escaped */
	/* For each run so far, all its figures; see stat_spread(). */
	double *history;
	unsigned int nr_runs;
};

/* An event that -G gave to a group. */
struct stat_pair {
	unsigned int group;
	unsigned int item;
};

/* An interval, a run, or the sum of several runs. */
struct stat_period {
	struct pmucnt_rows *rows;
	unsigned int nr_runs;
	uint64_t end_ns; /* since the start of the run */
	/* The user and system time of the commands that have ended in it. */
	unsigned int nr_commands;
	uint64_t usage_ns[2];
};

/* How a command ended. */
struct stat_outcome {
	struct rusage usage;
	int status; /* negative if there is no command */
};

/* One event of one group over a period. */
struct stat_line {
	const struct stat_period *period;
	const struct stat_group *group;
	const struct pmucnt_row *row;
	unsigned int event;
	const char *label; /* only in the lines that are walked */

	/* Unlike a row's, this is not made partial by CPUs that had nothing to count. */
	enum pmucnt_state state;
	bool idle; /* a cgroup that did not run, whose zero perf calls not counted */
	unsigned int runs; /* that have a count */
	uint64_t count;
	uint64_t running_ns;
	uint64_t wanted_ns;
};

struct stat_control {
	int fd; /* or -1, like the next */
	int ack_fd;
};

struct stat_session {
	struct stat_options options;
	const struct stat_printer *printer;

	struct stat_event *events; /* and then the tools */
	unsigned int nr_events;
	struct stat_item *items;
	unsigned int nr_items;
	struct stat_column *columns;
	unsigned int nr_columns;
	bool default_events;
	bool apart; /* see events.h */
	bool counts_nothing; /* the one event only stands in, since a source must have one */
	struct stat_group *groups; /* in the order of output */
	unsigned int nr_groups;
	struct stat_pair *pairs; /* in the order of output; NULL if every group has every event */
	unsigned int nr_pairs;
	struct cli_pids pids; /* or threads */
	struct stat_tasks *tasks; /* or NULL */

	struct stat_control control;
	struct cli_intervals intervals;
	struct stat_period interval;
	struct stat_period run;
	struct stat_period sum;
	struct stat_outcome outcome; /* of the last run in @sum */
	uint64_t nr_intervals; /* printed so far */
	bool has_heading; /* the titles of --metric-only have been printed */
	uint64_t run_number; /* from 1; 0 during the warm-up */

	struct cli_outfile file;
	int write_error; /* an errno, after which the output is discarded */
	struct cli_buffer buffer;
	struct cli_buffer opening; /* what the lines of one period all begin with */
	FILE *stream;
	struct pmucnt_table *table;
};

/* Each prints the session's period of that name. */
struct stat_printer {
	void (*interval)(struct stat_session *session);
	void (*run)(struct stat_session *session); /* or NULL */
	void (*sum)(struct stat_session *session);
};

extern const struct stat_printer stat_human_printer, stat_perf_printer, stat_table_printer;

static inline bool stat_is_tool(const struct stat_session *session, unsigned int event)
{
	return event >= session->nr_events;
}

/* options.c */
void stat_parse_options(struct stat_options *options, int argc, char **argv);
bool stat_counts_cpus(const struct stat_options *options);
bool stat_counts_cgroups(const struct stat_options *options);
bool stat_prints_runs(const struct stat_options *options);

/* run.c */
struct stat_outcome stat_run(struct stat_session *session, int signal_fd);

/* control.c */
enum stat_order {
	STAT_NO_ORDER,
	STAT_ORDER_ENABLE,
	STAT_ORDER_DISABLE,
	STAT_ORDER_NOTHING, /* but it is acknowledged */
};

void stat_control_open(struct stat_control *control, const char *text);
enum stat_order stat_control_next(struct stat_control *control);
void stat_control_acknowledge(struct stat_control *control);

/* threads.c */
size_t stat_threads_list(const struct stat_session *session, pid_t child, pid_t **tids);
bool stat_threads_live(const struct cli_pids *tids);
void stat_thread_name(pid_t tid, char *name, size_t size);

/* events.c */
void stat_events_init(struct stat_session *session);
void stat_events_use_pair(struct stat_session *session);
void stat_event_make_user_only(struct stat_session *session, unsigned int event);
bool stat_event_is(const struct stat_event *event, const char *name);
int stat_event_partner(const struct stat_session *session, unsigned int event, const char *name);

/* cpus.c and tasks.c make the source. Each failure explains and exits. */
void stat_cpus_open(struct stat_session *session);
void stat_tasks_attach(struct stat_session *session, pid_t child);
void stat_tasks_detach(struct stat_tasks *tasks);
const char *stat_tasks_name(const struct stat_tasks *tasks, unsigned int line);

/* cgroups.c */
void stat_take_cgroup(void *options, const char *value);
void stat_cgroups_init(struct stat_session *session);
void stat_cgroups_update(struct stat_session *session);

/* groups.c */
const struct pmucnt_row *stat_group_row(const struct stat_group *group,
					const struct pmucnt_rows *rows);
const char *stat_group_name(const struct stat_group *group);
bool stat_group_has(const struct stat_session *session, const struct stat_group *group,
		    unsigned int event);
void stat_groups_update(struct stat_session *session);

/* lines.c */
typedef void (*stat_line_fn)(struct stat_session *session, const struct stat_line *line);

bool stat_line_get(const struct stat_session *session, const struct stat_period *period,
		   const struct stat_group *group, unsigned int event, struct stat_line *line);
void stat_walk_lines(struct stat_session *session, const struct stat_period *period,
		     stat_line_fn fn);
void stat_walk_rows(struct stat_session *session, const struct stat_period *period,
		    stat_line_fn fn);
const char *stat_missing_text(const struct stat_line *line);

/* shadow.c */
struct stat_figure {
	double value; /* NAN if there is none */
	const char *unit;
	int decimals;
	bool percent;
};

void stat_shadows_add(struct stat_session *session, struct pmucnt_rows *rows);
void stat_columns_init(struct stat_session *session, const struct pmucnt_rows *rows);
struct stat_figure stat_column_figure(const struct stat_column *column,
				      const struct stat_line *line);
struct stat_figure stat_first_figure(const struct stat_session *session,
				     const struct stat_line *line, unsigned int *cursor);
bool stat_next_figure(const struct stat_session *session, const struct stat_line *line,
		      unsigned int *cursor, struct stat_figure *figure);

/* spread.c */
struct stat_spread {
	unsigned int count;
	double mean;
	double median;
	double min;
	double max;
	double deviation; /* of the sample, in percent of the mean; NAN for a single run */
};

/* The figures of a run are the count of each event and tool, and the rows' metrics. */
#define STAT_FIGURE_DURATION(session) ((session)->nr_events + STAT_DURATION)
#define STAT_FIGURE_METRIC(session, metric) ((session)->nr_events + STAT_NR_TOOLS + (metric))

void stat_remember_run(struct stat_session *session);
double stat_figure_in_run(const struct stat_session *session, const struct stat_group *group,
			  unsigned int figure, unsigned int run);
struct stat_spread stat_spread(const struct stat_session *session, const struct stat_group *group,
			       unsigned int figure);
double stat_spread_error(const struct stat_spread *spread);

/* output.c */
void stat_output_open(struct stat_session *session);
void stat_output_flush(struct stat_session *session);
char *stat_escape(const struct stat_options *options, const char *text);
void stat_say_paused(const struct stat_session *session, bool paused);
void stat_output_failed(struct stat_session *session, int error);
/* Returns false if output was lost, other than because its reader had left. */
bool stat_output_close(struct stat_session *session);

#endif /* CLI_STAT_SESSION_H */
