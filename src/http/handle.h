/* handle.h: puts a request in libcurl's terms. Private to http/. */
#pragma once

#include "http/http.h"
#include "http/libcurl.h"

/* Sets every option of `handle` but its callbacks. `arena` must outlast the transfer. */
int handle_configure(CURL *handle, struct arena *arena, const struct http_request *request, struct error **error);
