// SPDX-License-Identifier: GPL-2.0-only
/* Work for bench_meter: fetch a page from loopback once a second, on one connection. */
#include <arpa/inet.h>
#include <string.h>
#include <sys/socket.h>

#include "bench.h"

#define END_OF_HEAD "\r\n\r\n"
#define END_OF_CHUNKS "\r\n0\r\n\r\n"
#define LENGTH "Content-Length:"

static bool is_whole(const char *reply, size_t size)
{
	const char *const end = strstr(reply, END_OF_HEAD);
	const char *const length = end ? memmem(reply, end - reply, LENGTH, strlen(LENGTH)) : NULL;

	if (length)
		return size == end - reply + strlen(END_OF_HEAD) +
				       strtoul(length + strlen(LENGTH), NULL, 10);
	return end && !strcmp(reply + size - strlen(END_OF_CHUNKS), END_OF_CHUNKS);
}

static const char *fetch(int fd, const char *request)
{
	static char reply[16 << 20];
	size_t size = 0;

	if (write(fd, request, strlen(request)) < 0)
		err(1, "write");
	do {
		const ssize_t got = read(fd, reply + size, sizeof(reply) - 1 - size);

		if (got <= 0)
			errx(1, "the reply was cut short");
		size += got;
		reply[size] = '\0';
	} while (!is_whole(reply, size));
	return reply;
}

int main(int argc, char **argv)
{
	struct sockaddr_in server = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	const int fd = socket(AF_INET, SOCK_STREAM, 0);
	const char *reply = "";
	char request[256];

	if (argc != 5)
		errx(2, "usage: bench_scrape PORT PATH EXPECTED_TEXT COUNT");

	server.sin_port = htons(strtoul(argv[1], NULL, 10));
	if (connect(fd, (struct sockaddr *)&server, sizeof(server)))
		err(1, "connect");
	snprintf(request, sizeof(request), "GET %s HTTP/1.1\r\nHost: localhost" END_OF_HEAD,
		 argv[2]);
	/* Ours would answer a sooner scrape from its last page. */
	for (unsigned long left = strtoul(argv[4], NULL, 10); left; left--) {
		sleep(1);
		reply = fetch(fd, request);
	}
	if (!strstr(reply, argv[3]))
		errx(1, "the page has no %s", argv[3]);
	return 0;
}
