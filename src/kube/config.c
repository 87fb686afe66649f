#include "kube/config.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/process.h"
#include "base/utf8.h"
#include "http/url.h"
#include "kube/kubeconfig.h"
#include "kube/plugin.h"

#define ACCOUNT_FOLDER "/var/run/secrets/kubernetes.io/serviceaccount"
#define MAX_PEM_SIZE (16 * MIB)

/* An empty flag is one that was not given. */
static const char *given(const char *string)
{
    return string && *string ? string : NULL;
}

static bool is_in_pod(void)
{
    return environment_get("KUBERNETES_SERVICE_HOST") && environment_get("KUBERNETES_SERVICE_PORT") &&
           file_exists(ACCOUNT_FOLDER "/token");
}

static const char *pod_namespace(struct arena *arena)
{
    struct text contents;
    if (environment_get("POD_NAMESPACE"))
        return environment_get("POD_NAMESPACE");
    if (file_read(&contents, arena, ACCOUNT_FOLDER "/namespace", KIB, NULL) < 0)
        return NULL;
    return given(arena_string(arena, text_trim(contents)));
}

const char *kube_namespace(struct arena *arena, const struct kube_options *options)
{
    if (given(options->namespace))
        return options->namespace;

    /* A broken kubeconfig is reported by whatever needs the cluster. */
    struct kubeconfig file;
    kubeconfig_read(&file, arena, given(options->kubeconfig), given(options->context), NULL);
    if (file.context.namespace)
        return file.context.namespace;
    const char *name = is_in_pod() ? pod_namespace(arena) : NULL;
    return name ? name : "default";
}

static void use_service_account(struct kubeconfig *file, struct arena *arena)
{
    const char *host = environment_get("KUBERNETES_SERVICE_HOST"), *port = environment_get("KUBERNETES_SERVICE_PORT");
    file->user = (struct kubeconfig_user){ .token_file = ACCOUNT_FOLDER "/token" };
    file->cluster = (struct kubeconfig_cluster){
        .server = arena_printf(arena, strchr(host, ':') ? "https://[%s]:%s" : "https://%s:%s", host, port),
        .authority_file = file_exists(ACCOUNT_FOLDER "/ca.crt") ? ACCOUNT_FOLDER "/ca.crt" : NULL,
    };
}

static void apply_flags(struct kubeconfig *file, const struct kube_options *options)
{
    struct kubeconfig_cluster *cluster = &file->cluster;
    struct kubeconfig_user *user = &file->user;
    if (given(options->server))
        cluster->server = options->server;
    if (given(options->server) || given(options->tls_server_name))
        cluster->tls_server_name = given(options->tls_server_name);
    if (given(options->ca_file) || options->insecure) {
        cluster->authority_file = given(options->ca_file);
        cluster->authority_data = NULL;
        cluster->insecure = options->insecure;
    }
    if (given(options->token)) {
        user->token = options->token;
        user->token_file = user->username = user->password = NULL;
    }
    if (given(options->as_user))
        user->as_user = options->as_user;
    if (options->as_groups.count)
        user->as_groups = options->as_groups;
}

static int explain_missing_server(const struct kubeconfig *file, struct arena *arena, struct error **error)
{
    if (!file->found.count)
        return error_set(error, "no kubeconfig found (tried %s); name one with --kubeconfig or KUBECONFIG",
                         strings_join(arena, &file->sought, ", "));
    const char *paths = strings_join(arena, &file->found, ", ");
    if (file->is_empty)
        return error_set(error, "the kubeconfig (%s) is empty", paths);
    if (!file->context_name)
        return error_set(error, "the kubeconfig (%s) has no current-context; choose one with --kube-context", paths);
    return error_set(error, "the kubeconfig (%s) %s cluster \"%s\" of context \"%s\"", paths,
                     file->has_cluster ? "gives no server for" : "does not define",
                     file->context.cluster ? file->context.cluster : "", file->context_name);
}

