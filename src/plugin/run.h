/* run.h: starts plugins with the arguments and variables that Helm gives them. No shell comes in between. */
#pragma once

#include "base/process.h"
#include "plugin/catalog.h"

/* What runs a command or a post-renderer with the user's `arguments`. It lives in the catalog's arena. */
int plugin_prepare(struct process *out, const struct plugin_catalog *catalog, const struct plugin *plugin,
                   const struct strings *arguments, struct error **error);

/* Runs the hook for `event`, if the plugin has one. Its output is ours. */
int plugin_run_hook(const struct plugin_catalog *catalog, const struct plugin *plugin, enum plugin_event event,
                    struct error **error);

/* Any string but the URL may be NULL. */
struct plugin_request {
    const char *url;
    const char *cert_file, *key_file, *ca_file;
    const char *username, *password;
    bool pass_credentials;
    size_t limit; /* in bytes */
};

/* Whether `url` has the form SCHEME://..., with a scheme that only a plugin can download. */
bool plugin_is_needed_for(const char *url);

/* Adds what the downloader for such a URL prints. The URL reaches it untouched. */
int plugin_download(struct buffer *out, struct plugin_catalog *catalog, const struct plugin_request *request,
                    struct error **error);
