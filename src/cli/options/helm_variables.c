#include "cli/options/helm_variables.h"

#include "base/file.h"
#include "base/process.h"

#include <stdlib.h>

#define OWN_EXECUTABLE "/proc/self/exe"
#define HELM_BURST_LIMIT 100

/* A plugin may change its folder or its PATH before it calls us. */
static const char *own_path(struct arena *arena, const char *program)
{
    if (file_exists(OWN_EXECUTABLE))
        return path_real(arena, OWN_EXECUTABLE);
    return strchr(program, '/') ? path_real(arena, program) : program;
}

struct strings helm_variables(struct arena *arena, const struct global_options *options)
{
    const struct kube_options *kube = &options->kube;
    const char *max_history = environment_get("HELM_MAX_HISTORY");
    const struct {
        const char *name, *value;
    } settings[] = {
        { "HELM_BIN", own_path(arena, options->program) },
        { "HELM_BURST_LIMIT", arena_printf(arena, "%d", kube->burst_limit ? kube->burst_limit : HELM_BURST_LIMIT) },
        { "HELM_CACHE_HOME", options->cache_home },
        { "HELM_CONFIG_HOME", options->config_home },
        { "HELM_CONTENT_CACHE", options->content_cache },
        { "HELM_DATA_HOME", options->data_home },
        { "HELM_DEBUG", options->debug ? "true" : "false" },
        { "HELM_KUBEAPISERVER", kube->server },
        { "HELM_KUBEASGROUPS", strings_join(arena, &kube->as_groups, ",") },
        { "HELM_KUBEASUSER", kube->as_user },
        { "HELM_KUBECAFILE", kube->ca_file },
        { "HELM_KUBECONTEXT", kube->context },
        { "HELM_KUBEINSECURE_SKIP_TLS_VERIFY", kube->insecure ? "true" : "false" },
        { "HELM_KUBETLS_SERVER_NAME", kube->tls_server_name },
        { "HELM_KUBETOKEN", kube->token },
        { "HELM_MAX_HISTORY", max_history ? max_history : "10" },
        { "HELM_NAMESPACE", kube_namespace(arena, kube) },
        { "HELM_PLUGINS", options->plugins->folders },
        { "HELM_QPS", arena_printf(arena, "%.2f", kube->qps ? strtod(kube->qps, NULL) : 0) },
        { "HELM_REGISTRY_CONFIG", options->registry_config },
        { "HELM_REPOSITORY_CACHE", options->repository_cache },
        { "HELM_REPOSITORY_CONFIG", options->repository_config },
    };

    struct strings variables = { 0 };
    for (size_t i = 0; i < ARRAY_LENGTH(settings); i++)
        vector_push(arena, &variables, arena_printf(arena, "%s=%s", settings[i].name, text_of(settings[i].value).data));
    if (kube->kubeconfig && *kube->kubeconfig)
        vector_push(arena, &variables, arena_printf(arena, "KUBECONFIG=%s", kube->kubeconfig));
    return variables;
}
