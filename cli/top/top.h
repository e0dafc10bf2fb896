/* SPDX-License-Identifier: GPL-2.0-only */
/* The state of the display, and the parts that draw and change it. */
#ifndef TOP_TOP_H
#define TOP_TOP_H

#include "draw.h"
#include "feed.h"
#include "model.h"

#define SORT_BY_NAME (-1)

enum view {
	VIEW_AUTO, /* rows if they all fit */
	VIEW_ROWS,
	VIEW_MAP,
};

struct top {
	struct model model;
	struct feed feed;

	enum view view;
	int sort; /* a metric, or SORT_BY_NAME */
	bool reverse;
	unsigned int focus; /* the metric of the history and the map */
	bool help;
	bool quit;

	/* Keys move these freely, and drawing brings them back into range. */
	int scroll;
	int cursor; /* the entry that the map describes */

	/* How the last screen was laid out. */
	bool showing_map;
	int map_columns;
	int page_lines;
};

static inline int clamp(int value, int low, int high)
{
	if (value > high)
		value = high;
	return value < low ? low : value;
}

/* Lay out the screen in memory; screen_draw() also shows it. */
void screen_compose(struct top *top);
void screen_draw(struct top *top);
void help_draw(const struct top *top);

/* The heading and the total, on two lines from @y. */
void table_draw_head(const struct top *top, int y);
void table_draw_entry(const struct top *top, int y, const struct entry *entry);
/* These fill the @height lines from @y. */
void table_draw_rows(struct top *top, int y, int height);
void map_draw(struct top *top, int y, int height);
/* The width of the first column, for names. */
int table_name_width(const struct model *model);

void keys_handle(struct top *top, int key);

#endif /* TOP_TOP_H */
