// SPDX-License-Identifier: GPL-2.0-only
/* What each key does. Where htop has a key for the same job, that key works. */
#include "top.h"

#define NR_GROUPINGS (PMUCNT_LEVEL_MACHINE + 1)
#define CONTROL(letter) ((letter) - '@')
#define FAR (2 * PMUCNT_MAX_CPUS)

/* The neighbour of @value, either way round a cycle of @count values. */
static int rotate(int value, int step, int count)
{
	return (value + step + count) % count;
}

static void regroup(struct top *top, int step)
{
	enum pmucnt_level level = rotate(top->model.level, step, NR_GROUPINGS);

	if (level == PMUCNT_LEVEL_SET && !pmucnt_sets_count(cli_source_sets(top->model.cli)))
		level = rotate(level, step, NR_GROUPINGS);
	model_regroup(&top->model, level);
	top->view = top->sort == SORT_BY_NAME ? VIEW_AUTO : VIEW_ROWS;
	top->scroll = 0;
	top->cursor = 0;
}

/* The map keeps every group in its place, so an order can only be seen in rows. */
static void reorder(struct top *top, int step, bool reverse)
{
	top->sort = rotate(top->sort + 1, step, (int)top->model.nr_metrics + 1) - 1;
	top->reverse = reverse;
	top->view = top->sort == SORT_BY_NAME && !reverse ? VIEW_AUTO : VIEW_ROWS;
	top->scroll = 0;
}

static void navigate(struct top *top, int lines, int cells)
{
	const int last = (int)top->model.nr_entries - 1;

	if (top->showing_map)
		top->cursor = clamp(top->cursor + lines * top->map_columns + cells, 0, last);
	else
		top->scroll = clamp(top->scroll + lines, 0, last);
}

static void handle_movement(struct top *top, int key)
{
	switch (key) {
	case KEY_UP:
	case KEY_DOWN:
		navigate(top, key == KEY_UP ? -1 : 1, 0);
		break;
	case KEY_LEFT:
	case KEY_RIGHT:
		navigate(top, 0, key == KEY_LEFT ? -1 : 1);
		break;
	case KEY_PPAGE:
	case KEY_NPAGE:
		navigate(top, key == KEY_PPAGE ? -top->page_lines : top->page_lines, 0);
		break;
	case KEY_HOME:
	case KEY_END:
		navigate(top, key == KEY_HOME ? -FAR : FAR, 0);
		break;
	}
}

static void handle_display(struct top *top, int key)
{
	switch (key) {
	case KEY_F(2):
	case 'g':
	case 'G':
		regroup(top, key == 'G' ? -1 : 1);
		break;
	case KEY_F(3):
	case 'v':
		top->view = top->showing_map ? VIEW_ROWS : VIEW_MAP;
		top->scroll = 0;
		break;
	case KEY_F(4):
	case 'm':
	case 'M':
		top->focus = rotate((int)top->focus, key == 'M' ? -1 : 1,
				    (int)top->model.nr_metrics);
		break;
	case KEY_F(6):
	case 's':
	case '>':
	case '<':
		reorder(top, key == '<' ? -1 : 1, false);
		break;
	case 'r':
	case 'I':
		reorder(top, 0, !top->reverse);
		break;
	}
}

static void handle_time(struct feed *feed, int key)
{
	switch (key) {
	case '-':
	case '+':
	case '=':
		feed_change_interval(feed, key != '-');
		break;
	case ' ':
	case 'p':
	case 'Z':
		feed_pause(feed, !feed->paused);
		break;
	}
}

static void handle_replay(struct feed *feed, int key)
{
	switch (key) {
	case '[':
	case ']':
		replay_change_speed(feed, key == ']');
		break;
	case '.':
		feed_pause(feed, true);
		replay_step(feed);
		break;
	case 'b':
		replay_rewind(feed);
		break;
	}
}

void keys_handle(struct top *top, int key)
{
	if (key == KEY_RESIZE || key == CONTROL('L')) {
		clearok(curscr, true);
	} else if (top->help) {
		top->help = false;
	} else if (key == KEY_F(1) || key == 'h' || key == '?') {
		top->help = true;
	} else if (key == KEY_F(10) || key == 'q' || key == 'Q') {
		top->quit = true;
	} else {
		handle_movement(top, key);
		handle_display(top, key);
		handle_time(&top->feed, key);
		if (top->feed.file)
			handle_replay(&top->feed, key);
	}
}
