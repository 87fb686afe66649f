#include "kube/kubeconfig.h"

#include "base/file.h"
#include "base/process.h"
#include "base/utf8.h"
#include "value/fields.h"
#include "value/yaml.h"

#define MAX_FILE_SIZE (64 * MIB)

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
    const struct map *settings;
    struct fields_reader reader;
};

static const char *string_in(struct entry *entry, const char *key)
{
    return fields_given_string(&entry->reader, entry->settings, key);
}

static const char *path_in(struct entry *entry, const char *key)
{
    struct arena *arena = entry->reader.arena;
    const char *path = string_in(entry, key);
    if (!path || path[0] == '/')
        return path;
    return arena_printf(arena, "%s/%s", path_folder(arena, text_of(entry->path)), path);
}

static int check_entry(const struct entry *entry, const char *prefix, struct error **error)
{
    if (!entry->reader.malformed)
        return 0;
    return error_set(error, "%s: %s \"%s\": %s%s: %s", entry->path, entry->kind, entry->name, prefix,
                     entry->reader.malformed, entry->reader.problem);
}

static int read_cluster(struct kubeconfig_cluster *out, struct entry *entry, struct error **error)
{
    out->server = string_in(entry, "server");
    out->tls_server_name = string_in(entry, "tls-server-name");
    out->proxy_url = string_in(entry, "proxy-url");
    out->authority_file = path_in(entry, "certificate-authority");
    out->authority_data = string_in(entry, "certificate-authority-data");
    out->insecure = fields_bool(&entry->reader, entry->settings, "insecure-skip-tls-verify");
    out->disable_compression = fields_bool(&entry->reader, entry->settings, "disable-compression");
    out->extensions = map_get(entry->settings, "extensions");
    return check_entry(entry, "", error);
}

static int read_exec(struct kubeconfig_exec *out, struct entry *entry, struct error **error)
{
    out->api_version = string_in(entry, "apiVersion");
    out->command = string_in(entry, "command");
    if (out->command && strchr(out->command, '/'))
        out->command = path_in(entry, "command");
    out->arguments = fields_strings(&entry->reader, entry->settings, "args");
    out->environment = map_get(entry->settings, "env");
    out->install_hint = string_in(entry, "installHint");
    out->interactive_mode = string_in(entry, "interactiveMode");
    out->provide_cluster_info = fields_bool(&entry->reader, entry->settings, "provideClusterInfo");
    return check_entry(entry, "exec.", error);
}

static int read_user(struct kubeconfig_user *out, struct entry *entry, struct error **error)
{
    out->certificate_file = path_in(entry, "client-certificate");
    out->certificate_data = string_in(entry, "client-certificate-data");
    out->key_file = path_in(entry, "client-key");
    out->key_data = string_in(entry, "client-key-data");
    out->token = string_in(entry, "token");
    out->token_file = path_in(entry, "tokenFile");
    out->username = string_in(entry, "username");
    out->password = string_in(entry, "password");
    out->as_user = string_in(entry, "as");
    out->as_uid = string_in(entry, "as-uid");
    out->as_groups = fields_strings(&entry->reader, entry->settings, "as-groups");
    out->as_extra = map_get(entry->settings, "as-user-extra");
    out->auth_provider = map_get(entry->settings, "auth-provider");

    struct entry exec = *entry;
    exec.settings = fields_map(&entry->reader, entry->settings, "exec");
    out->has_exec = exec.settings != NULL;
    return check_entry(entry, "", error) < 0 ? -1 : read_exec(&out->exec, &exec, error);
}

/* The first file that has the name supplies the whole entry. If none has, the entry has no path and no settings. */
static struct entry find_entry(const struct reader *reader, const char *kind, const char *name)
{
    const char *plural = arena_printf(reader->arena, "%ss", kind);
    vector_each(document, &reader->documents) {
        struct value entries = value_at(document->root, plural);
        for (size_t i = 0; entries.kind == VALUE_LIST && i < entries.list->count; i++) {
            struct value item = entries.list->items[i], settings = value_at(item, kind);
            if (text_is(value_text(value_at(item, "name")), name))
                return (struct entry){
                    kind, name, document->path, settings.kind == VALUE_MAP ? settings.map : NULL, { reader->arena }
                };
        }
    }
    return (struct entry){ kind, name, .reader = { reader->arena } };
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
    out->context.cluster = string_in(&context, "cluster");
    out->context.user = string_in(&context, "user");
    out->context.namespace = string_in(&context, "namespace");
    if (check_entry(&context, "", error) < 0)
        return -1;

    struct entry cluster = find_entry(reader, "cluster", out->context.cluster);
    struct entry user = find_entry(reader, "user", out->context.user);
    out->has_cluster = cluster.path != NULL;
    return read_cluster(&out->cluster, &cluster, error) < 0 ? -1 : read_user(&out->user, &user, error);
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
