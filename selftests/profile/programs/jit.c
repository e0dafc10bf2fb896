// SPDX-License-Identifier: GPL-2.0-only
/*
 * jit early|late|stale: run a loop in anonymous memory, in a thread, and name it in a perf map that
 * is written beforehand, at exit, or as if by an earlier process. Print the map's path.
 */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

#define RUN_CLOCKS (CLOCKS_PER_SEC / 3)

/* More than the loop takes; whatever follows it is copied too, and never run. */
#define CODE_SIZE 128

static char path[64];

static __attribute__((noinline, aligned(CODE_SIZE))) void loop(unsigned long steps)
{
	for (; steps; steps--)
		__asm__ __volatile__("nop" : "+r"(steps));
}

static void write_map(const void *code, size_t size)
{
	FILE *map = fopen(path, "wx");

	if (!map)
		_exit(1);
	fprintf(map, "%lx %zx generated <loop>\n", (unsigned long)code, size);
	fclose(map);
}

static void *run(void *code)
{
	const clock_t start = clock();

	while (clock() - start < RUN_CLOCKS)
		((void (*)(unsigned long))code)(1000000);
	return NULL;
}

int main(int argc, char **argv)
{
	const size_t size = CODE_SIZE;
	char *code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pthread_t thread;

	if (argc != 2 || code == MAP_FAILED)
		return 2;
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	unlink(path);
	puts(path);
	memcpy(code, (const void *)loop, size);
	__builtin___clear_cache(code, code + size);
	mprotect(code, size, PROT_READ | PROT_EXEC);

	if (strcmp(argv[1], "late") != 0)
		write_map(code, size);
	if (!strcmp(argv[1], "stale"))
		utime(path, &(struct utimbuf){ 1000, 1000 });
	pthread_create(&thread, NULL, run, code);
	pthread_join(thread, NULL);
	if (!strcmp(argv[1], "late"))
		write_map(code, size);
	return 0;
}
