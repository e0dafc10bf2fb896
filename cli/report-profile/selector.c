// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>

#include "cli.h"
#include "profile/alloc.h"
#include "selector.h"

enum selector_kind {
	SELECT_FUNCTION,
	SELECT_FILE,
	SELECT_LINE,
	SELECT_OBJECT,
	SELECT_STACK,
	SELECT_PROCESS,
	SELECT_CGROUP,
	SELECT_FUNCTION_OR_FILE,
};

static const char *const kind_names[] = {
	[SELECT_FUNCTION] = "function", [SELECT_FILE] = "file",	  [SELECT_LINE] = "line",
	[SELECT_OBJECT] = "object",	[SELECT_STACK] = "stack", [SELECT_PROCESS] = "process",
	[SELECT_CGROUP] = "cgroup",
};

struct selector {
	enum selector_kind kind;
	bool exclude;
	char *pattern;
	unsigned long first, last; /* lines */
};

static char *trim(char *text)
{
	size_t length;

	while (isspace((unsigned char)*text))
		text++;
	length = strlen(text);
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	text[length] = '\0';
	return text;
}

/* Only a plain word before '=' is a kind, and "operator" starts a name such as "operator==". */
static const char *parse_kind(struct selector *selector, char **text)
{
	size_t length = 0;
	char *equals;

	while (isalpha((unsigned char)(*text)[length]))
		length++;
	equals = *text + length + strspn(*text + length, " \t");
	selector->kind = SELECT_FUNCTION_OR_FILE;
	if (*equals != '=' || !strncmp(*text, "operator", strlen("operator")))
		return NULL;
	(*text)[length] = '\0';
	for (size_t kind = 0; kind < ARRAY_SIZE(kind_names); kind++) {
		if (!strcasecmp(*text, kind_names[kind])) {
			selector->kind = kind;
			*text = trim(equals + 1);
			return NULL;
		}
	}
	return "the kind must be function, file, line, object, stack, process or cgroup";
}

/* Cut ":FIRST" or ":FIRST-LAST" off the end of @text, if it is there. */
static bool parse_lines(struct selector *selector, char *text)
{
	char *colon = strrchr(text, ':');
	char *end;

	if (!colon || !isdigit((unsigned char)colon[1 + strspn(colon + 1, " ")]))
		return false;
	selector->first = strtoul(colon + 1, &end, 10);
	selector->last = selector->first;
	end += strspn(end, " ");
	if (*end == '-' && isdigit((unsigned char)end[1 + strspn(end + 1, " ")]))
		selector->last = strtoul(end + 1, &end, 10);
	if (*end)
		return false;
	*colon = '\0';
	return true;
}

static const char *parse(struct selector *selector, char *text)
{
	const char *error = parse_kind(selector, &text);

	if (error)
		return error;
	if (selector->kind == SELECT_LINE || selector->kind == SELECT_FUNCTION_OR_FILE) {
		if (parse_lines(selector, text))
			selector->kind = SELECT_LINE;
		else if (selector->kind == SELECT_LINE)
			return "lines are given as FILE:LINE or FILE:FIRST-LAST";
	}
	if (selector->kind == SELECT_LINE &&
	    (!selector->first || selector->first > selector->last || selector->last > INT_MAX))
		return "lines count upwards from 1";
	text = trim(text);
	if (!*text)
		return "there is no name to match";
	if (selector->kind == SELECT_CGROUP && text[1] && text[strlen(text) - 1] == '/')
		text[strlen(text) - 1] = '\0';
	selector->pattern = must(strdup(text));
	return NULL;
}

const char *selectors_add(struct selectors *selectors, const char *text, bool exclude)
{
	struct selector selector = { .exclude = exclude };
	char copy[SELECTOR_TEXT_MAX + 1];
	const char *error;

	if (snprintf(copy, sizeof(copy), "%s", text) > SELECTOR_TEXT_MAX)
		return "it is longer than 1024 bytes";
	error = parse(&selector, trim(copy));
	if (error)
		return error;
	*array_push(selectors->list, selectors->count) = selector;
	selectors->need_places |= selector.kind != SELECT_PROCESS && selector.kind != SELECT_CGROUP;
	selectors->need_stacks |= selector.kind == SELECT_STACK;
	selectors->need_lines |= selector.kind == SELECT_FILE || selector.kind == SELECT_LINE ||
				 selector.kind == SELECT_FUNCTION_OR_FILE;
	return NULL;
}

