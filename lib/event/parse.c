// SPDX-License-Identifier: LGPL-2.1-or-later
/* The syntax of a list of events. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "internal.h"

#define SPACES " \t\r\n\v\f"
#define PUNCTUATION ",/:="
#define BOM "\xef\xbb\xbf"

/* Copy the next event to @item, without the white space at its ends and around punctuation. */
static int next_item(const char **text, char item[EVENT_NAME_SIZE])
{
	const char *pos = *text;
	bool in_terms = false;
	size_t len = 0;

	while (*pos && (*pos != ',' || in_terms)) {
		const size_t spaces = strspn(pos, SPACES);
		char c = *pos;

		pos += spaces ? spaces : 1;
		if (spaces) {
			if (!len || !*pos || strchr(PUNCTUATION, *pos) ||
			    strchr(PUNCTUATION, item[len - 1]))
				continue;
			c = ' ';
		}
		if (len == PMUCNT_EVENT_NAME_MAX) {
			item[len] = '\0';
			return -E2BIG;
		}
		if (c == '/')
			in_terms = !in_terms;
		item[len++] = c;
	}
	item[len] = '\0';
	*text = pos;
	return 0;
}

/* Returns the modes that @text selects, or 0 if it is not made of modifiers. */
static unsigned int parse_modes(const char *text)
{
	if (text[strspn(text, "ukUK")])
		return 0;
	return (strpbrk(text, "uU") ? PMUCNT_EVENT_USER : 0) |
	       (strpbrk(text, "kK") ? PMUCNT_EVENT_KERNEL : 0);
}

static int bad_modifier(struct pmucnt_event_list *list, const char *modifier)
{
	return pmucnt_event_list_fail(list, -EINVAL,
				      "the modifier '%s' is not supported; there are u and k",
				      modifier);
}

static int too_long(struct pmucnt_event_list *list, const char *item)
{
	return pmucnt_event_list_fail(list, -E2BIG, "the event '%.24s...' is over %d characters",
				      item, PMUCNT_EVENT_NAME_MAX);
}

static bool append(char name[EVENT_NAME_SIZE], const char *a, const char *b)
{
	const size_t len = strlen(name), room = EVENT_NAME_SIZE - len;

	return (size_t)snprintf(name + len, room, "%s%s", a, b) < room;
}

/* A label keeps ":uk", as in perf; the canonical name does not, since it changes nothing. */
static int set_modes(struct pmucnt_event_list *list, struct pmucnt_event *event, unsigned int modes,
		     const char *separator, bool in_label)
{
	const char *suffix = modes == EVENT_MODES ? "uk" : modes == PMUCNT_EVENT_USER ? "u" : "k";

	if (!modes)
		return 0;
	event->flags = (event->flags & ~EVENT_MODES) | modes;
	if ((modes != EVENT_MODES && !append(event->name, separator, suffix)) ||
	    (in_label && !append(event->label, separator, suffix)))
		return too_long(list, event->name);
	return 0;
}

static int no_such_event(struct pmucnt_event_list *list, const char *name)
{
	char nearest[EVENT_NAME_SIZE];

	if (pmucnt_event_nearest(name, nearest))
		return pmucnt_event_list_fail(list, -ENOENT,
					      "unknown event '%s'; did you mean '%s'?", name,
					      nearest);
	return pmucnt_event_list_fail(list, -ENOENT, "unknown event '%s'; see 'pmucnt list'", name);
}

static int raw_resolve(const char *name, struct pmucnt_event *event)
{
	uint64_t config;

	if ((name[0] != 'r' && name[0] != 'R') || pmucnt_text_number(name + 1, 16, &config))
		return -ENOENT;
	pmucnt_event_set_name(event, "", name);
	snprintf(event->name, sizeof(event->name), "r%llx", (unsigned long long)config);
	pmucnt_event_encode(event, "", PERF_TYPE_RAW, config);
	return 0;
}

/* From the cheapest look-up to the dearest. */
static int resolve_own(const char *name, struct pmucnt_event *event)
{
	if (!pmucnt_generic_resolve(name, event) || !raw_resolve(name, event) ||
	    !pmucnt_class_resolve(name, event))
		return 0;
	return pmucnt_alias_resolve(name, event);
}

