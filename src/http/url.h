/* url.h: the parts of a URL, and the proxy that the environment names for it. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct url {
    const char *whole; /* with every character escaped that needs to be */
    const char *scheme;
    const char *user, *password; /* unescaped; NULL if not given */
    const char *host;            /* an IPv6 address keeps its brackets */
    const char *port;            /* the scheme's own if none is written */
    const char *authority;       /* host[:port] as written, without user and password */
    const char *path;            /* starts with a slash; still percent-encoded */
    const char *query;           /* NULL if there is none */
};

/* Takes what Go takes, such as http://me@example.com:pw@host/My Project. The parts live in `arena`. The error does not
 * repeat the URL, which may hold a password. */
int url_parse(struct url *out, struct arena *arena, const char *text, struct error **error);

bool url_is_http(const struct url *url); /* or https */
bool url_is_loopback(const struct url *url);
/* Whether `url` may be sent what was meant for `home`: it has the same scheme, host and port, or is that host's
 * step from http to https. */
bool url_may_get_credentials(const char *url, const char *home);

/* The whole URL that a link to `reference` means on the page at `base`. */
int url_resolve(const char **out, struct arena *arena, const char *base, const char *reference, struct error **error);

/* For messages: without user, password and query, any of which may be a credential. */
const char *url_label(struct arena *arena, const struct url *url);

/* From HTTPS_PROXY or HTTP_PROXY and NO_PROXY, in either case, read as Go programs read them: loopback is never
 * proxied. "" for none. */
const char *url_proxy(const struct url *url);
