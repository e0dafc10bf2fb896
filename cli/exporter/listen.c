// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cli.h"
#include "listen.h"

#define LOOPBACK "127.0.0.1"
#define SPACES " \t\r\n"

static int parse_port(const char *text, struct listen_address *address)
{
	unsigned long port;
	char *end;

	if (!isdigit((unsigned char)*text))
		return -EINVAL;
	port = strtoul(text, &end, 10);
	if (port > UINT16_MAX || end[strspn(end, SPACES)])
		return -EINVAL;
	snprintf(address->port, sizeof(address->port), "%lu", port);
	return 0;
}

int listen_parse(const char *text, struct listen_address *address)
{
	const char *host = text + strspn(text, SPACES);
	const char *colon = strrchr(host, ':');
	const char *forbidden = SPACES "[]/:";
	size_t length;

	if (!colon) {
		snprintf(address->host, sizeof(address->host), LOOPBACK);
		return parse_port(host, address);
	}
	length = colon - host;
	if (length > 2 && host[0] == '[' && colon[-1] == ']') {
		host++;
		length -= 2;
		forbidden = SPACES "[]/";
	}
	if (length >= sizeof(address->host) || strcspn(host, forbidden) < length)
		return -EINVAL;
	snprintf(address->host, sizeof(address->host), "%.*s", (int)length, host);
	return parse_port(colon + 1, address);
}

static int bind_one(const struct addrinfo *info)
{
	const int fd = socket(info->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	const int on = 1, off = 0;
	int err;

	if (fd < 0)
		return -errno;
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
	if (info->ai_family == AF_INET6)
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof(off));
	if (!bind(fd, info->ai_addr, info->ai_addrlen) && !listen(fd, SOMAXCONN))
		return fd;
	err = -errno;
	close(fd);
	return err;
}

static int bind_host(const char *host, const char *port)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	struct addrinfo *list;
	int result = getaddrinfo(host, port, &hints, &list);

	if (result)
		cli_die("cannot find the address '%s': %s", host, gai_strerror(result));
	for (const struct addrinfo *info = list; info; info = info->ai_next) {
		result = bind_one(info);
		if (result >= 0 || result == -EADDRINUSE)
			break;
	}
	freeaddrinfo(list);
	return result;
}

/* With port 0, this is how to learn which one the kernel chose. */
static void announce(int fd, const char *scheme)
{
	struct sockaddr_storage name;
	socklen_t size = sizeof(name);
	char host[NI_MAXHOST], port[NI_MAXSERV];

	if (getsockname(fd, (struct sockaddr *)&name, &size) ||
	    getnameinfo((struct sockaddr *)&name, size, host, sizeof(host), port, sizeof(port),
			NI_NUMERICHOST | NI_NUMERICSERV))
		return;
	if (strchr(host, ':'))
		cli_warn("serving %s://[%s]:%s/metrics", scheme, host, port);
	else
		cli_warn("serving %s://%s:%s/metrics", scheme, host, port);
}

int listen_open(const struct listen_address *address, const char *scheme)
{
	/* The IPv6 wildcard takes IPv4 as well, on a kernel that has IPv6. */
	int fd = bind_host(address->host[0] ? address->host : "::", address->port);

	if (fd == -EAFNOSUPPORT && !address->host[0])
		fd = bind_host("0.0.0.0", address->port);
	if (fd < 0)
		cli_die("cannot listen on %s:%s: %s", address->host, address->port, strerror(-fd));
	announce(fd, scheme);
	return fd;
}