static int parse_vendor(struct pmucnt_event_list *list, const char *name,
			struct pmucnt_event *event)
{
	const int err = pmucnt_text_is_name(name) ? pmucnt_extra_resolve(name, event) : -ENOENT;
	char nearest[EVENT_NAME_SIZE];

	if (err == -EXDEV)
		return pmucnt_event_list_fail(
			list, -EINVAL,
			"cannot tell which core type '%s' is for; write it as pmu/term=value/",
			name);
	if (err == -EINVAL && !pmucnt_event_nearest(name, nearest))
		return pmucnt_event_list_fail(
			list, err,
			"the unit masks or modifiers of '%s' are wrong; see 'pmucnt list vendor'",
			name);
	return err ? no_such_event(list, name) : 0;
}

static int parse_name(struct pmucnt_event_list *list, char *item, struct pmucnt_event *event)
{
	unsigned int modes = 0;
	char *colon;
	int err;

	for (colon = strrchr(item, ':'); colon && parse_modes(colon + 1);
	     colon = strrchr(item, ':')) {
		modes |= parse_modes(colon + 1);
		*colon = '\0';
	}

	/* A colon that is left belongs to a vendor's name, unless one of ours comes before it. */
	colon = strchr(item, ':');
	if (colon)
		*colon = '\0';
	if (!resolve_own(item, event) && colon)
		return bad_modifier(list, colon + 1);
	if (colon)
		*colon = ':';
	err = event->name[0] ? 0 : parse_vendor(list, item, event);
	if (err)
		return err;
	/* libpfm4 has ways of its own to name a mode. */
	if (!modes && (event->flags & EVENT_MODES) != EVENT_MODES)
		return set_modes(list, event, event->flags & EVENT_MODES, ":", false);
	return set_modes(list, event, modes, ":", true);
}

static int parse_pmu(struct pmucnt_event_list *list, const char *item, struct pmucnt_event *event)
{
	char buf[EVENT_NAME_SIZE], name[EVENT_NAME_SIZE], nearest[EVENT_NAME_SIZE], *rest = buf;
	const char *pmu, *terms;
	int err;

	pmucnt_text_copy(buf, sizeof(buf), item);
	pmu = strsep(&rest, "/");
	terms = strsep(&rest, "/");
	if (!rest || !*pmu || !*terms || !pmucnt_text_is_name(item))
		return pmucnt_event_list_fail(list, -EINVAL,
					      "'%s' is not of the form pmu/term=value,.../", item);
	pmucnt_text_copy(name, rest - buf + 1, item);
	rest += *rest == ':';
	if (*rest && !parse_modes(rest))
		return bad_modifier(list, rest);

	pmucnt_event_set_name(event, name, name);
	pmucnt_text_lower(event->name);
	err = pmucnt_terms_resolve(list, pmu, terms, event);
	if (err == -ENOENT && !strchr(terms, '=') && pmucnt_event_nearest(name, nearest) &&
	    strchr(nearest, '/'))
		return no_such_event(list, name);
	if (err)
		return err;
	return set_modes(list, event, parse_modes(rest), "", !strcmp(event->label, name));
}

static int parse_item(struct pmucnt_event_list *list, const char **text)
{
	char item[EVENT_NAME_SIZE];
	struct pmucnt_event event;
	int err;

	if (next_item(text, item))
		return too_long(list, item);
	if (!item[0])
		return pmucnt_event_list_fail(list, -EINVAL, "an event's name is missing");
	if (strpbrk(item, "{}"))
		return pmucnt_event_list_fail(list, -EINVAL,
					      "event groups are not supported; remove the braces");

	pmucnt_event_init(&event);
	err = strchr(item, '/') ? parse_pmu(list, item, &event) : parse_name(list, item, &event);
	if (err)
		return err;
	pmucnt_event_finish(&event);
	return pmucnt_event_list_add(list, &event);
}

int pmucnt_event_list_parse(struct pmucnt_event_list *list, const char *text)
{
	const size_t count = list->count;
	int err;

	if (!strncmp(text, BOM, strlen(BOM)))
		text += strlen(BOM);
	do {
		err = parse_item(list, &text);
	} while (!err && *text++);
	if (err)
		pmucnt_event_list_truncate(list, count);
	return err;
}
