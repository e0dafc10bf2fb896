// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdio.h>
#include <string.h>

#include "claim.h"
#include "util/cgroup.h"
#include "util/fail.h"
#include "util/workload.h"

static enum workload_kind wanted_kind(const struct pmucnt_rows *rows)
{
	switch (rows->kind) {
	case PMUCNT_LEVEL_SERVICE:
		return WORKLOAD_SERVICE;
	case PMUCNT_LEVEL_CONTAINER:
		return WORKLOAD_CONTAINER;
	case PMUCNT_LEVEL_POD:
		return WORKLOAD_POD;
	default:
		return WORKLOAD_NONE;
	}
}

/* The outermost of the chosen subtrees that has @path, or NULL. */
static const char *root_of(const struct pmucnt_rows *rows, const char *path)
{
	if (!rows->tallies->roots)
		return "/";
	return path ? pmucnt_cgroups_outermost((const char *const *)rows->tallies->roots, path) :
		      NULL;
}

/* Whether a workload of this kind, at or below @root, has the counts of @path already. */
static bool is_nested(const char *root, const char *path, enum workload_kind kind)
{
	struct workload outer;

	for (const char *end = strchr(path + strlen(root), '/'); end; end = strchr(end + 1, '/')) {
		if (pmucnt_workload_at(path, end - path, &outer) == kind)
			return true;
	}
	return false;
}

/* As much as is known of NAMESPACE/POD/CONTAINER. */
static void join_names(char *name, size_t size, const struct pmucnt_owner *owner, const char *last,
		       bool in_pod)
{
	const char *const space = owner->pod_namespace, *const pod = in_pod ? owner->pod : NULL;

	snprintf(name, size, "%s%s%s%s%s", space ?: "", space ? "/" : "", pod ?: "", pod ? "/" : "",
		 last);
}

static int name_cgroup(struct tally *tally, const struct pmucnt_owner *owner,
		       enum workload_kind kind, const struct workload *workload)
{
	const char *texts[TALLY_NR_TEXTS] = {
		[TALLY_CONTAINER] = owner->container,
		[TALLY_POD] = owner->pod,
		[TALLY_POD_NAMESPACE] = owner->pod_namespace,
	};
	char name[3 * (NAME_MAX + 1)];
	struct workload pod;

	/* A name that was found is never given up for an id. */
	if (tally->row.name && !owner->container && !owner->pod)
		return 0;
	if (kind == WORKLOAD_CONTAINER) {
		texts[TALLY_CONTAINER] = owner->container ?: workload->name;
		if (!owner->pod && pmucnt_workload_pod(owner->name, &pod))
			texts[TALLY_POD] = pod.name;
		join_names(name, sizeof(name), owner, texts[TALLY_CONTAINER], true);
	} else if (kind == WORKLOAD_POD) {
		texts[TALLY_POD] = owner->pod ?: workload->name;
		join_names(name, sizeof(name), owner, texts[TALLY_POD], false);
	}
	if (wanted_kind(tally->row.rows) == WORKLOAD_NONE)
		texts[TALLY_NAME] = owner->name;
	else
		texts[TALLY_NAME] = kind == WORKLOAD_SERVICE ? workload->name : name;
	return pmucnt_tally_describe(tally, texts);
}

static bool has_text(const struct tally *tally, unsigned int which, const char *text)
{
	return !text || (tally->texts[which] && !strcmp(tally->texts[which], text));
}

/* Names may be found after a workload has started. */
static bool has_names_of(const struct tally *tally, const struct pmucnt_owner *owner)
{
	return has_text(tally, TALLY_CONTAINER, owner->container) &&
	       has_text(tally, TALLY_POD, owner->pod) &&
	       has_text(tally, TALLY_POD_NAMESPACE, owner->pod_namespace);
}

static int claim_cgroup(struct pmucnt_rows *rows, const struct pmucnt_owner *owner,
			struct tally **tally)
{
	const enum workload_kind wanted = wanted_kind(rows);
	const char *const path = owner->name, *root;
	struct workload workload;
	enum workload_kind kind;

	*tally = pmucnt_tally_recall(rows->tallies, path);
	if (*tally && has_names_of(*tally, owner))
		return 0;
	*tally = NULL;
	root = root_of(rows, path);
	if (!root || *path != '/')
		return 0;
	kind = pmucnt_workload_at(path, strlen(path), &workload);
	if (wanted != WORKLOAD_NONE && (kind != wanted || is_nested(root, path, kind)))
		return 0;
	*tally = pmucnt_tally_of_path(rows, path);
	return *tally ? name_cgroup(*tally, owner, kind, &workload) : pmucnt_no_memory();
}

/* A process that has moved, and perhaps changed its name, is described as it last ran. */
static int claim_process(struct pmucnt_rows *rows, const struct pmucnt_owner *owner,
			 const char *path, struct tally **tally)
{
	const char *const
		texts[TALLY_NR_TEXTS] = { [TALLY_NAME] = owner->name, [TALLY_CGROUP] = path };

	if (!root_of(rows, path) || owner->process >= PMUCNT_SUBJECT_OTHER)
		return 0;
	*tally = pmucnt_tally_get(rows, owner->process);
	if (!*tally)
		return pmucnt_no_memory();
	if (owner->generation < (*tally)->generation && (*tally)->row.name)
		return 0;
	(*tally)->generation = owner->generation;
	(*tally)->pid = owner->pid;
	return pmucnt_tally_describe(*tally, texts);
}

int pmucnt_claim_fixed(struct pmucnt_rows *rows, uint64_t subject, struct tally **tally)
{
	const char *const texts[TALLY_NR_TEXTS] = {
		[TALLY_NAME] = subject == PMUCNT_SUBJECT_IDLE ? "[idle]" : "[other]",
	};

	*tally = pmucnt_tally_get(rows, subject);
	return *tally ? pmucnt_tally_describe(*tally, texts) : pmucnt_no_memory();
}

int pmucnt_claim(struct pmucnt_rows *rows, const struct pmucnt_owner *owner, const char *path,
		 struct tally **tally)
{
	const bool by_process = rows->kind == (unsigned int)PMUCNT_LEVEL_PROCESS;

	*tally = NULL;
	if (owner->kind == PMUCNT_OWNER_IDLE)
		return pmucnt_claim_fixed(rows, PMUCNT_SUBJECT_IDLE, tally);
	if (owner->kind == PMUCNT_OWNER_PROCESS)
		return by_process ? claim_process(rows, owner, path, tally) : 0;
	return by_process ? 0 : claim_cgroup(rows, owner, tally);
}
