#include "kube/kubeconfig.h"

#include "base/file.h"
#include "base/process.h"
#include "base/utf8.h"
#include "value/yaml.h"

#define MAX_FILE_SIZE (64 * MIB)

enum setting_type {
    SETTING_STRING,
    SETTING_PATH,
    SETTING_COMMAND, /* a path only if it has a slash */
    SETTING_BOOL,
    SETTING_STRINGS,
    SETTING_VALUE,
};

struct setting {
    const char *key;
    enum setting_type type;
    size_t offset;
};

#define CLUSTER(field) offsetof(struct kubeconfig_cluster, field)
static const struct setting cluster_settings[] = {
    { "server", SETTING_STRING, CLUSTER(server) },
    { "tls-server-name", SETTING_STRING, CLUSTER(tls_server_name) },
    { "proxy-url", SETTING_STRING, CLUSTER(proxy_url) },
    { "certificate-authority", SETTING_PATH, CLUSTER(authority_file) },
    { "certificate-authority-data", SETTING_STRING, CLUSTER(authority_data) },
    { "insecure-skip-tls-verify", SETTING_BOOL, CLUSTER(insecure) },
    { "disable-compression", SETTING_BOOL, CLUSTER(disable_compression) },
    { "extensions", SETTING_VALUE, CLUSTER(extensions) },
    { 0 },
};

#define USER(field) offsetof(struct kubeconfig_user, field)
static const struct setting user_settings[] = {
    { "client-certificate", SETTING_PATH, USER(certificate_file) },
    { "client-certificate-data", SETTING_STRING, USER(certificate_data) },
    { "client-key", SETTING_PATH, USER(key_file) },
    { "client-key-data", SETTING_STRING, USER(key_data) },
    { "token", SETTING_STRING, USER(token) },
    { "tokenFile", SETTING_PATH, USER(token_file) },
    { "username", SETTING_STRING, USER(username) },
    { "password", SETTING_STRING, USER(password) },
    { "as", SETTING_STRING, USER(as_user) },
    { "as-uid", SETTING_STRING, USER(as_uid) },
    { "as-groups", SETTING_STRINGS, USER(as_groups) },
    { "as-user-extra", SETTING_VALUE, USER(as_extra) },
    { "auth-provider", SETTING_VALUE, USER(auth_provider) },
    { "exec.apiVersion", SETTING_STRING, USER(exec.api_version) },
    { "exec.command", SETTING_COMMAND, USER(exec.command) },
    { "exec.args", SETTING_STRINGS, USER(exec.arguments) },
    { "exec.env", SETTING_VALUE, USER(exec.environment) },
    { "exec.installHint", SETTING_STRING, USER(exec.install_hint) },
    { "exec.interactiveMode", SETTING_STRING, USER(exec.interactive_mode) },
    { "exec.provideClusterInfo", SETTING_BOOL, USER(exec.provide_cluster_info) },
    { 0 },
};

static const struct setting context_settings[] = {
    { "cluster", SETTING_STRING, offsetof(struct kubeconfig_context, cluster) },
    { "user", SETTING_STRING, offsetof(struct kubeconfig_context, user) },
    { "namespace", SETTING_STRING, offsetof(struct kubeconfig_context, namespace) },
    { 0 },
};

struct document {
    const char *path;
    struct value root;
};

struct reader {
    struct arena *arena;
    VECTOR(struct document) documents;
};

/* One named cluster, user or context. */
struct entry {
    const char *kind, *name, *path;
    struct value settings;
};

static const char *resolve_path(struct arena *arena, const struct entry *entry, const char *path)
{
    if (path[0] == '/')
        return path;
    return arena_printf(arena, "%s/%s", path_folder(arena, text_of(entry->path)), path);
}

static int read_strings(struct strings *out, struct arena *arena, struct value value, struct error **error)
{
    if (value.kind != VALUE_LIST)
        return error_set(error, "must be a list");
    for (size_t i = 0; i < value.list->count; i++) {
        if (value.list->items[i].kind != VALUE_STRING)
            return error_set(error, "item %zu must be a string; put it in quotes", i + 1);
        vector_push(arena, out, arena_string(arena, value_text(value.list->items[i])));
    }
    return 0;
}

static int read_setting(void *out, struct arena *arena, const struct entry *entry, const struct setting *setting,
                        struct error **error)
{
    struct value value = value_at(entry->settings, setting->key);
    if (value.kind == VALUE_NIL || (value.kind == VALUE_STRING && value.length == 0))
        return 0;

