/* http.h: one HTTP request and its response, run by the event loop. Requests to one server share an HTTP/2
 * connection, or take an HTTP/1.1 connection each. Nothing here retries or follows redirects: see download.h. */
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "http/loop.h"

/* All in PEM. A zeroed one trusts the system's authorities. */
struct http_tls {
    struct text authorities; /* trusted instead of the system's */
    struct text certificate, key;
    const char *server_name; /* asked for and verified instead of the URL's host */
    bool insecure;
};

/* Why there is no whole response. */
enum http_fault {
    HTTP_NO_FAULT,
    HTTP_REFUSED,     /* by us: a bad URL, header or key, or a body over the limit */
    HTTP_UNREACHABLE, /* no connection could be made */
    HTTP_UNTRUSTED,   /* the server's certificate did not verify */
    HTTP_CUT,
    HTTP_SILENT,
};

/* Borrowed for the length of the callback, which may take `error`. */
struct http_response {
    int status;             /* 0 if none came */
    struct strings headers; /* "name: value" */
    struct text body;       /* followed by a NUL; empty if it went to `receive` */
    const char *location;   /* of a redirect, as a whole URL */
    enum http_fault fault;
    struct error *error; /* set with `fault`; holds no credential */
    bool is_misencoded;  /* the fault is that the body is not what its Content-Encoding says */
    bool sent;           /* the server may have acted on the request */
};

struct http_request {
    const char *method; /* NULL for GET */
    const char *url;
    struct strings headers;    /* "Name: value". A control character in one refuses the request. */
    const char *authorization; /* the value of that header, or NULL */
    struct text body;          /* not copied: it must last as long as the transfer */
    struct http_tls tls;
    const char *proxy;       /* http, https or socks5. NULL follows the environment, and "" is none. */
    bool compressed;         /* ask for gzip, and undo it */
    size_t limit;            /* on a collected body, after decompression; 0 for 100 MiB */
    int64_t silence;         /* give up after this long without a byte; 0 for 30 s; may be NEVER */
    int64_t connect_timeout; /* for the name, the proxy and the handshake together; 0 for 10 s */

    /* If set, gets the body of a 2xx response piece by piece, and nothing is collected. It may cancel the transfer. */
    void (*receive)(struct text bytes, void *context);
    /* If set, is told how much of the body has come. `total` is 0 when unknown. It may not cancel the transfer. */
    void (*progress)(size_t received, size_t total, void *context);
    /* Called once, unless the transfer is cancelled. The transfer is freed when this returns. */
    void (*done)(struct http_response *response, void *context);
    void *context;
};

/* Copies what it needs of `request`, except the body. A request that cannot be made fails through `done`. */
struct http_transfer *http_start(struct loop *loop, const struct http_request *request);
/* Ends a transfer without calling `done`. NULL is ignored. */
void http_cancel(struct http_transfer *transfer);

/* The value of the header that has this name, in any case; `index` counts repeats from 0. NULL if there is none. */
const char *http_header(const struct http_response *response, const char *name, size_t index);

/* The value of an Authorization header. */
const char *http_basic_authorization(struct arena *arena, const char *user, const char *password);
