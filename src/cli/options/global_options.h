/* global_options.h: the flags that every command takes, and Helm's variables and folders behind them. */
#pragma once

#include "cli/options/flag.h"
#include "kube/config.h"
#include "plugin/catalog.h"

enum color_mode { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

struct global_options {
    struct kube_options kube;
    bool help, debug;
    int color;           /* enum color_mode */
    const char *driver;  /* HELM_DRIVER, or NULL */
    const char *program; /* the name that we were started by */
    struct plugin_catalog *plugins;

    /* None of these is NULL. The files and folders need not exist. */
    const char *cache_home, *config_home, *data_home;
    const char *repository_config, *repository_cache, *registry_config, *content_cache;
};

extern const struct flag global_flags[];

/* Fills in what the flags' own defaults cannot: the paths, and the variables that have no flag. */
void global_options_finish(struct global_options *options, struct arena *arena);

/* Whether output to this descriptor may be coloured. */
bool global_options_use_color(const struct global_options *options, int descriptor);