    switch (setting->type) {
    case SETTING_VALUE:
        *(struct value *)out = value;
        return 0;
    case SETTING_STRINGS:
        return read_strings(out, arena, value, error);
    case SETTING_BOOL:
        if (value.kind != VALUE_BOOL)
            return error_set(error, "must be true or false");
        *(bool *)out = value.boolean;
        return 0;
    default:
        if (value.kind != VALUE_STRING)
            return error_set(error, "must be a string; put it in quotes");
        const char *string = arena_string(arena, value_text(value));
        bool is_path = setting->type == SETTING_PATH || (setting->type == SETTING_COMMAND && strchr(string, '/'));
        *(const char **)out = is_path ? resolve_path(arena, entry, string) : string;
        return 0;
    }
}

static int read_entry(void *out, struct arena *arena, const struct entry *entry, const struct setting *settings,
                      struct error **error)
{
    for (const struct setting *setting = settings; setting->key; setting++) {
        if (read_setting((char *)out + setting->offset, arena, entry, setting, error) < 0)
            return error_wrap(error, "%s: %s \"%s\": %s", entry->path, entry->kind, entry->name, setting->key);
    }
    return 0;
}

/* The first file that has the name supplies the whole entry. If none has, the entry has no path and no settings. */
static struct entry find_entry(const struct reader *reader, const char *kind, const char *name)
{
    const char *plural = arena_printf(reader->arena, "%ss", kind);
    vector_each(document, &reader->documents) {
        struct value entries = value_at(document->root, plural);
        for (size_t i = 0; entries.kind == VALUE_LIST && i < entries.list->count; i++) {
            struct value item = entries.list->items[i];
            if (text_is(value_text(value_at(item, "name")), name))
                return (struct entry){ kind, name, document->path, value_at(item, kind) };
        }
    }
    return (struct entry){ kind, name };
}

static int read_document(struct reader *reader, const char *path, struct error **error)
{
    struct text contents;
    struct value root;
    struct yaml_options options = { .name = path };
    if (file_read(&contents, reader->arena, path, MAX_FILE_SIZE, error) < 0 ||
        yaml_read(&root, reader->arena, utf8_from_file(reader->arena, contents), &options, error) < 0)
        return -1;
    if (root.kind != VALUE_MAP && root.kind != VALUE_NIL)
        return error_set(error, "%s is not a kubeconfig, which is YAML with clusters, users and contexts%s", path,
                         root.kind == VALUE_STRING ? "; is it still in base64?" : "");
    if (root.kind == VALUE_MAP)
        vector_push(reader->arena, &reader->documents, (struct document){ path, root });
    return 0;
}

static void list_paths(struct strings *out, struct arena *arena)
{
    const char *list = environment_get("KUBECONFIG"), *home = environment_get("HOME");
    if (!list) {
        vector_push(arena, out, path_join(arena, home ? home : "", ".kube/config"));
        return;
    }
    for (struct text rest = text_of(list), part; text_split(&part, &rest, ':');) {
        const char *path = arena_string(arena, part);
        if (*path && !strings_contain(out, path))
            vector_push(arena, out, path);
    }
}

static const char *current_context(const struct reader *reader)
{
    vector_each(document, &reader->documents) {
        struct text name = value_text(value_at(document->root, "current-context"));
        if (name.length)
            return arena_string(reader->arena, name);
    }
    return NULL;
}

static int read_context(struct kubeconfig *out, const struct reader *reader, struct error **error)
{
    struct arena *arena = reader->arena;
    struct entry context = find_entry(reader, "context", out->context_name);
    if (!context.path)
        return error_set(error, "context \"%s\" does not exist in %s; choose another with --kube-context",
                         out->context_name, strings_join(arena, &out->sought, " or "));
    if (read_entry(&out->context, arena, &context, context_settings, error) < 0)
        return -1;

    struct entry cluster = find_entry(reader, "cluster", out->context.cluster);
    struct entry user = find_entry(reader, "user", out->context.user);
    out->has_cluster = cluster.path != NULL;
    out->user.has_exec = value_at(user.settings, "exec").kind != VALUE_NIL;
    if (read_entry(&out->cluster, arena, &cluster, cluster_settings, error) < 0)
        return -1;
    return read_entry(&out->user, arena, &user, user_settings, error);
}

int kubeconfig_read(struct kubeconfig *out, struct arena *arena, const char *path, const char *context,
                    struct error **error)
{
    *out = (struct kubeconfig){ 0 };
    if (path)
        vector_push(arena, &out->sought, path);
    else
        list_paths(&out->sought, arena);

    struct reader reader = { .arena = arena };
    vector_each(each, &out->sought) {
        cleanup_error struct error *failure = NULL;
        if (read_document(&reader, *each, &failure) == 0)
            vector_push(arena, &out->found, *each);
        else if (path || !error_is(failure, ERROR_NOT_FOUND))
            return error_take(error, &failure);
    }

    out->is_empty = reader.documents.count == 0;
    out->context_name = context ? context : current_context(&reader);
    return out->context_name ? read_context(out, &reader, error) : 0;
}
