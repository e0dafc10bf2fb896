// SPDX-License-Identifier: GPL-2.0-only
/* Event lists: a failure explains itself and adds nothing, and canonical names parse to themselves. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <pmucnt/event.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
	if (!condition)
		abort();
}

static void check_event(const struct pmucnt_event *event)
{
	const char *name = pmucnt_event_name(event);
	struct pmucnt_event_list *again;

	require(!pmucnt_event_list_new(&again));
	require(!pmucnt_event_list_parse(again, name));
	require(pmucnt_event_list_count(again) == 1);
	require(pmucnt_event_list_find(again, name) == 0);
	require(pmucnt_event_equal(event, pmucnt_event_list_get(again, 0)));
	require(!pmucnt_event_list_add_name(again, pmucnt_event_label(event)));
	pmucnt_event_list_free(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct pmucnt_event_list *list;

	require(text);
	require(!pmucnt_event_list_new(&list));
	if (pmucnt_event_list_parse(list, text)) {
		const char *error = pmucnt_event_list_error(list);

		require(*error && !pmucnt_event_list_count(list));
		for (; *error; error++)
			require(*error >= ' ' && *error <= '~');
	}
	for (size_t i = 0; i < pmucnt_event_list_count(list); i++)
		check_event(pmucnt_event_list_get(list, i));
	pmucnt_event_list_free(list);
	free(text);
	return 0;
}
