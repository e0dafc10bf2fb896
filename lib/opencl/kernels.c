// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Kernels are timed by their profiling events. These are polled, since a callback may come after
 * clFinish() has returned, and so after the report.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "kernels.h"
#include "util/clock.h"
#include "util/macros.h"

#define DEVICES_MAX 32

struct kernel {
	STAILQ_ENTRY(kernel) link;
	struct gpu_call *call;
	cl_event event;
	cl_device_id device;
	uint64_t before_ns, after_ns; /* the enqueue */
	char name[];
};

STAILQ_HEAD(kernels, kernel);

/* Under the lock. */
static struct kernels pending = STAILQ_HEAD_INITIALIZER(pending);
static size_t nr_pending, nr_left; /* now, and after the last look at all of them */
static bool has_exited;
static struct device_clock {
	cl_device_id device;
	int64_t offset_ns;
} clocks[DEVICES_MAX];

/*
 * Few drivers can read their clock and the host's together. But a kernel is queued during its
 * enqueue, so each one bounds the offset, which moves only as far as it must.
 */
static int64_t clock_offset(const struct kernel *kernel, uint64_t queued)
{
	struct device_clock *clock = clocks;
	int64_t offset_ns;

	layer_host->lock();
	while (clock->device && clock->device != kernel->device && clock < &clocks[DEVICES_MAX - 1])
		clock++;
	offset_ns = MAX(clock->offset_ns, (int64_t)(kernel->before_ns - queued));
	offset_ns = MIN(offset_ns, (int64_t)(kernel->after_ns - queued));
	*clock = (struct device_clock){ kernel->device, offset_ns };
	layer_host->unlock();
	return offset_ns;
}

static bool read_times(const struct kernel *kernel, uint64_t times[KERNEL_TIMES])
{
	int64_t offset_ns;

	for (int i = 0; i < KERNEL_TIMES; i++)
		if (layer_next->clGetEventProfilingInfo(kernel->event,
							CL_PROFILING_COMMAND_QUEUED + i,
							sizeof(*times), &times[i], NULL))
			return false;
	offset_ns = clock_offset(kernel, times[KERNEL_QUEUED]);
	for (int i = 0; i < KERNEL_TIMES; i++)
		times[i] += offset_ns;
	return times[KERNEL_STARTED] <= times[KERNEL_ENDED];
}

/* Return false if the kernel is still to finish. */
static bool hand_in(const struct kernel *kernel)
{
	uint64_t times[KERNEL_TIMES];
	cl_int status = CL_INVALID_EVENT;

	layer_next->clGetEventInfo(kernel->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status),
				   &status, NULL);
	if (status > CL_COMPLETE)
		return false;
	layer_host->kernel_end(kernel->call, kernel->name,
			       status == CL_COMPLETE && read_times(kernel, times) ? times : NULL);
	layer_next->clReleaseEvent(kernel->event);
	return true;
}

void kernels_collect(bool all)
{
	struct kernels taken = STAILQ_HEAD_INITIALIZER(taken), left = STAILQ_HEAD_INITIALIZER(left);
	struct kernel *kernel;
	size_t finished = 0;

	layer_host->lock();
	if (!has_exited)
		STAILQ_CONCAT(&taken, &pending);
	/* One that waits for ever must not keep all later ones in memory. */
	all |= nr_pending > 2 * nr_left;
	layer_host->unlock();
	if (STAILQ_EMPTY(&taken))
		return;

	while ((all || STAILQ_EMPTY(&left)) && (kernel = STAILQ_FIRST(&taken))) {
		STAILQ_REMOVE_HEAD(&taken, link);
		if (hand_in(kernel)) {
			free(kernel);
			finished++;
		} else {
			STAILQ_INSERT_TAIL(&left, kernel, link);
		}
	}
	STAILQ_CONCAT(&left, &taken);

	layer_host->lock();
	STAILQ_CONCAT(&left, &pending);
	STAILQ_CONCAT(&pending, &left);
	nr_pending -= finished;
	nr_left = all ? nr_pending : MIN(nr_left, nr_pending);
	layer_host->unlock();
}

void kernels_forget(void)
{
	struct kernel *kernel;

	while ((kernel = STAILQ_FIRST(&pending))) {
		STAILQ_REMOVE_HEAD(&pending, link);
		free(kernel);
	}
	nr_pending = 0;
}

