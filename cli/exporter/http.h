/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef EXPORTER_HTTP_H
#define EXPORTER_HTTP_H

#include <stddef.h>

#include "tls.h"

struct http;

/* Called for each scrape before it is answered, to give the owner a chance to http_publish(). */
typedef void (*http_scrape_fn)(void *arg);

/* Serves on a listening socket, which it takes over. @tls must last. Returns NULL on failure. */
struct http *http_start(int listen_fd, const struct tls *tls, http_scrape_fn on_scrape, void *arg);
void http_stop(struct http *http);

/* Answers scrapes with a copy of this text from now on; with NULL, with an error. */
void http_publish(struct http *http, const char *text, size_t size);

/* Call http_run() when the descriptor is readable or the timeout, if not -1, has passed. */
int http_fd(const struct http *http);
int http_timeout_ms(const struct http *http);
void http_run(struct http *http);

#endif /* EXPORTER_HTTP_H */
