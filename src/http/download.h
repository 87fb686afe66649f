/* download.h: gets a URL as a user would want it got: through redirects, and again after passing faults.
 * The authorization and the client certificate go only to the scheme, host and port that the first URL names. */
#pragma once

#include "http/http.h"

/* `request` is as for http_start(), without `receive`, and what it points to must last until `done` is called.
 * `done` gets the last response, whatever its status. */
struct http_download *http_download_start(struct loop *loop, const struct http_request *request);
/* Ends a download without calling `done`. */
void http_download_cancel(struct http_download *download);

/* Downloads and waits, on a loop of its own if `loop` is NULL. The request's `done` is not used. The response lives in
 * `arena`. Any status but 2xx is an error, which names the URL; *out is filled in then too, so that a 401 can be
 * answered. 404 is ERROR_NOT_FOUND, and 401 and 403 are ERROR_FORBIDDEN. */
int http_get(struct http_response *out, struct arena *arena, struct loop *loop, const struct http_request *request,
             struct error **error);
