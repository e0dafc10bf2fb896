// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A thread that exits leaves its counts in its block, and the next thread adds to them. Since no
 * count ever moves, a reader can never miss one or see it twice.
 */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "lock.h"
#include "map.h"
#include "thread.h"

__thread char *pmucnt_thread_slots __attribute__((tls_model("initial-exec")));
__thread struct app_thread *pmucnt__thread __attribute__((tls_model("initial-exec")));

static pthread_key_t exit_key;
/* The thread that owns each block, under the registry's lock. */
static struct app_thread **owners;
/* No block is free, or none exists yet. It spares a thread without one the lock on each add. */
static bool exhausted = true;

void pmucnt__thread_close_meters(struct app_thread *thread)
{
	while (thread->meters_end > thread->meters)
		pmucnt__meter_close(--thread->meters_end);
}

static void thread_free(struct app_thread *thread)
{
	pmucnt__thread_close_meters(thread);
	owners[thread->block] = NULL;
	store_relaxed(&exhausted, false);
	free(thread->frames);
	free(thread);
}

/* If a later destructor counts, the thread attaches again and this runs again. */
static void thread_exit(void *data)
{
	struct app_thread *const thread = data;

	while (thread->depth)
		frame_abandon(thread, &thread->frames[--thread->depth]);
	pmucnt_thread_slots = NULL;
	pmucnt__thread = NULL;
	pmucnt__app_lock();
	thread_free(thread);
	pmucnt__app_unlock();
}

int pmucnt__threads_create(void)
{
	owners = calloc(APP_BLOCKS_MAX, sizeof(struct app_thread *));
	if (!owners || pthread_key_create(&exit_key, thread_exit))
		return -ENOMEM;
	store_relaxed(&exhausted, false);
	return 0;
}

static int find_block(void)
{
	for (unsigned int block = BLOCK_SHARED + 1; block < pmucnt__map.nr_blocks; block++)
		if (!owners[block])
			return (int)block;
	return pmucnt__map_add_block();
}

static struct app_thread *thread_new(void)
{
	const int block = find_block();
	struct app_thread *thread;

	if (block < 0) {
		store_relaxed(&exhausted, true);
		return NULL;
	}
	thread = calloc(1, sizeof(*thread));
	if (!thread || pthread_setspecific(exit_key, thread)) {
		free(thread);
		return NULL;
	}
	thread->block = block;
	thread->meters_end = thread->meters;
	thread->slots = (char *)app_block(block);
	thread->tid = gettid();
	owners[block] = thread;
	return thread;
}

struct app_thread *pmucnt__thread_attach(void)
{
	const int saved_errno = errno;

	if (load_relaxed(&exhausted))
		return NULL;
	pmucnt__app_lock();
	pmucnt__thread = thread_new();
	pmucnt__app_unlock();
	if (pmucnt__thread)
		pmucnt_thread_slots = pmucnt__thread->slots;
	errno = saved_errno;
	return pmucnt__thread;
}

/* Its events still count the parent's thread, and its open calls are the parent's to count. */
static void restart_in_child(struct app_thread *thread)
{
	pmucnt__thread_close_meters(thread);
	thread->tid = gettid();
	thread->generation = 0;
	thread->metered = 0;
	for (unsigned int i = 0; i < thread->depth; i++) {
		thread->frames[i].offset = 0;
		thread->frames[i].hooked = 0;
	}
}

/* In a child, where only the calling thread lives on. */
void pmucnt__threads_reset(void)
{
	for (unsigned int block = 0; block < pmucnt__map.nr_blocks; block++) {
		struct app_thread *thread = owners[block];

		if (!thread)
			continue;
		/* The kernel did not copy these mappings, and their addresses may be reused. */
		for (struct app_meter *meter = thread->meters; meter < thread->meters_end; meter++)
			meter->page = NULL;
		if (thread == pmucnt__thread)
			restart_in_child(thread);
		else
			thread_free(thread);
	}
}
