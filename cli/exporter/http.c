// SPDX-License-Identifier: GPL-2.0-only
/* The HTTP side: one thread that never waits for a client, with bounded memory for each. */
#include <limits.h>
#include <microhttpd.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/socket.h>

#include "http.h"

#define MAX_CLIENTS 256
/* Room for evicted clients, which count until libmicrohttpd notices that they have gone. */
#define MAX_CONNECTIONS (2 * MAX_CLIENTS)
#define CONNECTION_BYTES ((size_t)32 * 1024)
/* Longer than the usual scrape intervals, so that Prometheus keeps its connection. */
#define IDLE_TIMEOUT_S 90

#define TLS_PRIORITIES "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"

#define TYPE_METRICS "text/plain; version=0.0.4; charset=utf-8"
#define TYPE_HTML "text/html; charset=utf-8"
#define TYPE_TEXT "text/plain; charset=utf-8"

static const char index_page[] = "<!DOCTYPE html><title>pmucnt-exporter</title>\n"
				 "<h1>pmucnt-exporter</h1><a href=\"metrics\">Metrics</a>\n";

struct client {
	TAILQ_ENTRY(client) link;
	int fd;
	bool listed;
};

TAILQ_HEAD(client_list, client);

struct http {
	struct MHD_Daemon *daemon;
	struct MHD_Response *metrics; /* shared by all who scrape before the next is published */
	const struct tls *tls;
	http_scrape_fn on_scrape;
	void *arg;
	struct client_list clients; /* the one longest without a scrape is first */
	unsigned int nr_clients;
};

static void client_enlist(struct http *http, struct client *client)
{
	TAILQ_INSERT_TAIL(&http->clients, client, link);
	client->listed = true;
	http->nr_clients++;
}

static void client_unlist(struct http *http, struct client *client)
{
	if (!client || !client->listed)
		return;
	TAILQ_REMOVE(&http->clients, client, link);
	client->listed = false;
	http->nr_clients--;
}

/*
 * A timeout does not stop clients that trickle bytes from taking every connection, and a limit for
 * each address means nothing on loopback. So a newcomer always gets in, at the cost of the oldest.
 */
static struct client *client_admit(struct http *http, int fd)
{
	struct client *client = calloc(1, sizeof(*client));
	struct client *oldest = TAILQ_FIRST(&http->clients);

	if (!client) {
		shutdown(fd, SHUT_RDWR);
		return NULL;
	}
	if (http->nr_clients == MAX_CLIENTS) {
		shutdown(oldest->fd, SHUT_RDWR);
		client_unlist(http, oldest);
	}
	client->fd = fd;
	client_enlist(http, client);
	return client;
}

static void on_connection(void *arg, struct MHD_Connection *conn, void **context,
			  enum MHD_ConnectionNotificationCode code)
{
	struct http *const http = arg;
	const union MHD_ConnectionInfo *info;

	if (code == MHD_CONNECTION_NOTIFY_STARTED) {
		info = MHD_get_connection_info(conn, MHD_CONNECTION_INFO_CONNECTION_FD);
		*context = client_admit(http, info->connect_fd);
		if (!http->tls->client_ca.path)
			return;
		info = MHD_get_connection_info(conn, MHD_CONNECTION_INFO_GNUTLS_SESSION);
		tls_require_client(info->tls_session);
	} else {
		client_unlist(http, *context);
		free(*context);
	}
}

static struct MHD_Response *response_new(const char *type, const char *text, size_t size)
{
	struct MHD_Response *response;

	response = MHD_create_response_from_buffer(size, (void *)text, MHD_RESPMEM_MUST_COPY);
	if (response)
		MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
	return response;
}

static enum MHD_Result reply(struct MHD_Connection *conn, unsigned int status, const char *type,
			     const char *text)
{
	struct MHD_Response *response = response_new(type, text, strlen(text));
	enum MHD_Result result;

	if (!response)
		return MHD_NO;
	if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
		MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	result = MHD_queue_response(conn, status, response);
	MHD_destroy_response(response);
	return result;
}

