/* legacy.h: stands in for the two things that libcurl 7.76 lacks. Each is used only when libcurl refuses the newer
 * option, so that one program serves whichever version it loads. Private to http/. */
#pragma once

#include "http/http.h"
#include "http/libcurl.h"

#if !CURL_AT_LEAST_VERSION(7, 77, 0)
#define CURLOPT_CAINFO_BLOB ((CURLoption)(CURLOPTTYPE_BLOB + 309))
#define CURLOPT_PROXY_CAINFO_BLOB ((CURLoption)(CURLOPTTYPE_BLOB + 310))
#endif
#if !CURL_AT_LEAST_VERSION(7, 80, 0)
#define CURLOPT_PREREQFUNCTION ((CURLoption)(CURLOPTTYPE_FUNCTIONPOINT + 312))
#define CURLOPT_PREREQDATA ((CURLoption)(CURLOPTTYPE_CBPOINT + 313))
#define CURL_PREREQFUNC_OK 0
#define CURL_PREREQFUNC_ABORT 1
#endif

/* For CURLOPT_CAINFO_BLOB: the path of a file that holds `authorities` until the program ends. The same text gives the
 * same path, so connections are still shared. NULL if no file can be made. */
const char *legacy_authorities_file(struct text authorities);

/* For CURLOPT_PREREQFUNCTION: calls `may_send` each time that libcurl sends the request's head. If that says no, the
 * body is held back, so the server cannot act. Call it once the handle is configured. */
void legacy_watch_sending(CURL *handle, struct arena *arena, const struct http_request *request,
                          bool (*may_send)(void *context), void *context);
