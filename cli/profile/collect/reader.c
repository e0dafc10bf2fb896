// SPDX-License-Identifier: GPL-2.0-only
/* Each question brings its file along, so the child can close any, or be replaced, at any time. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli.h"
#include "confine.h"
#include "reader.h"

#define SECONDS_MAX 10
#define OPEN_FILES 128
/* The dynamic loader starts with about this much code that has no table. */
#define ENTRY_SIZE 128

struct question {
	uint64_t offset;
	uint64_t object; /* its id */
	struct profile_identity identity;
};

struct envelope {
	struct msghdr header;
	struct iovec body;
	char control[CMSG_SPACE(sizeof(int))] __attribute__((aligned(sizeof(size_t))));
};

static void address_envelope(struct envelope *envelope, struct question *question)
{
	*envelope = (struct envelope){
		.header = { .msg_iov = &envelope->body,
			    .msg_iovlen = 1,
			    .msg_control = envelope->control,
			    .msg_controllen = sizeof(envelope->control) },
		.body = { question, sizeof(*question) },
	};
}

static size_t answer_size(const struct reader_answer *answer)
{
	return offsetof(struct reader_answer, rules) + rules_size(&answer->rules);
}

/* Takes over @fd. */
static struct binary *binary_for(const struct question *question, int fd)
{
	static struct open_file {
		uint64_t object;
		struct binary *binary;
	} files[OPEN_FILES];
	struct open_file *const file = &files[question->object % OPEN_FILES];

	if (file->binary && file->object == question->object) {
		close(fd);
		return file->binary;
	}
	binary_close(file->binary);
	*file = (struct open_file){ question->object, confined_open(fd, "/", &question->identity) };
	return file->binary;
}

static void look_up(const struct binary *binary, uint64_t offset, struct reader_answer *answer)
{
	Dwarf_Frame *frame;
	uint64_t address;

	memset(answer, 0, sizeof(*answer));
	if (!binary || !binary_address(binary, offset, &address))
		return;
	frame = binary_frame(binary, address, &answer->size);
	if (frame && !rules_compile(frame, &answer->rules)) {
		memset(answer, 0, sizeof(*answer));
	} else if (!frame && address - binary_info(binary)->entry < ENTRY_SIZE) {
		answer->size = 1;
		answer->rules.flags = RULES_OUTERMOST;
	}
	free(frame);
}

static CLI_NORETURN void serve(int socket)
{
	/* It must not hold the profile, the events, or the pipe that the command's output goes to. */
	dup2(socket, STDIN_FILENO);
	dup2(socket, STDOUT_FILENO);
	syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
	confine(SIG_IGN);
	prctl(PR_SET_PDEATHSIG, SIGKILL);

	for (;;) {
		struct reader_answer answer;
		struct question question;
		struct envelope envelope;
		int fd;

		address_envelope(&envelope, &question);
		if (TEMP_FAILURE_RETRY(recvmsg(STDIN_FILENO, &envelope.header, 0)) <= 0 ||
		    !CMSG_FIRSTHDR(&envelope.header))
			_exit(EXIT_SUCCESS);
		memcpy(&fd, CMSG_DATA(CMSG_FIRSTHDR(&envelope.header)), sizeof(fd));
		look_up(binary_for(&question, fd), question.offset, &answer);
		send(STDIN_FILENO, &answer, answer_size(&answer), 0);
	}
}

static bool start(struct reader *reader)
{
	const struct timeval deadline = { .tv_sec = SECONDS_MAX };
	int ends[2];
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return false;
	setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &deadline, sizeof(deadline));
	child = fork();
	if (!child)
		serve(ends[1]);
	close(ends[1]);
	if (child < 0)
		close(ends[0]);
	else
		*reader = (struct reader){ child, ends[0] };
	return child > 0;
}

bool reader_ask(struct reader *reader, const struct object *object, uint64_t offset,
		struct reader_answer *answer)
{
	struct question question = { offset, object->id, object->stored.identity };
	struct envelope envelope;
	struct cmsghdr *rights;
	ssize_t size = -1;

	if (!reader->pid && !start(reader))
		return false;
	address_envelope(&envelope, &question);
	rights = CMSG_FIRSTHDR(&envelope.header);
	rights->cmsg_len = CMSG_LEN(sizeof(int));
	rights->cmsg_level = SOL_SOCKET;
	rights->cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(rights), &object->fd, sizeof(int));

	answer->rules.count = 0;
	if (TEMP_FAILURE_RETRY(sendmsg(reader->socket, &envelope.header, MSG_DONTWAIT)) > 0)
		size = TEMP_FAILURE_RETRY(recv(reader->socket, answer, sizeof(*answer), 0));
	if (size > 0 && (size_t)size == answer_size(answer))
		return true;
	reader_stop(reader);
	return false;
}

void reader_stop(struct reader *reader)
{
	if (!reader->pid)
		return;
	kill(reader->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(reader->pid, NULL, 0));
	close(reader->socket);
	*reader = (struct reader){};
}
