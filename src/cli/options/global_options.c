#include "cli/options/global_options.h"

#include "base/file.h"
#include "base/process.h"
#include "cli/options/helm_variables.h"

#include <unistd.h>

#ifdef __APPLE__
#define CACHE_FOLDER "Library/Caches"
#define CONFIG_FOLDER "Library/Preferences"
#define DATA_FOLDER "Library"
#else
#define CACHE_FOLDER ".cache"
#define CONFIG_FOLDER ".config"
#define DATA_FOLDER ".local/share"
#endif

#define FIELD(name) offsetof(struct global_options, name)

static const char *const color_modes[] = { "auto", "always", "never", NULL };

/* Helm has these, hidden, from the Kubernetes client's logger. */
#define LOGGER "hookrun lacks the Go client's logger; --debug prints more detail"
static const struct flag logger_flags[] = {
    { "add-dir-header", FLAG_UNSUPPORTED, .help = LOGGER },   { "alsologtostderr", FLAG_UNSUPPORTED, .help = LOGGER },
    { "log-backtrace-at", FLAG_UNSUPPORTED, .help = LOGGER }, { "log-dir", FLAG_UNSUPPORTED, .help = LOGGER },
    { "log-file", FLAG_UNSUPPORTED, .help = LOGGER },         { "log-file-max-size", FLAG_UNSUPPORTED, .help = LOGGER },
    { "logtostderr", FLAG_UNSUPPORTED, .help = LOGGER },      { "one-output", FLAG_UNSUPPORTED, .help = LOGGER },
    { "skip-headers", FLAG_UNSUPPORTED, .help = LOGGER },     { "skip-log-headers", FLAG_UNSUPPORTED, .help = LOGGER },
    { "stderrthreshold", FLAG_UNSUPPORTED, .help = LOGGER },  { "vmodule", FLAG_UNSUPPORTED, .help = LOGGER },
    { "v", FLAG_UNSUPPORTED, .help = LOGGER, 'v' },           { 0 },
};

const struct flag global_flags[] = {
    { "namespace", FLAG_STRING, FIELD(kube.namespace), "the namespace to work in", 'n', "NAME",
      .variable = "HELM_NAMESPACE" },
    /* KUBECONFIG is a list of files to merge, so kube/ reads it. */
    { "kubeconfig", FLAG_STRING, FIELD(kube.kubeconfig), "the kubeconfig to read, in place of $KUBECONFIG",
      .placeholder = "FILE" },
    { "kube-context", FLAG_STRING, FIELD(kube.context), "the kubeconfig context to use", .placeholder = "NAME",
      .variable = "HELM_KUBECONTEXT" },
    { "kube-apiserver", FLAG_STRING, FIELD(kube.server), "the address of the API server", .placeholder = "URL",
      .variable = "HELM_KUBEAPISERVER" },
    { "kube-token", FLAG_STRING, FIELD(kube.token), "the bearer token to send", .placeholder = "TOKEN",
      .variable = "HELM_KUBETOKEN" },
    { "kube-ca-file", FLAG_STRING, FIELD(kube.ca_file), "the authority that signed the server's certificate",
      .placeholder = "FILE", .variable = "HELM_KUBECAFILE" },
    { "kube-tls-server-name", FLAG_STRING, FIELD(kube.tls_server_name), "the name to expect in that certificate",
      .placeholder = "NAME", .variable = "HELM_KUBETLS_SERVER_NAME" },
    { "kube-insecure-skip-tls-verify", FLAG_BOOL, FIELD(kube.insecure), "do not check that certificate",
      .variable = "HELM_KUBEINSECURE_SKIP_TLS_VERIFY" },
    { "kube-as-user", FLAG_STRING, FIELD(kube.as_user), "the user to impersonate", .placeholder = "NAME",
      .variable = "HELM_KUBEASUSER" },
    { "kube-as-group", FLAG_LIST, FIELD(kube.as_groups), "a group to impersonate, in place of $HELM_KUBEASGROUPS",
      .placeholder = "NAME" },
    { "burst-limit", FLAG_INT, FIELD(kube.burst_limit), "the most requests to have in flight",
      .variable = "HELM_BURST_LIMIT" },
    { "qps", FLAG_STRING, FIELD(kube.qps), "the most requests to send in a second", .placeholder = "N",
      .variable = "HELM_QPS" },
    { "repository-config", FLAG_STRING, FIELD(repository_config), "the list of chart repositories",
      .placeholder = "FILE", .variable = "HELM_REPOSITORY_CONFIG" },
    { "repository-cache", FLAG_STRING, FIELD(repository_cache), "where repository indexes are kept",
      .placeholder = "FOLDER", .variable = "HELM_REPOSITORY_CACHE" },
    { "registry-config", FLAG_STRING, FIELD(registry_config), "the credentials for OCI registries",
      .placeholder = "FILE", .variable = "HELM_REGISTRY_CONFIG" },
    { "content-cache", FLAG_STRING, FIELD(content_cache), "where downloaded charts are kept", .placeholder = "FOLDER",
      .variable = "HELM_CONTENT_CACHE" },
    { "color", FLAG_CHOICE, FIELD(color), "when to use colour", .variable = "HELM_COLOR", .old_name = "colour",
      .choices = color_modes },
    { "debug", FLAG_BOOL, FIELD(debug), "print more detail", .variable = "HELM_DEBUG" },
    { "help", FLAG_BOOL, FIELD(help), "describe the command", 'h' },
    { .type = FLAG_GROUP, .group = logger_flags },
    { 0 },
};

