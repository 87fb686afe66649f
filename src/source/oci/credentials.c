#include "source/oci/credentials.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/process.h"
#include "base/utf8.h"
#include "source/oci/oci.h"
#include "value/json.h"

#define CONFIG_LIMIT (16 * MIB)
#define HELPER_TOKEN_USER "<token>"

/* One config.json, and the registry that is looked for in it. */
struct store {
    struct arena *arena;
    const char *path, *host;
    const char *key; /* that the host is filed under */
    struct map *config;
    const char *helper; /* NULL for none */
};

/* NULL if it is empty or no string. */
static const char *string_at(struct arena *arena, struct value object, const char *key)
{
    struct text text = object.kind == VALUE_MAP ? value_text(map_get(object.map, key)) : TEXT("");
    return text.length ? arena_string(arena, text) : NULL;
}

static int store_open(struct store *out, struct arena *arena, const char *path, const char *host, struct error **error)
{
    *out = (struct store){ arena, path, host, oci_is_docker_hub(host) ? "https://index.docker.io/v1/" : host };
    struct text contents = TEXT("");
    if (file_exists(path) && file_read(&contents, arena, path, CONFIG_LIMIT, error) < 0)
        return -1;
    contents = utf8_from_file(arena, contents);

    struct value config;
    if (json_read_named(&config, arena, text_trim(contents).length ? contents : TEXT("{}"),
                        JSON_KEEP_ORDER | JSON_KEEP_INTEGERS, path, error) < 0)
        return -1;
    if (config.kind != VALUE_MAP)
        return error_set(error, "%s does not hold a JSON object: mend or remove it", path);
    out->config = config.map;
    out->helper = string_at(arena, map_get(config.map, "credHelpers"), out->key);
    if (!out->helper)
        out->helper = string_at(arena, config, "credsStore");
    return 0;
}

/* Old versions of Docker filed a registry under its URL. */
static bool is_for_host(const struct store *store, struct text key)
{
    const char *host;
    return oci_host_parse(&host, store->arena, arena_string(store->arena, key), NULL) == 0 &&
           (string_equal(host, store->host) || (oci_is_docker_hub(host) && oci_is_docker_hub(store->host)));
}

static struct map *logins_of(const struct store *store)
{
    if (map_get(store->config, "auths").kind != VALUE_MAP)
        map_set(store->config, TEXT("auths"), value_map(map_new(store->arena)));
    return map_get(store->config, "auths").map;
}

/* *answer is empty if the helper knows no such registry. Nothing else that it says is shown: it may be a secret. */
static int run_helper(struct text *answer, const struct store *store, const char *action, struct text input,
                      struct error **error)
{
    if (strchr(store->helper, '/'))
        return error_set(error, "%s: \"%s\" is not the name of a credential helper", store->path, store->helper);
    const char *arguments[] = { arena_printf(store->arena, "docker-credential-%s", store->helper), action };
    const struct process helper = { { arguments, ARRAY_LENGTH(arguments) }, .input = input, .output_limit = MIB };

    cleanup_buffer struct buffer output = { 0 };
    cleanup_error struct error *failure = NULL;
    process_run(&output, &helper, &failure);
    *answer = failure ? TEXT("") : buffer_finish(&output, store->arena);
    if (!failure || text_find(buffer_text(&output), TEXT("credentials not found")) != TEXT_NOT_FOUND)
        return 0;
    error_take(error, &failure);
    return error_wrap(error, "the credential helper in %s", store->path);
}

static int ask_helper(struct credentials *out, const struct store *store, struct error **error)
{
    struct text answer;
    struct value login;
    if (run_helper(&answer, store, "get", text_of(store->key), error) < 0)
        return -1;
    if (!answer.length)
        return 0;
    if (json_read(&login, store->arena, answer, 0, NULL) < 0)
        return error_set(error, "docker-credential-%s did not answer in JSON", store->helper);
    out->password = string_at(store->arena, login, "Secret");
    out->username = string_at(store->arena, login, "Username");
    if (string_equal(out->username, HELPER_TOKEN_USER))
        out->username = NULL;
    return 0;
}

