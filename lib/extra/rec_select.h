/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Choosing CPUs and events among those that were recorded.
 */
#ifndef REC_SELECT_H
#define REC_SELECT_H

#include "rec_file.h"

/* As for pmucnt_recording_source(). Free @selection even after a failure. */
int pmucnt_rec_select(struct rec_selection *selection, const struct pmucnt_recording *recording,
		      const struct pmucnt_cpuset *cpus, const char *events);
void pmucnt_rec_selection_free(struct rec_selection *selection);

const char *pmucnt_rec_name(const struct rec_names *names, unsigned int index);

#endif /* REC_SELECT_H */
