// SPDX-License-Identifier: GPL-2.0-only
/*
 * A name can refer to its own parts, so that 400 bytes stand for terabytes. The demangler cannot be
 * told to stop, so it runs in a child that gets a limited time for each name.
 */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "demangle.h"

#define NAME_SIZE_MAX 65536
#define CPU_TIME_MAX_US 200000
#define CHILDREN_MAX 16

typedef char *(*cxa_demangle_fn)(const char *name, char *buffer, size_t *size, int *status);

static char text[NAME_SIZE_MAX];
static unsigned int nr_children;
static int channel = -1;
static pid_t child;

/* Each message is one string with its NUL. An empty one says that there is no other form. */
static _Noreturn void serve(int fd)
{
	/* Wherever there is C++ to profile there is its runtime, so it is no dependency of ours. */
	void *const runtime = dlopen("libstdc++.so.6", RTLD_LAZY);
	const cxa_demangle_fn cxa_demangle = runtime ? dlsym(runtime, "__cxa_demangle") : NULL;
	const struct itimerval limit = { .it_value.tv_usec = CPU_TIME_MAX_US };
	sigset_t none;
	int status;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPROF, SIG_DFL);
	while (cxa_demangle && recv(fd, text, sizeof(text), 0) > 0) {
		const char *answer;
		char *plain;

		setitimer(ITIMER_PROF, &limit, NULL);
		plain = cxa_demangle(text, NULL, NULL, &status);
		answer = plain && strlen(plain) < sizeof(text) ? plain : "";
		send(fd, answer, strlen(answer) + 1, MSG_NOSIGNAL);
		free(plain);
	}
	_exit(EXIT_SUCCESS);
}

static void start_child(void)
{
	int ends[2];

	nr_children++;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return;
	child = fork();
	if (!child) {
		close(ends[0]);
		serve(ends[1]);
	}
	close(ends[1]);
	if (child > 0)
		channel = ends[0];
	else
		close(ends[0]);
}

void demangle_finish(void)
{
	if (channel < 0)
		return;
	close(channel);
	channel = -1;
	waitpid(child, NULL, 0);
}

const char *demangle(const char *name)
{
	const size_t size = strlen(name) + 1;

	if (strncmp(name, "_Z", 2) != 0 || size > sizeof(text))
		return NULL;
	if (channel < 0 && nr_children < CHILDREN_MAX)
		start_child();
	if (channel < 0)
		return NULL;
	if (send(channel, name, size, MSG_NOSIGNAL) < 0 ||
	    recv(channel, text, sizeof(text), 0) <= 0) {
		demangle_finish();
		return NULL;
	}
	return *text ? text : NULL;
}
