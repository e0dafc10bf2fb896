// SPDX-License-Identifier: GPL-2.0-only
/* The whole screen: two lines of status, the table or the map, a notice and the keys. */
#include <string.h>
#include <time.h>

#include "top.h"

#define MIN_COLS 30
#define MIN_LINES 9
#define HEAD_Y 2
#define BODY_Y 4
#define FOOT_LINES 2
#define NR_CPU_STATES (PMUCNT_STATE_UNSUPPORTED + 1)

static void draw_interval(uint64_t ns)
{
	if (ns < CLI_NS_PER_S)
		draw_text(STYLE_STRONG, "%.3g ms", (double)ns / CLI_NS_PER_MS);
	else
		draw_text(STYLE_STRONG, "%.5g s", (double)ns / CLI_NS_PER_S);
}

/* The end of the interval on show, in local time, at the right edge. */
static void draw_clock(const struct top *top)
{
	const int64_t ns = pmucnt_rows_realtime_ns(top->model.rows);
	const time_t seconds = ns / (int64_t)CLI_NS_PER_S;
	char text[64];
	struct tm tm;
	size_t length;

	if (!top->model.nr_entries || ns < 0 || !localtime_r(&seconds, &tm))
		return;
	length = strftime(text, sizeof(text), top->feed.file ? "%F %T" : "%T", &tm);
	if (top->feed.interval_ns < CLI_NS_PER_S)
		length += snprintf(text + length, sizeof(text) - length, ".%03d",
				   (int)(ns % CLI_NS_PER_S / CLI_NS_PER_MS));
	if (draw_x() + (int)length < COLS)
		draw_text(STYLE_PLAIN, "%*s", COLS - draw_x(), text);
}

static void draw_title(const struct top *top)
{
	const struct feed *feed = &top->feed;

	draw_move(0, 0);
	draw_text(STYLE_STRONG, "pmucnt top");
	draw_text(STYLE_LABEL, "  per ");
	draw_text(STYLE_STRONG, "%s", pmucnt_level_name(top->model.level));
	draw_text(STYLE_LABEL, "  every ");
	draw_interval(feed_shown_interval_ns(feed));
	draw_text(STYLE_LABEL, "  from ");
	draw_text(STYLE_STRONG, "%.20s",
		  feed->file ? basename(feed->file) : pmucnt_source_name(feed->source));
	if (feed->speed != 1)
		draw_text(STYLE_STRONG, " x%g", feed->speed);
	draw_clock(top);
}

/* Count the CPUs in each state. A CPU has the state of its first event that is not counted. */
static void count_states(const struct pmucnt_snapshot *snapshot, unsigned int counts[NR_CPU_STATES])
{
	const unsigned int nr_events = pmucnt_snapshot_nr_events(snapshot);

	for (unsigned int i = 0; i < pmucnt_snapshot_nr_cpus(snapshot); i++) {
		enum pmucnt_state state = PMUCNT_STATE_OK;

		for (unsigned int e = 0; e < nr_events && state == PMUCNT_STATE_OK; e++)
			state = pmucnt_snapshot_value(snapshot, i, e, NULL, NULL);
		counts[state < NR_CPU_STATES ? state : PMUCNT_STATE_UNKNOWN]++;
	}
}

static void draw_summary(const struct top *top, const unsigned int counts[NR_CPU_STATES])
{
	const unsigned int nr_cpus = pmucnt_snapshot_nr_cpus(model_latest(&top->model));
	const int count = (int)top->model.nr_entries;
	const char *separator = ":";

	draw_move(1, 0);
	draw_text(STYLE_PLAIN, "%u CPU%s", nr_cpus, nr_cpus == 1 ? "" : "s");
	for (enum pmucnt_state state = 0; state < NR_CPU_STATES; state++) {
		if (!counts[state])
			continue;
		draw_text(STYLE_PLAIN, "%s ", separator);
		draw_text(state == PMUCNT_STATE_OK ? STYLE_PLAIN : STYLE_WARNING, "%u %s",
			  counts[state], pmucnt_state_name(state));
		separator = ",";
	}
	if (!top->showing_map && count > top->page_lines)
		draw_text(STYLE_LABEL, "  rows %d-%d of %d", top->scroll + 1,
			  top->scroll + top->page_lines, count);
}

static void draw_notice(const struct top *top, const unsigned int counts[NR_CPU_STATES])
{
	const char *notice = feed_notice(&top->feed);

	draw_move(LINES - FOOT_LINES, 0);
	if (notice)
		draw_text(STYLE_WARNING, "%s", notice);
	else if (top->feed.file)
		return;
	else if (counts[PMUCNT_STATE_STARVED])
		draw_text(STYLE_WARNING, "Other users hold the counters; see 'pmucnt doctor'.");
	else if (counts[PMUCNT_STATE_UNSUPPORTED])
		draw_text(STYLE_WARNING,
			  "This machine cannot count an event; see 'pmucnt doctor'.");
	else if (pmucnt_source_fallback(top->feed.source))
		draw_text(STYLE_LABEL, "Using perf: %s", pmucnt_source_fallback(top->feed.source));
}

static void draw_keys(const struct top *top)
{
	const char *const keys[][2] = {
		{ "F1", "Help" },
		{ "F2", "Group" },
		{ "F3", top->showing_map ? "Rows" : "Map " },
		{ "F4", "Metric" },
		{ "F6", "Sort" },
		{ "-+", "Interval" },
		{ "Space", top->feed.paused ? "Resume" : "Pause " },
		{ "F10", "Quit" },
	};

	draw_move(LINES - 1, 0);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		draw_text(STYLE_PLAIN, "%s", keys[i][0]);
		draw_text(STYLE_CHOSEN, "%s ", keys[i][1]);
	}
	draw_field(STYLE_CHOSEN, COLS - draw_x(), "");
}

static void draw_monitor(struct top *top)
{
	const int height = LINES - BODY_Y - FOOT_LINES;
	unsigned int counts[NR_CPU_STATES] = { 0 };

	top->showing_map = top->view == VIEW_MAP ||
			   (top->view == VIEW_AUTO && (int)top->model.nr_entries > height);
	draw_title(top);
	if (top->model.nr_entries) {
		table_draw_head(top, HEAD_Y);
		if (top->showing_map)
			map_draw(top, BODY_Y, height);
		else
			table_draw_rows(top, BODY_Y, height);
		count_states(model_latest(&top->model), counts);
		draw_summary(top, counts);
	}
	draw_notice(top, counts);
	draw_keys(top);
}

void screen_compose(struct top *top)
{
	erase();
	draw_move(0, 0);
	if (COLS < MIN_COLS || LINES < MIN_LINES)
		draw_text(STYLE_WARNING, "Too small: needs %dx%d", MIN_COLS, MIN_LINES);
	else if (top->help)
		help_draw(top);
	else
		draw_monitor(top);
}

void screen_draw(struct top *top)
{
	screen_compose(top);
	refresh();
}
