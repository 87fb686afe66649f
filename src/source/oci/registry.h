/* registry.h: charts in OCI registries. */
#pragma once

#include "source/archive.h"
#include "source/oci/oci.h"

/* One chart in one registry. It keeps the login from request to request, and lives in the client's arena. */
struct registry *registry_new(const struct source_client *client, const struct access *access,
                              const struct oci_reference *reference);

/* The best of the chart's tags for `wanted`, as a version. An exact version is taken on trust. */
int registry_find_version(const char **out, struct registry *registry, const char *wanted, struct error **error);

/* Gets the chart by the reference's digest, or else its tag, or else `version`, which may be a range or NULL. Where
 * several are given they must agree. An image index is followed to its first chart. Every digest on the way is
 * verified. */
int registry_pull(struct archive *out, struct registry *registry, const char *version, bool with_provenance,
                  struct error **error);

/* Stores the credentials in `access`, once the registry has accepted them. */
int registry_login(const struct source_client *client, const struct access *access, const char *host,
                   struct error **error);
