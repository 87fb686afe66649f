/* push.h: puts a chart into an OCI registry. */
#pragma once

#include "chart/chart.h"
#include "source/archive.h"

/* Uploads the archive, with its provenance if it has any, as NAME:VERSION under the oci:// URL `folder`. The tag is
 * set last, so a failure leaves it as it was. The manifest is the one that Helm would write, byte for byte.
 * Sets the archive's `reference` and `digest`. */
int push_chart(struct archive *archive, const struct source_client *client, const struct access *access,
               const struct chart *chart, const char *folder, struct timestamp created, struct error **error);
