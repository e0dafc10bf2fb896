/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each thread that counts has of its own. */
#ifndef PMUCNT_LIB_APP_WRITE_THREAD_H
#define PMUCNT_LIB_APP_WRITE_THREAD_H

#include "app/layout.h"
#include "meter.h"
#include "registry.h"

/* One open call of a region. */
struct app_frame {
	const struct app_item *region;
	uint32_t offset; /* of its slots, or 0 if the call is not counted */
	uint16_t lost; /* meters that did not count all of it */
	uint16_t hooked; /* the application's instruments that await its end */
	uint64_t start_ns; /* 0 if it is not traced */
	struct app_mark {
		uint64_t total; /* the region's total, less the reading */
		uint64_t self; /* the reading, less what was attributed */
	} marks[APP_METRICS_MAX];
	uint64_t cookies[APP_METRICS_MAX];
};

/* Private to its thread. Its resources change under the lock, so a forked child can free them. */
struct app_thread {
	char *slots;
	struct app_frame *frames;
	unsigned int depth;
	unsigned int nr_frames;
	unsigned int excess; /* begins that found no frame and have not ended */
	unsigned int block;
	pid_t tid;
	/* This thread's copy of pmucnt__selection, renewed when the generation differs. */
	uint32_t generation;
	uint32_t metered;
	uint32_t custom;
	bool traced;
	struct app_meter *meters_end; /* after the last that is open */
	struct app_meter meters[APP_METRICS_MAX];
};

extern __thread struct app_thread *pmucnt__thread
	__attribute__((visibility("hidden"), tls_model("initial-exec")));

int pmucnt__threads_create(void);
void pmucnt__threads_reset(void);
struct app_thread *pmucnt__thread_attach(void);
void pmucnt__thread_close_meters(struct app_thread *thread);

/* A call that will have no end of its own is still a call, but one that nothing has measured. */
static inline void frame_abandon(const struct app_thread *thread, const struct app_frame *frame)
{
	if (frame->offset)
		slot_add((uint64_t *)(thread->slots + frame->offset) + REGION_SEQUENCE, 2);
}

/* The calling thread, or NULL if it can get no block. */
static inline struct app_thread *app_thread(void)
{
	return pmucnt__thread ? pmucnt__thread : pmucnt__thread_attach();
}

#endif /* PMUCNT_LIB_APP_WRITE_THREAD_H */
