#include "kube/plugin.h"

#include "base/process.h"
#include "base/utf8.h"
#include "value/json.h"
#include "value/yaml.h"

#include <unistd.h>

#define VERSION_STABLE "client.authentication.k8s.io/v1"
#define VERSION_BETA "client.authentication.k8s.io/v1beta1"
#define CLUSTER_EXTENSION "client.authentication.k8s.io/exec"
#define UNATTENDED_TIMEOUT SECONDS(60)

static int choose_interactive(bool *out, const struct kubeconfig_exec *exec, struct error **error)
{
    const char *mode = exec->interactive_mode;
    if (!mode && string_equal(exec->api_version, VERSION_BETA))
        mode = "IfAvailable";
    if (!string_equal(mode, "Never") && !string_equal(mode, "IfAvailable") && !string_equal(mode, "Always"))
        return error_set(error, "exec.interactiveMode must be Never, IfAvailable or Always");

    *out = !string_equal(mode, "Never") && isatty(STDIN_FILENO);
    if (!*out && string_equal(mode, "Always"))
        return error_set(error, "exec.interactiveMode is Always, but standard input is not a terminal");
    return 0;
}

static void set_if(struct map *map, const char *key, bool condition, struct value value)
{
    if (condition)
        map_set(map, text_of(key), value);
}

static struct value describe_cluster(struct arena *arena, const struct kubeconfig_cluster *cluster,
                                     struct text authorities)
{
    struct map *map = map_new(arena);
    set_if(map, "server", true, value_cstring(cluster->server));
    set_if(map, "tls-server-name", cluster->tls_server_name, value_cstring(cluster->tls_server_name));
    set_if(map, "insecure-skip-tls-verify", cluster->insecure, value_bool(true));
    set_if(map, "certificate-authority-data", authorities.length, value_bytes(authorities));
    set_if(map, "proxy-url", cluster->proxy_url, value_cstring(cluster->proxy_url));
    set_if(map, "disable-compression", cluster->disable_compression, value_bool(true));
    for (size_t i = 0; cluster->extensions.kind == VALUE_LIST && i < cluster->extensions.list->count; i++) {
        struct value item = cluster->extensions.list->items[i];
        set_if(map, "config", text_is(value_text(value_at(item, "name")), CLUSTER_EXTENSION),
               value_at(item, "extension"));
    }
    return value_map(map);
}

static int add_exec_info(struct kube_plugin *plugin, struct arena *arena, const struct kubeconfig *file,
                         struct text authorities, struct error **error)
{
    struct map *info = map_new(arena), *spec = map_new(arena);
    map_set(info, TEXT("apiVersion"), value_cstring(plugin->api_version));
    map_set(info, TEXT("kind"), value_cstring("ExecCredential"));
    map_set(info, TEXT("spec"), value_map(spec));
    map_set(spec, TEXT("interactive"), value_bool(plugin->interactive));
    if (file->user.exec.provide_cluster_info)
        map_set(spec, TEXT("cluster"), describe_cluster(arena, &file->cluster, authorities));

    cleanup_buffer struct buffer variable = { 0 };
    buffer_add_string(&variable, "KUBERNETES_EXEC_INFO=");
    if (json_write(&variable, value_map(info), 0, error) < 0)
        return -1;
    vector_push(arena, &plugin->environment, buffer_finish(&variable, arena).data);
    return 0;
}

static int add_variables(struct kube_plugin *plugin, struct arena *arena, struct value variables, struct error **error)
{
    for (size_t i = 0; variables.kind == VALUE_LIST && i < variables.list->count; i++) {
        struct text name = value_text(value_at(variables.list->items[i], "name"));
        struct value value = value_at(variables.list->items[i], "value");
        if (!name.length || (value.kind != VALUE_STRING && value.kind != VALUE_NIL))
            return error_set(error, "exec.env: item %zu needs a name, and a value that is a string", i + 1);
        vector_push(arena, &plugin->environment,
                    arena_printf(arena, "%.*s=%.*s", TEXT_ARG(name), TEXT_ARG(value_text(value))));
    }
    return 0;
}

