// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <limits.h>
#include <string.h>

#include "array.h"
#include "selector.h"

enum selector_kind {
	SELECT_FUNCTION,
	SELECT_FILE,
	SELECT_LINE,
	SELECT_OBJECT,
	SELECT_STACK,
	SELECT_PROCESS,
	SELECT_THREAD,
	SELECT_CGROUP,
	SELECT_FUNCTION_OR_FILE,
};

static const char *const kind_names[] = {
	[SELECT_FUNCTION] = "function", [SELECT_FILE] = "file",	    [SELECT_LINE] = "line",
	[SELECT_OBJECT] = "object",	[SELECT_STACK] = "stack",   [SELECT_PROCESS] = "process",
	[SELECT_THREAD] = "thread",	[SELECT_CGROUP] = "cgroup",
};

struct selector {
	enum selector_kind kind;
	bool exclude;
	char *pattern;
	unsigned long first, last; /* lines */
};

/* Only a plain word before '=' is a kind, and "operator" starts a name such as "operator==". */
static const char *parse_kind(struct selector *selector, char **text)
{
	size_t length = 0;
	char *equals;

	while (ascii_letter((*text)[length]))
		length++;
	equals = *text + length + strspn(*text + length, " \t");
	selector->kind = SELECT_FUNCTION_OR_FILE;
	if (*equals != '=' || !strncmp(*text, "operator", strlen("operator")))
		return NULL;
	(*text)[length] = '\0';
	for (size_t kind = 0; kind < ARRAY_SIZE(kind_names); kind++) {
		if (pmucnt_text_same(*text, kind_names[kind])) {
			selector->kind = kind;
			*text = pmucnt_text_strip(equals + 1);
			return NULL;
		}
	}
	return "the kind must be function, file, line, object, stack, process, thread or cgroup";
}

/* Cut ":FIRST" or ":FIRST-LAST" off the end of @text, if it is there. */
static bool parse_lines(struct selector *selector, char *text)
{
	char *colon = strrchr(text, ':');
	char *end;

	if (!colon || !ascii_digit(colon[1 + strspn(colon + 1, " ")]))
		return false;
	selector->first = strtoul(colon + 1, &end, 10);
	selector->last = selector->first;
	end += strspn(end, " ");
	if (*end == '-' && ascii_digit(end[1 + strspn(end + 1, " ")]))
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
	text = pmucnt_text_strip(text);
	if (!*text)
		return "there is no name to match";
	if (selector->kind == SELECT_CGROUP && text[1] && text[strlen(text) - 1] == '/')
		text[strlen(text) - 1] = '\0';
	selector->pattern = cli_check_alloc(strdup(text));
	return NULL;
}

static bool is_of_tasks(enum selector_kind kind)
{
	return kind == SELECT_PROCESS || kind == SELECT_THREAD || kind == SELECT_CGROUP;
}

