/* registry_session.h: requests to an OCI registry, with whatever login it asks for. Private to oci/. */
#pragma once

#include "source/oci/credentials.h"
#include "source/oci/oci.h"

struct registry {
    const struct source_client *client;
    struct access access;
    struct oci_reference reference;
    const char *api;           /* the URL that ends in /v2/ */
    const char *authorization; /* what it last accepted */
    bool is_pushing;
};

/* The URL of one of the chart's "blobs", "manifests" or "tags". */
const char *registry_url(const struct registry *registry, const char *collection, const char *item);

/* Runs a download that client_prepare() has started. Credentials go only to the registry itself, and to the token
 * service that it names, and only once it has asked for them. */
int registry_run(struct registry *registry, struct download *download, struct error **error);