int kube_plugin_prepare(struct kube_plugin *out, struct arena *arena, const struct kubeconfig *file,
                        struct text authorities, struct error **error)
{
    const struct kubeconfig_exec *exec = &file->user.exec;
    if (!exec->command)
        return error_set(error, "exec has no command");
    if (!string_equal(exec->api_version, VERSION_STABLE) && !string_equal(exec->api_version, VERSION_BETA))
        return error_set(error, "exec.apiVersion must be " VERSION_STABLE " or v1beta1; write the kubeconfig again "
                                "with a newer version of your provider's tool");

    *out = (struct kube_plugin){ .api_version = exec->api_version, .install_hint = exec->install_hint };
    /* Whatever its interactiveMode, it may be waiting for a person to log in with a browser. */
    out->timeout = isatty(STDIN_FILENO) || isatty(STDERR_FILENO) ? 0 : UNATTENDED_TIMEOUT;
    vector_push(arena, &out->command, exec->command);
    vector_each(argument, &exec->arguments)
        vector_push(arena, &out->command, *argument);
    if (choose_interactive(&out->interactive, exec, error) < 0 ||
        add_variables(out, arena, exec->environment, error) < 0)
        return -1;
    return add_exec_info(out, arena, file, authorities, error);
}

static int read_reply(struct kube_credential *out, struct arena *arena, const struct kube_plugin *plugin,
                      struct text output, struct error **error)
{
    struct value reply = { 0 };
    output = utf8_from_file(arena, arena_text(arena, output));
    if (json_read(&reply, arena, output, 0, NULL) < 0 &&
        yaml_read(&reply, arena, output, &(struct yaml_options){ 0 }, NULL) < 0)
        reply = VALUE_NONE;
    if (!text_is(value_text(value_at(reply, "apiVersion")), plugin->api_version))
        return error_set(error, "it did not print an ExecCredential of version %s", plugin->api_version);

    struct text token = value_text(value_at(reply, "status.token"));
    struct text expiry = value_text(value_at(reply, "status.expirationTimestamp"));
    *out = (struct kube_credential){
        .authorization = token.length ? arena_printf(arena, "Bearer %.*s", TEXT_ARG(token)) : NULL,
        .certificate = value_text(value_at(reply, "status.clientCertificateData")),
        .key = value_text(value_at(reply, "status.clientKeyData")),
    };
    if (!out->certificate.length != !out->key.length)
        return error_set(error, "it gave only one of clientCertificateData and clientKeyData");
    if (!out->authorization && !out->certificate.length)
        return error_set(error, "it gave neither a token nor a certificate");
    if (expiry.length && !timestamp_parse(&out->expiry, expiry))
        return error_set(error, "its expirationTimestamp is not an RFC 3339 time");
    return 0;
}

int kube_plugin_run(struct kube_credential *out, struct arena *arena, const struct kube_plugin *plugin,
                    const struct pipe *dismissal, struct error **error)
{
    struct process process = {
        .arguments = plugin->command,
        .environment = plugin->environment,
        .inherit_input = plugin->interactive,
        .output_limit = MIB,
        .timeout = plugin->timeout,
        .dismissal = dismissal,
    };
    cleanup_buffer struct buffer output = { 0 };
    cleanup_error struct error *failure = NULL;
    if (process_run(&output, &process, &failure) == 0 &&
        read_reply(out, arena, plugin, buffer_text(&output), &failure) == 0)
        return 0;

    /* A new error, so that a missing program is not taken for a missing object. */
    const char *program = plugin->command.items[0];
    if (!error_is(failure, ERROR_NOT_FOUND))
        return error_set(error, "the credential plugin %s failed: %s", program, failure->message);
    struct text hint = text_trim(text_of(plugin->install_hint));
    return error_set(error, "the credential plugin %s was not found; install it, or correct the kubeconfig%s%.*s",
                     program, hint.length ? "\n" : "", TEXT_ARG(hint));
}