static int check_combinations(const struct kubeconfig *file, struct error **error)
{
    const struct kubeconfig_cluster *cluster = &file->cluster;
    const struct kubeconfig_user *user = &file->user;
    const struct {
        bool holds;
        const char *problem;
    } mistakes[] = {
        { cluster->authority_file && cluster->authority_data,
          "certificate-authority and certificate-authority-data are both set; keep one" },
        { cluster->insecure && (cluster->authority_file || cluster->authority_data),
          "a certificate authority and insecure-skip-tls-verify are both set; keep one" },
        { user->certificate_file && user->certificate_data,
          "client-certificate and client-certificate-data are both set; keep one" },
        { user->key_file && user->key_data, "client-key and client-key-data are both set; keep one" },
        { (user->certificate_file || user->certificate_data) && !user->key_file && !user->key_data,
          "the client certificate needs client-key or client-key-data" },
        { user->token && (user->username || user->password), "a token and a password are both set; keep one" },
        { user->has_exec && user->auth_provider.kind != VALUE_NIL, "exec and auth-provider are both set; keep one" },
        { !user->as_user && (user->as_uid || user->as_groups.count || user->as_extra.kind != VALUE_NIL),
          "impersonating a UID, groups or extras needs a user too: set `as` or --kube-as-user" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(mistakes); i++) {
        if (mistakes[i].holds)
            return error_set(error, "%s", mistakes[i].problem);
    }
    return 0;
}

static int read_pem(struct text *out, struct arena *arena, const char *setting, const char *path, const char *data,
                    struct error **error)
{
    cleanup_buffer struct buffer decoded = { 0 };
    if (!path && !data)
        return 0;
    if (path && file_read(out, arena, path, MAX_PEM_SIZE, error) < 0)
        return error_wrap(error, "%s", setting);
    if (data && base64_decode(&decoded, text_of(data), error) < 0)
        return error_wrap(error, "%s-data", setting);

    *out = utf8_from_file(arena, path ? *out : buffer_finish(&decoded, arena));
    if (text_find(*out, TEXT("-----BEGIN ")) == TEXT_NOT_FOUND)
        return error_set(error, "%s%s%s is not in PEM form", setting, path ? " " : "-data", path ? path : "");
    return 0;
}

static int load_route(struct kube_config *out, struct arena *arena, const struct kubeconfig_cluster *cluster,
                      struct error **error)
{
    const char *address = cluster->server;
    if (!strstr(address, "://")) {
        bool speaks_tls = cluster->authority_file || cluster->authority_data || cluster->insecure;
        address = arena_printf(arena, "%s://%s", speaks_tls ? "https" : "http", address);
    }
    struct url server, proxy;
    if (url_parse(&server, arena, address, error) < 0)
        return error_wrap(error, "server");
    if (!url_is_http(&server))
        return error_set(error, "server must start with https:// or http://");
    struct text label = text_of(url_label(arena, &server));
    while (text_has_suffix(label, TEXT("/")))
        label.length--;

    if (cluster->proxy_url && url_parse(&proxy, arena, cluster->proxy_url, error) < 0)
        return error_wrap(error, "proxy-url");
    if (cluster->proxy_url && !url_is_http(&proxy) && !string_equal(proxy.scheme, "socks5"))
        return error_set(error, "proxy-url must start with http://, https:// or socks5://");

    out->server = arena_string(arena, label);
    out->proxy = arena_strdup(arena, cluster->proxy_url ? cluster->proxy_url : url_proxy(&server));
    /* Over loopback, compressing costs both sides more than it saves. */
    out->compress = !cluster->disable_compression && (*out->proxy || !url_is_loopback(&server));
    return 0;
}

static void load_impersonation(struct strings *out, struct arena *arena, const struct kubeconfig_user *user)
{
    if (user->as_user)
        vector_push(arena, out, arena_printf(arena, "Impersonate-User: %s", user->as_user));
    if (user->as_uid)
        vector_push(arena, out, arena_printf(arena, "Impersonate-Uid: %s", user->as_uid));
    vector_each(group, &user->as_groups)
        vector_push(arena, out, arena_printf(arena, "Impersonate-Group: %s", *group));
    if (user->as_extra.kind != VALUE_MAP)
        return;
    map_each(extra, user->as_extra.map) {
        cleanup_buffer struct buffer key = { 0 };
        url_encode(&key, extra->key);
        for (size_t i = 0; extra->value.kind == VALUE_LIST && i < extra->value.list->count; i++) {
            struct text value = value_text(extra->value.list->items[i]);
            vector_push(arena, out,
                        arena_printf(arena, "Impersonate-Extra-%s: %.*s", buffer_string(&key), TEXT_ARG(value)));
        }
    }
}

static const char *bearer(struct arena *arena, struct text token)
{
    return arena_printf(arena, "Bearer %.*s", TEXT_ARG(text_trim(token)));
}

/* Of the old built-in providers only oidc is left in Kubernetes. Its token is used, but not renewed. */
static int load_provider(struct kube_config *out, struct arena *arena, struct value provider, struct error **error)
{
    struct text name = value_text(value_at(provider, "name"));
    struct text token = value_text(value_at(provider, "config.id-token"));
    if (!text_is(name, "oidc") || !token.length)
        return error_set(error, "auth-provider \"%.*s\" is not supported; use your provider's exec plugin instead",
                         TEXT_ARG(name));
    out->authorization = bearer(arena, token);
    return 0;
}

static int load_user(struct kube_config *out, struct arena *arena, const struct kubeconfig *file, struct error **error)
{
    const struct kubeconfig_user *user = &file->user;
    struct http_tls *tls = &out->tls;
    if (read_pem(&tls->certificate, arena, "client-certificate", user->certificate_file, user->certificate_data,
                 error) < 0)
        return -1;
    if (tls->certificate.length && read_pem(&tls->key, arena, "client-key", user->key_file, user->key_data, error) < 0)
        return -1;

    out->token_file = user->token_file;
    if (user->token)
        out->authorization = bearer(arena, text_of(user->token));
    else if (user->username || user->password)
        out->authorization = http_basic_authorization(arena, user->username, user->password);

    if (out->authorization || out->token_file || tls->certificate.length)
        return 0;
    if (user->auth_provider.kind != VALUE_NIL)
        return load_provider(out, arena, user->auth_provider, error);
    return user->has_exec ? kube_plugin_prepare(&out->plugin, arena, file, tls->authorities, error) : 0;
}

static int load(struct kube_config *out, struct arena *arena, const struct kubeconfig *file, struct error **error)
{
    const struct kubeconfig_cluster *cluster = &file->cluster;
    if (check_combinations(file, error) < 0 || load_route(out, arena, cluster, error) < 0)
        return -1;
    load_impersonation(&out->impersonation, arena, &file->user);

    /* Credentials never travel in the clear. */
    if (!text_has_prefix(text_of(out->server), TEXT("https://")))
        return 0;
    out->tls.server_name = arena_strdup(arena, cluster->tls_server_name);
    out->tls.insecure = cluster->insecure;
    if (read_pem(&out->tls.authorities, arena, "certificate-authority", cluster->authority_file,
                 cluster->authority_data, error) < 0)
        return -1;
    return load_user(out, arena, file, error);
}

int kube_config_load(struct kube_config *out, struct arena *arena, const struct kube_options *options,
                     struct error **error)
{
    struct kubeconfig file;
    if (kubeconfig_read(&file, arena, given(options->kubeconfig), given(options->context), error) < 0)
        return error_wrap(error, "reading the kubeconfig");

    *out = (struct kube_config){ .origin = "the --kube flags" };
    if (!file.cluster.server && !given(options->server) && is_in_pod()) {
        use_service_account(&file, arena);
        out->origin = "the pod's service account";
    } else if (file.context_name) {
        out->origin = arena_printf(arena, "kubeconfig context \"%s\"", file.context_name);
    }
    apply_flags(&file, options);
    if (!file.cluster.server)
        return explain_missing_server(&file, arena, error);
    if (load(out, arena, &file, error) < 0)
        return error_wrap(error, "%s", out->origin);
    return 0;
}
