/* retry.h: which failures are worth another try, and when. */
#pragma once

#include "http/http.h"

/* A cut or silent connection, or a status by which a server or a proxy says "not now". */
bool http_is_passing_fault(const struct http_response *response);

/* How long to wait after `failures` failures in a row, counted from 1. It doubles from about 20 ms to about 2 s, and
 * is random so that clients which failed together do not return together. */
int64_t http_backoff(unsigned failures);

/* The same, on top of what the response's Retry-After asks for. */
int64_t http_retry_delay(const struct http_response *response, unsigned failures);
