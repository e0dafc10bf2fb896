// SPDX-License-Identifier: GPL-2.0-only
/* Which events stat counts, and what it calls them. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stat.h"

#define BOTH_MODES (PMUCNT_EVENT_USER | PMUCNT_EVENT_KERNEL)
#define CPU_EVENTS "/sys/bus/event_source/devices/cpu/events/"

static void parse(struct pmucnt_event_list *list, const char *text)
{
	if (pmucnt_event_list_parse(list, text))
		cli_usage_error("%s", pmucnt_event_list_error(list));
}

static struct pmucnt_event_list *list_of(const char *text)
{
	struct pmucnt_event_list *list;

	if (pmucnt_event_list_new(&list))
		cli_die("out of memory");
	if (text)
		parse(list, text);
	return list;
}

static struct pmucnt_event_list *perf_defaults(bool cpus)
{
	struct pmucnt_event_list *list = list_of(cpus ? "cpu-clock" : "task-clock");

	parse(list, "context-switches,cpu-migrations,page-faults,cycles");
	if (!access(CPU_EVENTS "stalled-cycles-frontend", F_OK))
		parse(list, "stalled-cycles-frontend");
	if (!access(CPU_EVENTS "stalled-cycles-backend", F_OK))
		parse(list, "stalled-cycles-backend");
	parse(list, "instructions,branches,branch-misses");
	return list;
}

/* @name has room for the two characters. */
static void append_mode(char *name, unsigned int mode)
{
	char *end = name + strlen(name);

	if (end[-1] != '/')
		*end++ = ':';
	*end++ = mode == PMUCNT_EVENT_USER ? 'u' : 'k';
	*end = '\0';
}

static size_t length_without_mode(const struct stat_event *event)
{
	const size_t len = strlen(event->name);

	if (event->modes == BOTH_MODES)
		return len;
	return len - (event->name[len - 2] == ':' ? 2 : 1);
}

bool stat_event_is(const struct stat_event *event, const char *name)
{
	const size_t len = length_without_mode(event);

	return !strncmp(event->name, name, len) && !name[len];
}

static void set_event(struct stat_event *to, const struct pmucnt_event *event)
{
	to->event = event;
	to->modes = pmucnt_event_flags(event) & BOTH_MODES;
	to->unit = pmucnt_event_unit(event, &to->scale);
	memccpy(to->name, pmucnt_event_name(event), '\0', sizeof(to->name));
}

/* As in perf, --all-user and --all-kernel override modifiers and leave the labels alone. */
static void force_modes(struct stat_session *session)
{
	struct pmucnt_event_list *list = list_of(NULL);

	for (unsigned int i = 0; i < session->nr_events; i++) {
		struct stat_event *event = &session->events[i];

		event->name[length_without_mode(event)] = '\0';
		append_mode(event->name, session->options.modes);
		parse(list, event->name);
		set_event(event, pmucnt_event_list_get(list, i));
	}
	pmucnt_event_list_free(session->options.cli.events);
	session->options.cli.events = list;
}

static void use_list(struct stat_session *session)
{
	const struct pmucnt_event_list *list = session->options.cli.events;

	free(session->events);
	session->nr_events = pmucnt_event_list_count(list);
	session->events = cli_check_alloc(calloc(session->nr_events, sizeof(*session->events)));
	for (unsigned int i = 0; i < session->nr_events; i++) {
		const struct pmucnt_event *event = pmucnt_event_list_get(list, i);
		struct stat_event *to = &session->events[i];

		set_event(to, event);
		memccpy(to->label, pmucnt_event_label(event), '\0', sizeof(to->label));
	}
	if (session->options.modes)
		force_modes(session);
	stat_metrics_plan(session);
}

void stat_events_init(struct stat_session *session)
{
	struct stat_options *options = &session->options;

	session->default_events = !cli_source_events(&options->cli);
	if (session->default_events)
		options->cli.events = perf_defaults(stat_counts_cpus(options));
	use_list(session);
}

/* Replace the events with the two that every reader of the module may see. */
void stat_events_use_pair(struct stat_session *session)
{
	pmucnt_event_list_free(session->options.cli.events);
	session->options.cli.events = list_of("cycles,instructions");
	use_list(session);
}

/* For a user who may not watch the kernel. The name says so, as in perf. */
void stat_event_make_user_only(struct stat_session *session, struct stat_event *event)
{
	event->modes = PMUCNT_EVENT_USER;
	append_mode(event->name, event->modes);
	append_mode(event->label, event->modes);
	stat_metrics_plan(session);
}
