#include "source/repo/repository_list.h"

#include "base/file.h"
#include "base/utf8.h"
#include "value/fields.h"
#include "value/yaml.h"

#define LIST_LIMIT (16 * MIB)

/* A setting of the wrong type counts as absent, so that one bad entry leaves the others usable. */
static struct repository *from_value(const struct source_client *client, const struct map *stored)
{
    struct fields_reader reader = { client->arena, .takes_scalars = true };
    struct repository *repository = repository_new(client, NULL, NULL, &(struct access){ 0 });
    repository->name = fields_string(&reader, stored, "name");
    repository->url = fields_string(&reader, stored, "url");
    repository->access.username = fields_string(&reader, stored, "username");
    repository->access.password = fields_string(&reader, stored, "password");
    repository->access.ca_file = fields_string(&reader, stored, "caFile");
    repository->access.cert_file = fields_string(&reader, stored, "certFile");
    repository->access.key_file = fields_string(&reader, stored, "keyFile");
    repository->access.insecure = fields_bool(&reader, stored, "insecure_skip_tls_verify");
    repository->access.pass_credentials = fields_bool(&reader, stored, "pass_credentials_all");
    return repository;
}

/* Helm writes empty settings too. */
static struct value to_value(struct arena *arena, const struct repository *repository)
{
    const struct access *access = &repository->access;
    struct map *stored = map_new(arena);
    map_set(stored, TEXT("name"), value_cstring(repository->name));
    map_set(stored, TEXT("url"), value_cstring(repository->url));
    map_set(stored, TEXT("username"), value_cstring(access->username));
    map_set(stored, TEXT("password"), value_cstring(access->password));
    map_set(stored, TEXT("caFile"), value_cstring(access->ca_file));
    map_set(stored, TEXT("certFile"), value_cstring(access->cert_file));
    map_set(stored, TEXT("keyFile"), value_cstring(access->key_file));
    map_set(stored, TEXT("insecure_skip_tls_verify"), value_bool(access->insecure));
    map_set(stored, TEXT("pass_credentials_all"), value_bool(access->pass_credentials));
    return value_map(stored);
}

int repository_list_read(struct repositories *out, const struct source_client *client, struct error **error)
{
    const char *path = client->repository_config;
    const struct yaml_options options = { path, .keep_integers = true, .keep_floats = true };
    struct text contents;
    struct value document;
    *out = (struct repositories){ 0 };
    if (!file_exists(path))
        return 0;
    if (file_read(&contents, client->arena, path, LIST_LIMIT, error) < 0 ||
        yaml_read(&document, client->arena, utf8_from_file(client->arena, contents), &options, error) < 0)
        return -1;

    struct value stored = document.kind == VALUE_MAP ? map_get(document.map, "repositories") : document;
    if (stored.kind == VALUE_NIL)
        return 0;
    if (document.kind != VALUE_MAP || stored.kind != VALUE_LIST)
        return error_set(error, "%s does not hold a list of repositories: mend or remove it", path);
    vector_each(item, stored.list) {
        if (item->kind == VALUE_MAP)
            vector_push(client->arena, out, from_value(client, item->map));
    }
    return 0;
}

int repository_list_edit(struct repositories *out, const struct source_client *client, struct error **error)
{
    struct text stem = text_of(client->repository_config);
    stem.length -= path_extension(stem).length;
    if (file_lock(client->arena, arena_printf(client->arena, "%.*s.lock", TEXT_ARG(stem)), error) < 0)
        return -1;
    return repository_list_read(out, client, error);
}

int repository_list_write(const struct source_client *client, const struct repositories *list, struct error **error)
{
    struct list *stored = list_new(client->arena, list->count);
    vector_each(repository, list)
        list_push(client->arena, stored, to_value(client->arena, *repository));

    /* Helm never fills the first two in either. */
    struct map *document = map_new(client->arena);
    map_set(document, TEXT("apiVersion"), value_cstring(""));
    map_set(document, TEXT("generated"), value_cstring("0001-01-01T00:00:00Z"));
    map_set(document, TEXT("repositories"), value_list(stored));

    cleanup_buffer struct buffer contents = { 0 };
    if (yaml_write(&contents, value_map(document), YAML_PLAIN, error) < 0)
        return -1;
    return file_write(path_real(client->arena, client->repository_config), buffer_text(&contents), 0600, error);
}

int repository_list_find(struct repository **out, const struct repositories *list, const char *name,
                         struct error **error)
{
    vector_each(repository, list) {
        if (string_equal((*repository)->name, name)) {
            *out = *repository;
            return 0;
        }
    }
    return error_set_code(error, ERROR_NOT_FOUND,
                          "no repo named \"%s\" found; `hookrun repo list` lists those that were added", name);
}

static struct text without_final_slash(const char *url)
{
    struct text text = text_of(url);
    text.length -= text_has_suffix(text, TEXT("/"));
    return text;
}

struct repository *repository_list_at(const struct repositories *list, const char *url)
{
    vector_each(repository, list) {
        if (text_equal(without_final_slash((*repository)->url), without_final_slash(url)))
            return *repository;
    }
    return NULL;
}

struct repository *repository_list_around(const struct repositories *list, const char *url)
{
    struct repository *innermost = NULL;
    vector_each(repository, list) {
        struct text folder = without_final_slash((*repository)->url);
        if (text_has_prefix(text_of(url), folder) && url[folder.length] == '/' &&
            (!innermost || folder.length > strlen(innermost->url)))
            innermost = *repository;
    }
    return innermost;
}

bool repository_same_settings(const struct repository *a, const struct repository *b)
{
    cleanup_arena struct arena *arena = arena_new();
    return value_equal(to_value(arena, a), to_value(arena, b));
}