static void collect_at_exit(void)
{
	kernels_collect(true);
	layer_host->lock();
	has_exited = true;
	layer_host->unlock();
}

/* After the driver's own handlers, so that it runs before them. The report at exit may not. */
static void watch_exit(void)
{
	atexit(collect_at_exit);
}

/* Return NULL if the kernel is not to be timed. */
static struct kernel *kernel_new(cl_command_queue queue, cl_kernel code)
{
	struct gpu_call *const call = layer_host->kernel_begin();
	struct kernel *kernel;
	size_t size = 0;

	if (!call)
		return NULL;
	layer_next->clGetKernelInfo(code, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
	kernel = calloc(1, sizeof(*kernel) + size + 1);
	if (!kernel) {
		layer_host->kernel_end(call, "", NULL);
		return NULL;
	}
	layer_next->clGetKernelInfo(code, CL_KERNEL_FUNCTION_NAME, size, kernel->name, NULL);
	layer_next->clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
					  &kernel->device, NULL);
	kernel->call = call;
	kernel->before_ns = clock_ns(CLOCK_MONOTONIC);
	return kernel;
}

/* @event is where the program wants the kernel's, if it does. Returns @result. */
static cl_int kernel_enqueued(struct kernel *kernel, cl_event *event, cl_int result)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (!kernel)
		return result;
	kernel->after_ns = clock_ns(CLOCK_MONOTONIC);
	if (result != CL_SUCCESS) {
		layer_host->kernel_end(kernel->call, NULL, NULL);
		free(kernel);
		return result;
	}
	if (event) {
		*event = kernel->event;
		layer_next->clRetainEvent(kernel->event);
	}
	pthread_once(&once, watch_exit);
	layer_host->lock();
	STAILQ_INSERT_TAIL(&pending, kernel, link);
	nr_pending++;
	layer_host->unlock();
	kernels_collect(false);
	return result;
}

static cl_int enqueue_range(cl_command_queue queue, cl_kernel code, cl_uint dimensions,
			    const size_t *offset, const size_t *global, const size_t *local,
			    cl_uint nr_awaited, const cl_event *awaited, cl_event *event)
{
	struct kernel *const kernel = kernel_new(queue, code);

	return kernel_enqueued(kernel, event,
			       layer_next->clEnqueueNDRangeKernel(queue, code, dimensions, offset,
								  global, local, nr_awaited,
								  awaited,
								  kernel ? &kernel->event : event));
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel code, cl_uint nr_awaited,
			   const cl_event *awaited, cl_event *event)
{
	struct kernel *const kernel = kernel_new(queue, code);

	return kernel_enqueued(kernel, event,
			       layer_next->clEnqueueTask(queue, code, nr_awaited, awaited,
							 kernel ? &kernel->event : event));
}

/* Every device must be able to profile, so this refuses no queue that would have been made. */
static cl_command_queue create_queue(cl_context context, cl_device_id device,
				     cl_command_queue_properties flags, cl_int *error)
{
	return layer_next->clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE,
						error);
}

/* The list is of keys and values, and ends with a key of 0. */
static cl_command_queue create_queue_from_list(cl_context context, cl_device_id device,
					       const cl_queue_properties *given, cl_int *error)
{
	cl_queue_properties list[64] = { CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE };
	size_t length = 2;

	for (const cl_queue_properties *at = given; at && *at; at += 2) {
		if (length + 2 >= ARRAY_SIZE(list))
			return layer_next->clCreateCommandQueueWithProperties(context, device,
									      given, error);
		if (*at == CL_QUEUE_PROPERTIES) {
			list[1] |= at[1];
		} else {
			list[length++] = at[0];
			list[length++] = at[1];
		}
	}
	return layer_next->clCreateCommandQueueWithProperties(context, device, list, error);
}

void kernels_hook(cl_icd_dispatch *dispatch)
{
	dispatch->clCreateCommandQueue = create_queue;
	dispatch->clCreateCommandQueueWithProperties = create_queue_from_list;
	dispatch->clEnqueueNDRangeKernel = enqueue_range;
	dispatch->clEnqueueTask = enqueue_task;
}