/* A name that is pasted from a report matches itself, whatever '[' and '*' it holds. */
static bool matches(const char *pattern, const char *name, int flags)
{
	return !strcmp(pattern, name) || !fnmatch(pattern, name, flags);
}

bool function_matches(const char *pattern, const char *function)
{
	const char *parameters;
	char bare[PROFILE_STRING_MAX];

	if (!function)
		return !strcmp(pattern, "[unknown]");
	if (matches(pattern, function, 0))
		return true;
	parameters = strrchr(function, '(');
	if (!parameters)
		return false;
	snprintf(bare, sizeof(bare), "%.*s", (int)(parameters - function), function);
	return matches(pattern, bare, 0);
}

/* Leading directories may be left out. */
static bool path_matches(const char *pattern, const char *path)
{
	while (path && !matches(pattern, path, 0)) {
		path = strchr(path, '/');
		if (path)
			path++;
	}
	return path;
}

static bool cgroup_matches(const char *pattern, const char *path)
{
	if (*path != '/')
		return false;
	return !strcmp(pattern, "/") || matches(pattern, path + (*pattern != '/'), FNM_LEADING_DIR);
}

static bool task_matches(const struct selector *selector, const void *subject)
{
	const struct profile_task *task = subject;
	char pid[16];

	if (selector->kind == SELECT_CGROUP)
		return cgroup_matches(selector->pattern, task->cgroup);
	snprintf(pid, sizeof(pid), "%u", task->pid);
	return !strcmp(selector->pattern, pid) || matches(selector->pattern, task->command, 0);
}

static bool stack_matches(const struct selector *selector, const void *subject)
{
	const struct stack *stack = subject;
	const struct place *place = stack->places[0];
	const char *pattern = selector->pattern;

	switch (selector->kind) {
	case SELECT_FUNCTION:
		return function_matches(pattern, place->function);
	case SELECT_FILE:
		return path_matches(pattern, place->file);
	case SELECT_LINE:
		return place->line >= selector->first && place->line <= selector->last &&
		       path_matches(pattern, place->file);
	case SELECT_OBJECT:
		return path_matches(pattern, place->object);
	case SELECT_STACK:
		for (size_t i = 0; i < stack->depth; i++)
			if (function_matches(pattern, stack->places[i]->function))
				return true;
		return false;
	default:
		return function_matches(pattern, place->function) ||
		       path_matches(pattern, place->file);
	}
}

/* The kinds that say where the sample fell are one group, and each other kind is its own. */
static enum selector_kind group_of(enum selector_kind kind)
{
	if (kind == SELECT_STACK || kind == SELECT_PROCESS || kind == SELECT_CGROUP)
		return kind;
	return SELECT_FUNCTION;
}

static bool group_accepts(const struct selectors *selectors, enum selector_kind group,
			  bool (*match)(const struct selector *, const void *), const void *subject)
{
	bool asked = false, included = false;

	for (size_t i = 0; i < selectors->count; i++) {
		const struct selector *selector = &selectors->list[i];

		if (group_of(selector->kind) != group)
			continue;
		asked |= !selector->exclude;
		if (!match(selector, subject))
			continue;
		if (selector->exclude)
			return false;
		included = true;
	}
	return included || !asked;
}

bool selectors_accept_task(const struct selectors *selectors, const struct profile_task *task)
{
	return group_accepts(selectors, SELECT_PROCESS, task_matches, task) &&
	       group_accepts(selectors, SELECT_CGROUP, task_matches, task);
}

bool selectors_accept_stack(const struct selectors *selectors, const struct stack *stack)
{
	return group_accepts(selectors, SELECT_FUNCTION, stack_matches, stack) &&
	       group_accepts(selectors, SELECT_STACK, stack_matches, stack);
}

void selectors_clear(struct selectors *selectors)
{
	for (size_t i = 0; i < selectors->count; i++)
		free(selectors->list[i].pattern);
	free(selectors->list);
	*selectors = (struct selectors){};
}