const char *selectors_add(struct selectors *selectors, const char *text, bool exclude)
{
	struct selector selector = { .exclude = exclude };
	char copy[SELECTOR_TEXT_MAX + 1];
	const char *error;

	if (snprintf(copy, sizeof(copy), "%s", text) > SELECTOR_TEXT_MAX)
		return "it is longer than 1024 bytes";
	error = parse(&selector, pmucnt_text_strip(copy));
	if (error)
		return error;
	*array_push(selectors->list, selectors->count) = selector;
	selectors->need_places |= !is_of_tasks(selector.kind);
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

/* Where the parameters start, or the end if there are none. They may hold parentheses too. */
static const char *find_parameters(const char *function)
{
	const char *at = strrchr(function, ')');

	for (int depth = 0; at && at > function; at--) {
		depth += (*at == ')') - (*at == '(');
		if (!depth)
			return at;
	}
	return strchr(function, '\0');
}

/*
 * Copy what lies before @end without the return type, the arguments of templates and tags such as
 * [abi:cxx11]. Return where the name starts in @function.
 */
static const char *simplify(const char *function, const char *end, char plain[PROFILE_STRING_MAX])
{
	const char *name = function, *at;
	int brackets = 0, parentheses = 0;
	size_t length = 0;

	for (at = function; at < end; at++) {
		/* An operator's name may be made of brackets and spaces. */
		if (!brackets && !strncmp(at, "operator", strlen("operator")) &&
		    !ascii_letter(at[strlen("operator")]) && at[strlen("operator")] != '_')
			break;
		brackets += *at == '<' || *at == '[';
		parentheses += (*at == '(') - (*at == ')');
		if (*at == ' ' && !brackets && !parentheses) {
			name = at + 1;
			length = 0;
		} else if (!brackets && length < PROFILE_STRING_MAX - 1) {
			plain[length++] = *at;
		}
		brackets -= brackets && (*at == '>' || *at == ']');
	}
	snprintf(plain + length, PROFILE_STRING_MAX - length, "%.*s", (int)(end - at), at);
	return name;
}

static bool part_matches(const char *pattern, const char *start, const char *end)
{
	char part[PROFILE_STRING_MAX];

	snprintf(part, sizeof(part), "%.*s", (int)(end - start), start);
	return matches(pattern, part, 0);
}

bool function_matches(const char *pattern, const char *function)
{
	const char *parameters, *name;
	char plain[PROFILE_STRING_MAX];

	if (!function)
		return !strcmp(pattern, "[unknown]");
	if (matches(pattern, function, 0))
		return true;
	parameters = find_parameters(function);
	/* Without parameters there is no return type, and what follows a space is a place. */
	if (!*parameters)
		return false;
	name = simplify(function, parameters, plain);
	return part_matches(pattern, function, parameters) || matches(pattern, name, 0) ||
	       part_matches(pattern, name, parameters) || matches(pattern, plain, 0);
}

bool place_matches(const char *pattern, const struct place *place)
{
	const char *const full = place->names[NAMES_FULL];

	if (function_matches(pattern, full))
		return true;
	return place->names[NAMES_SHORT] != full &&
	       (matches(pattern, place->names[NAMES_SHORT], 0) ||
		!strcmp(pattern, place->names[NAMES_MANGLED]));
}

/* Inlined code belongs to its own function, and to each that it became part of. */
static bool code_matches(const char *pattern, const struct stack *stack)
{
	for (size_t i = 0; !i || stack->places[i - 1]->inlined; i++)
		if (place_matches(pattern, stack->places[i]))
			return true;
	return false;
}

bool path_matches(const char *pattern, const char *path)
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
	const bool of_thread = selector->kind == SELECT_THREAD;
	char id[16];

	if (selector->kind == SELECT_CGROUP)
		return cgroup_matches(selector->pattern, task->cgroup);
	snprintf(id, sizeof(id), "%u", of_thread ? task->tid : task->pid);
	return !strcmp(selector->pattern, id) ||
	       matches(selector->pattern, of_thread && *task->thread ? task->thread : task->command,
		       0);
}

static bool stack_matches(const struct selector *selector, const void *subject)
{
	const struct stack *stack = subject;
	const struct place *place = stack->places[0];
	const char *pattern = selector->pattern;

	switch (selector->kind) {
	case SELECT_FUNCTION:
		return code_matches(pattern, stack);
	case SELECT_FILE:
		return path_matches(pattern, place->file);
	case SELECT_LINE:
		return place->line >= selector->first && place->line <= selector->last &&
		       path_matches(pattern, place->file);
	case SELECT_OBJECT:
		return path_matches(pattern, place->object);
	case SELECT_STACK:
		for (size_t i = 0; i < stack->depth; i++)
			if (place_matches(pattern, stack->places[i]))
				return true;
		return false;
	default:
		return code_matches(pattern, stack) || path_matches(pattern, place->file);
	}
}

/*
 * Selectors of one group are alternatives, and every group must accept a sample. The kinds that say
 * where the sample fell are one group, and each other kind is its own.
 */
static enum selector_kind group_of(enum selector_kind kind)
{
	return kind == SELECT_STACK || is_of_tasks(kind) ? kind : SELECT_FUNCTION;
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
	       group_accepts(selectors, SELECT_THREAD, task_matches, task) &&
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
