/* catalog.h: the plugins in Helm's plugin folders. Nothing is read until one is asked for, so a command that uses no
 * plugin pays nothing for them. */
#pragma once

#include "plugin/plugin.h"

struct plugins {
    const struct plugin **items;
    size_t count, capacity;
};

/* Set the first four fields and zero the rest. All that it gives lives in `arena`. */
struct plugin_catalog {
    struct arena *arena;
    const char *folders; /* separated by colons, as in $HELM_PLUGINS */
    /* Gives Helm's variables, each as NAME=VALUE, when a plugin is about to run. */
    struct strings (*variables)(struct arena *arena, const void *context);
    const void *context;

    bool is_read;
    struct plugins plugins;
};

/* In the order of the folders, and within one by file name. Those that have a problem are among them. */
const struct plugins *catalog_list(struct plugin_catalog *catalog);

/* Each gives the first plugin that fits, a sound one before one that has a problem, or NULL. */
const struct plugin *catalog_find(struct plugin_catalog *catalog, const char *name);
const struct plugin *catalog_find_command(struct plugin_catalog *catalog, const char *word);
const struct plugin *catalog_find_post_renderer(struct plugin_catalog *catalog, const char *name);
const struct plugin *catalog_find_downloader(struct plugin_catalog *catalog, const char *scheme);

/* For an error that says that no plugin fits: adds the problems of those that could not be read far enough to tell. */
int catalog_add_problems(struct plugin_catalog *catalog, struct error **error);
