/* download.h: gets a URL as a user would want it got: through redirects, and again after passing faults.
 * The authorization and the client certificate follow a redirect only as url_may_get_credentials() allows. */
#pragma once

#include "http/http.h"

#include <stdio.h>

/* How long a download waits for a connection or a byte, unless its request says otherwise. A repository that makes its
 * index on demand may need all that Helm allows it. */
#define DOWNLOAD_PATIENCE SECONDS(120)

struct download {
    struct http_request request; /* as for http_start(), without `receive` and `done` */
    FILE *file;                  /* if set, takes the body of a 2xx response, up to the request's limit */
    /* If set, does the whole download in place of HTTP, and fills in the body or the error. */
    void (*carry_out)(struct download *download);
    void *carrier; /* for `carry_out` */

    /* The last response, whatever its status, so that a 401 can be answered. */
    struct http_response response;
    bool left_origin; /* it came from another server than the request names */
    /* For the caller to take or free. It names the URL. Any status but 2xx is one: 404 is ERROR_NOT_FOUND, and 401
     * and 403 are ERROR_FORBIDDEN. */
    struct error *error;
};

/* Runs the downloads at the same time, until all have ended or the monotonic `deadline` passes. The responses live in
 * `arena`. */
void download_all(struct download *downloads, size_t count, struct arena *arena, struct loop *loop, int64_t deadline);

/* The same for one, on a loop of its own if `loop` is NULL. *out is filled in on failure too. */
int http_get(struct http_response *out, struct arena *arena, struct loop *loop, const struct http_request *request,
             struct error **error);