static const char *helm_home(struct arena *arena, const char *own_variable, const char *xdg_variable,
                             const char *usual_folder)
{
    if (environment_get(own_variable))
        return environment_get(own_variable);
    const char *base = environment_get(xdg_variable), *home = environment_get("HOME");
    return path_join(arena, base ? base : path_join(arena, home ? home : ".", usual_folder), "helm");
}

static void default_path(const char **path, struct arena *arena, const char *folder, const char *name)
{
    if (!*path || !**path)
        *path = path_join(arena, folder, name);
}

static struct strings variables_for_plugins(struct arena *arena, const void *options)
{
    return helm_variables(arena, options);
}

void global_options_finish(struct global_options *options, struct arena *arena)
{
    options->driver = environment_get("HELM_DRIVER");
    options->cache_home = helm_home(arena, "HELM_CACHE_HOME", "XDG_CACHE_HOME", CACHE_FOLDER);
    options->config_home = helm_home(arena, "HELM_CONFIG_HOME", "XDG_CONFIG_HOME", CONFIG_FOLDER);
    options->data_home = helm_home(arena, "HELM_DATA_HOME", "XDG_DATA_HOME", DATA_FOLDER);
    default_path(&options->repository_config, arena, options->config_home, "repositories.yaml");
    default_path(&options->registry_config, arena, options->config_home, "registry/config.json");
    default_path(&options->repository_cache, arena, options->cache_home, "repository");
    default_path(&options->content_cache, arena, options->cache_home, "content");

    options->plugins = arena_make(arena, struct plugin_catalog);
    *options->plugins =
        (struct plugin_catalog){ arena, environment_get("HELM_PLUGINS"), variables_for_plugins, options };
    default_path(&options->plugins->folders, arena, options->data_home, "plugins");

    /* The variable is split at commas, but the flag is not: a group's name may hold them. */
    if (options->kube.as_groups.count)
        return;
    for (struct text rest = text_of(environment_get("HELM_KUBEASGROUPS")), group; text_split(&group, &rest, ',');) {
        if (group.length)
            vector_push(arena, &options->kube.as_groups, arena_string(arena, group));
    }
}

bool global_options_use_color(const struct global_options *options, int descriptor)
{
    if (options->color != COLOR_AUTO)
        return options->color == COLOR_ALWAYS;
    return !environment_get("NO_COLOR") && !string_equal(environment_get("TERM"), "dumb") && isatty(descriptor);
}