static enum MHD_Result reply_metrics(struct http *http, struct MHD_Connection *conn)
{
	struct client *client =
		MHD_get_connection_info(conn, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;

	if (client && client->listed) {
		client_unlist(http, client);
		client_enlist(http, client);
	}
	http->on_scrape(http->arg);
	if (!http->metrics)
		return reply(conn, MHD_HTTP_INTERNAL_SERVER_ERROR, TYPE_TEXT, "Out of memory.\n");
	return MHD_queue_response(conn, MHD_HTTP_OK, http->metrics);
}

/* NOLINTBEGIN(readability-non-const-parameter): libmicrohttpd sets the signature. */
static enum MHD_Result on_request(void *arg, struct MHD_Connection *conn, const char *url,
				  const char *method, const char *version __attribute__((unused)),
				  const char *body __attribute__((unused)), size_t *body_size,
				  void **seen)
{
	if (strcmp(method, MHD_HTTP_METHOD_GET) && strcmp(method, MHD_HTTP_METHOD_HEAD))
		return reply(conn, MHD_HTTP_METHOD_NOT_ALLOWED, TYPE_TEXT, "Use GET or HEAD.\n");
	/* Answering the first call, made when the headers are in, would rule out keep-alive. */
	if (!*seen) {
		*seen = arg;
		return MHD_YES;
	}
	if (*body_size)
		return MHD_NO;

	if (!strcmp(url, "/metrics"))
		return reply_metrics(arg, conn);
	if (!strcmp(url, "/"))
		return reply(conn, MHD_HTTP_OK, TYPE_HTML, index_page);
	return reply(conn, MHD_HTTP_NOT_FOUND, TYPE_TEXT, "Not found. Try /metrics.\n");
}

/* NOLINTEND(readability-non-const-parameter) */

struct http *http_start(int listen_fd, const struct tls *tls, http_scrape_fn on_scrape, void *arg)
{
	struct http *http = calloc(1, sizeof(*http));
	struct MHD_OptionItem options[] = {
		{ MHD_OPTION_LISTEN_SOCKET, listen_fd, NULL },
		{ MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, NULL },
		{ MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES, NULL },
		{ MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S, NULL },
		/* The rest are for TLS, and each ends the list if it is not wanted. */
		{ tls->key.path ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0,
		  tls->key.text.data },
		{ MHD_OPTION_HTTPS_MEM_CERT, 0, tls->certificate.text.data },
		{ MHD_OPTION_HTTPS_PRIORITIES, 0, (char[]){ TLS_PRIORITIES } },
		{ tls->client_ca.path ? MHD_OPTION_HTTPS_MEM_TRUST : MHD_OPTION_END, 0,
		  tls->client_ca.text.data },
		{ MHD_OPTION_END, 0, NULL },
	};

	if (!http)
		return NULL;
	http->tls = tls;
	http->on_scrape = on_scrape;
	http->arg = arg;
	TAILQ_INIT(&http->clients);
	http->daemon = MHD_start_daemon(MHD_USE_EPOLL | (tls->key.path ? MHD_USE_TLS : 0), 0, NULL,
					NULL, on_request, http, MHD_OPTION_NOTIFY_CONNECTION,
					on_connection, http, MHD_OPTION_ARRAY, options,
					MHD_OPTION_END);
	if (!http->daemon) {
		free(http);
		return NULL;
	}
	return http;
}

void http_stop(struct http *http)
{
	if (!http)
		return;
	MHD_stop_daemon(http->daemon);
	http_publish(http, NULL, 0);
	free(http);
}

void http_publish(struct http *http, const char *text, size_t size)
{
	if (http->metrics)
		MHD_destroy_response(http->metrics);
	http->metrics = text ? response_new(TYPE_METRICS, text, size) : NULL;
}

int http_fd(const struct http *http)
{
	return MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

int http_timeout_ms(const struct http *http)
{
	MHD_UNSIGNED_LONG_LONG timeout;

	if (MHD_get_timeout(http->daemon, &timeout) != MHD_YES)
		return -1;
	return timeout < INT_MAX ? (int)timeout : INT_MAX;
}

void http_run(struct http *http)
{
	MHD_run(http->daemon);
}
