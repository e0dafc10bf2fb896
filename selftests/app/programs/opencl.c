// SPDX-License-Identifier: GPL-2.0-only
/*
 * opencl SCENARIO: run a light kernel and one of four times its work, in regions. It prints the
 * nanoseconds that its own profiling events give for each.
 */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <pmucnt.h>

#define MIB ((size_t)1 << 20)
#define ITEMS 4096

static const char *source =
	"#define BURN(n) uint x = get_global_id(0);"
	"  for (int i = 0; i < n; i++) x = x * x + i; out[get_global_id(0)] = x;\n"
	"kernel void light(global uint *out) { BURN(2000) }\n"
	"kernel void heavy(global uint *out) { BURN(8000) }\n";

static cl_context context;
static cl_command_queue queue;
static cl_kernel light, heavy;
static cl_mem out;

static cl_mem new_buffer(size_t size)
{
	return clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, NULL);
}

static void set_up(bool profiling)
{
	cl_platform_id platform;
	cl_device_id device;
	cl_program program;

	if (clGetPlatformIDs(1, &platform, NULL) ||
	    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
		abort();
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	queue = profiling ? clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL) :
			    clCreateCommandQueueWithProperties(context, device, NULL, NULL);
	program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL))
		abort();
	light = clCreateKernel(program, "light", NULL);
	heavy = clCreateKernel(program, "heavy", NULL);
	out = new_buffer(MIB);
	clSetKernelArg(light, 0, sizeof(cl_mem), &out);
	clSetKernelArg(heavy, 0, sizeof(cl_mem), &out);
}

static void enqueue(cl_kernel kernel, cl_event awaited, cl_event *event)
{
	if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ ITEMS }, NULL, !!awaited,
				   awaited ? &awaited : NULL, event))
		abort();
}

static cl_ulong time_of(cl_event event)
{
	cl_ulong start, end;

	if (clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof(start), &start,
				    NULL) ||
	    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(end), &end, NULL) ||
	    clReleaseEvent(event))
		abort();
	return end - start;
}

/* The regions end before their kernels do. */
static void run_kernels(void)
{
	cl_ulong light_ns = 0, heavy_ns = 0;
	cl_event events[2];

	for (int i = 0; i < 3; i++) {
		PMUCNT_REGION("gpu", "frame");

		PMUCNT_BEGIN("gpu", "first");
		enqueue(light, NULL, &events[0]);
		PMUCNT_END("gpu", "first");
		PMUCNT_BEGIN("gpu", "second");
		enqueue(heavy, NULL, &events[1]);
		PMUCNT_END("gpu", "second");
		clFinish(queue);
		light_ns += time_of(events[0]);
		heavy_ns += time_of(events[1]);
	}
	enqueue(heavy, NULL, NULL);
	clFinish(queue);
	printf("%llu %llu\n", (unsigned long long)light_ns, (unsigned long long)heavy_ns);
}

/* With the 1 MiB that is there already, 15 at the peak and 3 at the end. */
static void use_memory(void)
{
	PMUCNT_REGION("gpu", "memory");
	const cl_buffer_region start = { 0, MIB };
	cl_mem whole = new_buffer(8 * MIB), part;

	part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &start, NULL);
	clReleaseMemObject(whole);
	clRetainMemObject(part);
	clReleaseMemObject(part);
	new_buffer(0);
	new_buffer(2 * MIB);

	PMUCNT_BEGIN("gpu", "scratch");
	clReleaseMemObject(new_buffer(4 * MIB));
	clSVMFree(context, clSVMAlloc(context, CL_MEM_READ_WRITE, 3 * MIB, 0));
	PMUCNT_END("gpu", "scratch");
	clReleaseMemObject(part);
}

static void *exit_in_region(void *unused)
{
	PMUCNT_BEGIN("gpu", "exited");
	return NULL;
}

static void count_in_child(void)
{
	PMUCNT_REGION("gpu", "child");
}

static void *enqueue_many(void *unused)
{
	for (int i = 0; i < 200; i++) {
		PMUCNT_REGION("gpu", "many");

		if (clEnqueueTask(queue, light, 0, NULL, NULL))
			abort();
	}
	return NULL;
}

/* It asks for no profiling and no events, and nothing follows its last wait but the exit. */
static void run_unprepared(void)
{
	pthread_t thread;

	PMUCNT_BEGIN("gpu", "refused");
	if (!clEnqueueNDRangeKernel(queue, light, 0, NULL, NULL, NULL, 0, NULL, NULL))
		abort();
	PMUCNT_END("gpu", "refused");
	pthread_create(&thread, NULL, enqueue_many, NULL);
	enqueue_many(NULL);
	pthread_join(thread, NULL);
	if (!fork())
		_exit(pmucnt_app_publish());
	wait(NULL);
	clFinish(queue);

	PMUCNT_BEGIN("gpu", "stuck");
	enqueue(light, NULL, NULL);
	clFinish(queue);
	enqueue(light, clCreateUserEvent(context, NULL), NULL);
	PMUCNT_END("gpu", "stuck");
}

int main(int argc, char **argv)
{
	const char *const scenario = argc > 1 ? argv[1] : "";
	struct pmucnt_region *unused;
	pthread_t thread;

	pthread_atfork(NULL, NULL, count_in_child);
	if (!strcmp(scenario, "unprepared"))
		pmucnt_instruments_select("opencl_timer");
	if (!strcmp(scenario, "early")) {
		pmucnt_instruments_select("opencl_timer");
		PMUCNT_BEGIN("gpu", "before");
		PMUCNT_END("gpu", "before");
	}
	set_up(strcmp(scenario, "unprepared") != 0);
	if (!strcmp(scenario, "late"))
		pmucnt_instruments_select("opencl_timer");
	if (!strcmp(scenario, "unprepared"))
		run_unprepared();
	else
		run_kernels();
	pmucnt_region_register("gpu", "unused", &unused);
	pthread_create(&thread, NULL, exit_in_region, NULL);
	pthread_join(thread, NULL);
	use_memory();
	return 0;
}
