/* install.h: puts plugins into the first of the catalog's folders, as Helm does, and updates and removes them.
 * An install that fails, even in the plugin's own hook, leaves nothing behind. */
#pragma once

#include "plugin/catalog.h"

/* Exactly one of `folder`, `archive` and `git_url` is set. */
struct plugin_source {
    const char *folder;       /* is linked to, so that later edits count */
    struct text archive;      /* a tar file, gzipped or not */
    size_t limit, file_limit; /* of the unpacked archive, and of each file in it that is no program */
    const char *git_url;
    const char *version; /* for git: a tag, branch or commit, or a range of versions among the tags. May be NULL */
};

int plugin_install(const struct plugin **out, struct plugin_catalog *catalog, const struct plugin_source *source,
                   struct error **error);

/* Only a plugin that is a git checkout can be updated. */
int plugin_update(struct plugin_catalog *catalog, const struct plugin *plugin, struct error **error);

/* Removes the plugin even if it has a problem or its hook fails. Of a link, only the link goes. */
int plugin_uninstall(struct plugin_catalog *catalog, const struct plugin *plugin, struct error **error);

/* What `plugin list` says of its origin: "local dev", "unsigned", "signed" or "unknown". */
const char *plugin_provenance(struct arena *arena, const struct plugin *plugin);
