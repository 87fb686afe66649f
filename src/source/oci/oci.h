/* oci.h: the notations of OCI registries: references, and the headers that ask for a login or point to a next page. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#define OCI_MANIFEST_TYPE "application/vnd.oci.image.manifest.v1+json"
#define OCI_CONFIG_TYPE "application/vnd.cncf.helm.config.v1+json"
#define OCI_CHART_TYPE "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
#define OCI_PROVENANCE_TYPE "application/vnd.cncf.helm.chart.provenance.v1.prov"

/* oci://HOST/PATH[:TAG][@DIGEST]. Each part is safe in a URL as it stands. */
struct oci_reference {
    const char *host, *path;
    const char *tag, *digest; /* NULL if not given */
};

bool oci_is_reference(const char *text);
int oci_reference_parse(struct oci_reference *out, struct arena *arena, const char *text, struct error **error);
/* The same for the chart called `name` in the folder that `url` names. */
int oci_reference_join(struct oci_reference *out, struct arena *arena, const char *url, const char *name,
                       struct error **error);

/* The HOST[:PORT] of what a user calls a registry, which may have a scheme and a path. */
int oci_host_parse(const char **out, struct arena *arena, const char *text, struct error **error);
bool oci_is_docker_hub(const char *host);

/* A tag cannot hold a plus sign, so Helm writes an underscore. */
const char *oci_tag_of_version(struct arena *arena, const char *version);
const char *oci_version_of_tag(struct arena *arena, struct text tag);

/* A parameter of a WWW-Authenticate header, without its quotes. NULL if it is absent. */
const char *oci_challenge_parameter(struct arena *arena, const char *challenge, const char *name);

/* The target in a Link header that is marked as the next page. NULL if there is none. */
const char *oci_next_page(struct arena *arena, const char *links);
