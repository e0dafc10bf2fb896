/* SPDX-License-Identifier: GPL-2.0-only */
/* The confined child that reads unwind tables while sampling goes on. */
#ifndef PROFILE_READER_H
#define PROFILE_READER_H

#include "objects.h"
#include "profile/unwind/rules.h"

/* All zero is one that has not been started. */
struct reader {
	pid_t pid;
	int socket;
};

struct reader_answer {
	/* Of the code that the rules hold for, from the offset; 0 if there are none. */
	uint64_t size;
	struct rules rules;
};

/* Look up @offset in @object's file. Return false if that crashed the child or took it too long. */
bool reader_ask(struct reader *reader, const struct object *object, uint64_t offset,
		struct reader_answer *answer);
void reader_stop(struct reader *reader);

#endif /* PROFILE_READER_H */
