// SPDX-License-Identifier: GPL-2.0-only
/* The help screen, which fits 80x24. */
#include "top.h"

#define TERM_WIDTH 16

struct help_line {
	const char *term;
	const char *meaning;
};

static const struct help_line columns[] = {
	{ "Avg GHz", "cycles over time, idle time included; not the clock frequency" },
	{ "Instr/s", "instructions a second, summed over the row's CPUs" },
	{ "IPC", "instructions a cycle, from the CPUs that counted both" },
	{ "bars", "the row's average CPU; the heading gives their range" },
	{ "-", "not counted, and State says why; partial is counted in part" },
	{ "", "" },
};

static const struct help_line keys[] = {
	{ "F2 g G", "group by cpu, core, llc, die, socket, node, type, set, machine" },
	{ "F3 v", "switch between rows and the heat map" },
	{ "F4 m M", "choose the figure that the history and the map show" },
	{ "F6 s > <", "sort by the next or the previous column" },
	{ "r I", "reverse the order" },
	{ "- +", "shorten or lengthen the interval" },
	{ "Space p Z", "pause or resume" },
	{ "arrows", "scroll, or pick a cell of the map; also PgUp, PgDn, Home, End" },
	{ "F10 q", "quit" },
	{ "", "" },
};

static const struct help_line replay_keys[] = {
	{ "[ ]", "replay slower or faster" },
	{ ".", "pause, and step one interval" },
	{ "b", "go back to the beginning" },
};

static int draw_lines(int y, const struct help_line *lines, size_t count)
{
	for (size_t i = 0; i < count && y < LINES - 1; i++) {
		draw_move(y++, 2);
		draw_field(STYLE_LABEL, TERM_WIDTH - 2, lines[i].term);
		draw_text(STYLE_PLAIN, "%s", lines[i].meaning);
	}
	return y;
}

void help_draw(const struct top *top)
{
	int y = 2;

	draw_text(STYLE_STRONG, "pmucnt top %s", pmucnt_version());
	y = draw_lines(y, columns, ARRAY_SIZE(columns));
	y = draw_lines(y, keys, ARRAY_SIZE(keys));
	if (top->feed.file)
		draw_lines(y, replay_keys, ARRAY_SIZE(replay_keys));
	draw_move(LINES - 1, 0);
	draw_field(STYLE_CHOSEN, COLS, "Press any key to return.");
}
