// SPDX-License-Identifier: GPL-2.0-only
/* Which events stat counts, and what it calls them. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "array.h"
#include "events.h"
#include "session.h"

#define BOTH_MODES (PMUCNT_EVENT_USER | PMUCNT_EVENT_KERNEL)
#define CPU_EVENTS "/sys/bus/event_source/devices/cpu/events/"

static const char *const tools[STAT_NR_TOOLS] = { "duration_time", "user_time", "system_time" };

/* What each -d adds. */
static const char *const details[] = {
	"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
	"L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses",
	"L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

/* Until the events have all been named, a tool's item has this plus its number. */
#define FIRST_TOOL PMUCNT_EVENT_LIST_MAX

/* Make @name count in one mode, whichever it had. It has room for two more characters. */
static void set_mode(char *name, unsigned int mode)
{
	char *const end = strchr(name, '\0');
	char *modifiers = end;
	char sides[3];

	while (modifiers > name && strchr("ukHG", modifiers[-1]))
		modifiers--;
	if (modifiers == name || !strchr(":/", modifiers[-1])) {
		*end = ':';
		modifiers = end + 1;
		*modifiers = '\0';
	}
	pmucnt_text_copy(sides, sizeof(sides), modifiers + strspn(modifiers, "uk"));
	*modifiers = mode == PMUCNT_EVENT_USER ? 'u' : 'k';
	memcpy(modifiers + 1, sides, strlen(sides) + 1);
}

/* @events, which are one event or one group, in the mode of --all-user or --all-kernel. */
static struct pmucnt_event_list *in_mode(const struct pmucnt_event_list *events, unsigned int mode)
{
	struct cli_buffer text = {};
	struct pmucnt_event_list *list;

	for (size_t i = 0; i < pmucnt_event_list_count(events); i++) {
		char name[PMUCNT_EVENT_NAME_MAX + 3];

		pmucnt_text_copy(name, sizeof(name),
				 pmucnt_event_name(pmucnt_event_list_get(events, i)));
		set_mode(name, mode);
		cli_put_format(&text, "%c%s", i ? ',' : '{', name);
	}
	cli_put_bytes(&text, "}", sizeof("}"));
	list = cli_events_parse(text.data);
	free(text.data);
	return list;
}

static void add_item(struct stat_session *session, unsigned int event, const char *label)
{
	struct stat_item *item;

	if (session->nr_items == PMUCNT_EVENT_LIST_MAX)
		cli_usage_error("-e: more than %d events", PMUCNT_EVENT_LIST_MAX);
	item = array_push(session->items, session->nr_items);
	item->event = event;
	pmucnt_text_copy(item->label, sizeof(item->label), label);
}

static bool has_item(const struct stat_session *session, unsigned int event)
{
	for (unsigned int i = 0; i < session->nr_items; i++) {
		if (session->items[i].event == event)
			return true;
	}
	return false;
}

/* As in perf, --all-user and --all-kernel override modifiers and leave the labels alone. */
static void add_named(struct stat_session *session, struct pmucnt_event_list *named,
		      const struct pmucnt_metric *metric)
{
	const unsigned int mode = session->options.modes;
	struct pmucnt_event_list *const forced = mode ? in_mode(named, mode) : NULL;
	unsigned int positions[PMUCNT_EVENT_LIST_MAX];

	cli_events_merge(session->options.cli.events, forced ?: named, metric, session->apart,
			 positions);
	for (size_t i = 0; i < pmucnt_event_list_count(named); i++) {
		if (!metric || !has_item(session, positions[i]))
			add_item(session, positions[i],
				 pmucnt_event_label(pmucnt_event_list_get(named, i)));
	}
	pmucnt_event_list_free(forced);
	pmucnt_event_list_free(named);
}

static void add_event(struct stat_session *session, const char *text)
{
	const char *word = text;
	const size_t length = pmucnt_text_trim(&word);

	for (unsigned int i = 0; i < STAT_NR_TOOLS; i++) {
		if (pmucnt_text_is(word, length, tools[i])) {
			add_item(session, FIRST_TOOL + i, tools[i]);
			return;
		}
	}
	add_named(session, cli_events_parse(text), NULL);
}

static void add_events(struct stat_session *session, const char *list)
{
	while (list) {
		char *const text = cli_events_split(&list);

		add_event(session, text);
		free(text);
	}
}

static const char *clock_event(const struct stat_options *options)
{
	return stat_counts_cpus(options) || options->every_thread ? "cpu-clock" : "task-clock";
}

static void add_perf_defaults(struct stat_session *session)
{
	add_events(session, clock_event(&session->options));
	add_events(session, "context-switches,cpu-migrations,page-faults,cycles");
	if (!access(CPU_EVENTS "stalled-cycles-frontend", F_OK))
		add_events(session, "stalled-cycles-frontend");
	if (!access(CPU_EVENTS "stalled-cycles-backend", F_OK))
		add_events(session, "stalled-cycles-backend");
	add_events(session, "instructions,branches,branch-misses");
}

bool stat_event_is(const struct stat_event *event, const char *name)
{
	return pmucnt_event_modifiers(pmucnt_event_untagged(event->name), name);
}

/* The index of the event @name that counts in the same modes as @event, at best in its group; or -1. */
int stat_event_partner(const struct stat_session *session, unsigned int event, const char *name)
{
	const struct pmucnt_event_list *const list = session->options.cli.events;
	int found = -1;

	for (unsigned int i = 0; i < session->nr_events; i++) {
		if (session->events[i].modes != session->events[event].modes ||
		    !stat_event_is(&session->events[i], name))
			continue;
		if (pmucnt_event_list_leader(list, i) == pmucnt_event_list_leader(list, event))
			return (int)i;
		found = found < 0 ? (int)i : found;
	}
	return found;
}

static void set_event(struct stat_event *to, const struct pmucnt_event *event)
{
	to->event = event;
	to->modes = pmucnt_event_flags(event) & BOTH_MODES;
	to->unit = pmucnt_event_unit(event, &to->scale);
	memccpy(to->name, pmucnt_event_name(event), '\0', sizeof(to->name));
}

static void start_events(struct stat_session *session)
{
	pmucnt_event_list_free(session->options.cli.events);
	session->options.cli.events = cli_events_parse(NULL);
	free(session->events);
	session->events = NULL;
	free(session->items);
	session->items = NULL;
	session->nr_items = 0;
}

static void finish_events(struct stat_session *session)
{
	struct pmucnt_event_list *const list = session->options.cli.events;

	session->counts_nothing = !pmucnt_event_list_count(list);
	if (session->counts_nothing)
		cli_check(pmucnt_event_list_parse(list, clock_event(&session->options)));
	session->nr_events = pmucnt_event_list_count(list);
	session->events = array_new(session->events, session->nr_events + STAT_NR_TOOLS);
	for (unsigned int i = 0; i < session->nr_events; i++)
		set_event(&session->events[i], pmucnt_event_list_get(list, i));
	for (unsigned int i = 0; i < STAT_NR_TOOLS; i++) {
		struct stat_event *const tool = &session->events[session->nr_events + i];

		*tool = (struct stat_event){ .unit = "ns", .scale = 1, .modes = BOTH_MODES };
		pmucnt_text_copy(tool->name, sizeof(tool->name), tools[i]);
	}
	for (unsigned int i = 0; i < session->nr_items; i++) {
		if (session->items[i].event >= FIRST_TOOL)
			session->items[i].event += session->nr_events - FIRST_TOOL;
	}
}

static void add_all(struct stat_session *session, const struct pmucnt_metrics *metrics)
{
	const struct stat_options *options = &session->options;
	const struct pmucnt_metric *metric;

	start_events(session);
	add_events(session, options->cli.event_list);
	if (session->default_events)
		add_perf_defaults(session);
	for (size_t i = 0; i < MIN(options->detail, ARRAY_SIZE(details)) && !options->null; i++)
		add_events(session, details[i]);
	for (unsigned int i = 0; (metric = pmucnt_metrics_get(metrics, i)); i++)
		add_named(session, cli_events_of_metric(metric), metric);
}

void stat_events_init(struct stat_session *session)
{
	struct cli_source *const cli = &session->options.cli;
	const struct pmucnt_metrics *const metrics = cli_source_metrics(cli);

	session->default_events = !cli->event_list && !metrics && !session->options.null;
	add_all(session, metrics);
	session->apart = cli_events_are_crowded(cli->events);
	if (session->apart)
		add_all(session, metrics);
	finish_events(session);
}

/* Replace the events with the two that every reader of the module may see. */
void stat_events_use_pair(struct stat_session *session)
{
	start_events(session);
	add_events(session, "cycles,instructions");
	finish_events(session);
}

/* For a user who may not watch the kernel. The name says so, as in perf. */
void stat_event_make_user_only(struct stat_session *session, unsigned int event)
{
	session->events[event].modes = PMUCNT_EVENT_USER;
	set_mode(session->events[event].name, PMUCNT_EVENT_USER);
	for (unsigned int i = 0; i < session->nr_items; i++) {
		if (session->items[i].event == event)
			set_mode(session->items[i].label, PMUCNT_EVENT_USER);
	}
}
