// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A buffer is in use until the program drops its last reference. A driver frees it at some time
 * after that, so its destructor callback would give another peak in each run.
 */
#include <search.h>
#include <stdlib.h>

#include "buffers.h"
#include "util/macros.h"

/* Its handle may also be the address of shared virtual memory. */
struct buffer {
	size_t size;
	const void *handle;
	/* Of a sub-buffer, which has a reference to it and no size of its own. */
	const void *parent;
	uint64_t references;
};

/* Under the lock. */
static void *buffers;

static int compare(const void *left, const void *right)
{
	const struct buffer *a = left, *b = right;

	return COMPARE((uintptr_t)a->handle, (uintptr_t)b->handle);
}

static struct buffer *find(const void *handle)
{
	struct buffer *const *node = tfind(&(struct buffer){ .handle = handle }, &buffers, compare);

	return node ? *node : NULL;
}

static void retain(const void *handle)
{
	struct buffer *buffer;

	layer_host->lock();
	buffer = find(handle);
	if (buffer)
		buffer->references++;
	layer_host->unlock();
}

/* Returns @handle, which may be NULL. */
static void *created(void *handle, const void *parent, size_t size)
{
	struct buffer *const buffer = handle ? malloc(sizeof(*buffer)) : NULL;
	struct buffer *const *node;
	bool added;

	if (!buffer)
		return handle;
	*buffer = (struct buffer){ size, handle, parent, 1 };
	layer_host->lock();
	node = tsearch(buffer, &buffers, compare);
	added = node && *node == buffer;
	layer_host->unlock();
	if (!added)
		free(buffer);
	else if (parent)
		retain(parent);
	else
		layer_host->memory_changed((int64_t)size);
	return handle;
}

/* Before the driver hears of it, since that may give the handle to another thread at once. */
static void release(const void *handle)
{
	struct buffer *buffer;
	size_t freed = 0;

	layer_host->lock();
	while ((buffer = find(handle)) && !--buffer->references) {
		tdelete(buffer, &buffers, compare);
		handle = buffer->parent;
		freed += buffer->size;
		free(buffer);
	}
	layer_host->unlock();
	if (freed)
		layer_host->memory_changed(-(int64_t)freed);
}

static cl_mem create(cl_context context, cl_mem_flags flags, size_t size, void *memory,
		     cl_int *error)
{
	return created(layer_next->clCreateBuffer(context, flags, size, memory, error), NULL, size);
}

static cl_mem create_from_list(cl_context context, const cl_mem_properties *list,
			       cl_mem_flags flags, size_t size, void *memory, cl_int *error)
{
	return created(layer_next->clCreateBufferWithProperties(context, list, flags, size, memory,
								error),
		       NULL, size);
}

static cl_mem create_part(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
			  const void *part, cl_int *error)
{
	return created(layer_next->clCreateSubBuffer(parent, flags, type, part, error), parent, 0);
}

static cl_int retain_object(cl_mem object)
{
	retain(object);
	return layer_next->clRetainMemObject(object);
}

static cl_int release_object(cl_mem object)
{
	release(object);
	return layer_next->clReleaseMemObject(object);
}

static void *allocate_shared(cl_context context, cl_svm_mem_flags flags, size_t size,
			     unsigned int alignment)
{
	return created(layer_next->clSVMAlloc(context, flags, size, alignment), NULL, size);
}

static void free_shared(cl_context context, void *memory)
{
	release(memory);
	layer_next->clSVMFree(context, memory);
}

/* With a function of its own, the program frees the memory itself. */
static cl_int enqueue_free(cl_command_queue queue, cl_uint count, void *memory[],
			   void (*own)(cl_command_queue, cl_uint, void *[], void *), void *data,
			   cl_uint nr_awaited, const cl_event *awaited, cl_event *event)
{
	for (cl_uint i = 0; memory && !own && i < count; i++)
		release(memory[i]);
	return layer_next->clEnqueueSVMFree(queue, count, memory, own, data, nr_awaited, awaited,
					    event);
}

void buffers_hook(cl_icd_dispatch *dispatch)
{
	dispatch->clCreateBuffer = create;
	dispatch->clCreateBufferWithProperties = create_from_list;
	dispatch->clCreateSubBuffer = create_part;
	dispatch->clRetainMemObject = retain_object;
	dispatch->clReleaseMemObject = release_object;
	dispatch->clSVMAlloc = allocate_shared;
	dispatch->clSVMFree = free_shared;
	dispatch->clEnqueueSVMFree = enqueue_free;
}