static int read_login(struct credentials *out, const struct store *store, struct value login, struct error **error)
{
    struct arena *arena = store->arena;
    *out = (struct credentials){ .password = string_at(arena, login, "identitytoken"),
                                 .access_token = string_at(arena, login, "registrytoken") };
    if (out->password)
        return 0;
    const char *encoded = string_at(arena, login, "auth");
    if (!encoded) {
        out->username = string_at(arena, login, "username");
        out->password = string_at(arena, login, "password");
        return 0;
    }

    cleanup_buffer struct buffer pair = { 0 };
    if (base64_decode(&pair, text_of(encoded), NULL) < 0 || !text_contains_byte(buffer_text(&pair), ':'))
        return error_set(error, "%s: the login for %s is damaged; log in again", store->path, store->host);
    struct text password = buffer_text(&pair), username;
    text_split(&username, &password, ':');
    out->username = arena_string(arena, username);
    out->password = arena_string(arena, password);
    return 0;
}

static int find_in(struct credentials *out, struct arena *arena, const char *path, const char *host,
                   struct error **error)
{
    struct store store;
    if (store_open(&store, arena, path, host, error) < 0)
        return -1;
    if (store.helper)
        return ask_helper(out, &store, error);

    const struct map *logins = logins_of(&store);
    if (map_find(logins, text_of(store.key)))
        return read_login(out, &store, map_get(logins, store.key), error);
    map_each(login, logins)
        if (is_for_host(&store, login->key))
            return read_login(out, &store, login->value, error);
    return 0;
}

int credentials_find(struct credentials *out, const struct source_client *client, const char *host,
                     struct error **error)
{
    struct arena *arena = client->arena;
    *out = (struct credentials){ 0 };
    if (find_in(out, arena, client->registry_config, host, error) < 0)
        return -1;

    const char *folder = environment_get("DOCKER_CONFIG"), *home = environment_get("HOME");
    if (!folder && home)
        folder = path_join(arena, home, ".docker");
    if (out->password || out->access_token || !folder)
        return 0;
    return find_in(out, arena, path_join(arena, folder, "config.json"), host, error);
}

static int store_edit(struct store *out, const struct source_client *client, const char *host, struct error **error)
{
    if (file_lock(client->arena, arena_printf(client->arena, "%s.lock", client->registry_config), error) < 0)
        return -1;
    return store_open(out, client->arena, client->registry_config, host, error);
}

static int store_save(const struct store *store, struct error **error)
{
    cleanup_buffer struct buffer contents = { 0 };
    if (json_write(&contents, value_map(store->config), JSON_INDENT | JSON_RAW_HTML, error) < 0)
        return -1;
    buffer_add_byte(&contents, '\n');
    return file_write(path_real(store->arena, store->path), buffer_text(&contents), 0600, error);
}

static int tell_helper(const struct store *store, const struct credentials *credentials, struct error **error)
{
    struct map *login = map_new(store->arena);
    map_set(login, TEXT("ServerURL"), value_cstring(store->key));
    map_set(login, TEXT("Username"),
            value_cstring(is_given(credentials->username) ? credentials->username : HELPER_TOKEN_USER));
    map_set(login, TEXT("Secret"), value_cstring(credentials->password));
    cleanup_buffer struct buffer input = { 0 };
    if (json_write(&input, value_map(login), JSON_RAW_HTML, error) < 0)
        return -1;
    return run_helper(&(struct text){ 0 }, store, "store", buffer_text(&input), error);
}

int credentials_store(const struct source_client *client, const char *host, const struct credentials *credentials,
                      struct error **error)
{
    struct store store;
    if (store_edit(&store, client, host, error) < 0)
        return -1;
    if (store.helper)
        return tell_helper(&store, credentials, error);

    struct map *login = map_new(store.arena);
    if (is_given(credentials->username)) {
        cleanup_buffer struct buffer encoded = { 0 };
        base64_encode(&encoded,
                      text_of(arena_printf(store.arena, "%s:%s", credentials->username, credentials->password)));
        map_set(login, TEXT("auth"), value_string(buffer_finish(&encoded, store.arena)));
    } else {
        map_set(login, TEXT("identitytoken"), value_cstring(credentials->password));
    }
    map_set(logins_of(&store), text_of(store.key), value_map(login));
    return store_save(&store, error);
}

int credentials_erase(const struct source_client *client, const char *host, struct error **error)
{
    struct store store;
    if (store_edit(&store, client, host, error) < 0 ||
        (store.helper && run_helper(&(struct text){ 0 }, &store, "erase", text_of(store.key), error) < 0))
        return -1;

    struct map *logins = logins_of(&store), *before = map_clone(store.arena, logins);
    map_each(login, before)
        if (is_for_host(&store, login->key))
            map_remove(logins, login->key);
    return logins->count < before->count ? store_save(&store, error) : 0;
}
