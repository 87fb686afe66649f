/* plugin.h: one of Helm's plugins, as its plugin.yaml describes it, in Helm 4's format or the older one. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

/* A program and its first arguments, chosen for this platform. Variables such as $HELM_PLUGIN_DIR are still in it. */
struct plugin_command {
    struct strings words;   /* empty if there is none */
    bool expands_arguments; /* the variables in the first word are always replaced */
};

struct plugin_downloader {
    struct strings schemes;
    struct plugin_command command;
};

enum plugin_event { PLUGIN_INSTALL, PLUGIN_UPDATE, PLUGIN_DELETE, PLUGIN_EVENT_COUNT };
extern const char *const plugin_event_names[PLUGIN_EVENT_COUNT];

/* No string is NULL, except `problem`. */
struct plugin {
    const char *folder;
    const char *name, *version, *source_url;
    const char *api_version, *type; /* as `plugin list` shows them */
    const char *problem;            /* why it cannot be used. The fields hold what could be read all the same */

    /* An old plugin may be a command and have downloaders too. */
    bool is_command, is_post_renderer;
    struct plugin_command command;
    const char *command_name; /* the word that calls it: Helm 4 takes that from its usage line */
    const char *summary, *help;
    bool ignores_arguments;

    VECTOR(struct plugin_downloader) downloaders;
    struct plugin_command hooks[PLUGIN_EVENT_COUNT];
};

#define PLUGIN_FILE "plugin.yaml"
#define PLUGIN_FILE_LIMIT MIB

/* Neither fails: what is wrong becomes the plugin's `problem`, and one without a name is called after its folder.
 * The plugin lives in `arena`, and borrows `folder`. */
struct plugin *plugin_load(struct arena *arena, const char *folder);
struct plugin *plugin_parse(struct arena *arena, const char *folder, struct text yaml);

/* Fails with the plugin's problem, if it has one. */
int plugin_check(const struct plugin *plugin, struct error **error);

/* NULL unless it downloads URLs of this scheme. */
const struct plugin_command *plugin_downloader_for(const struct plugin *plugin, struct text scheme);
