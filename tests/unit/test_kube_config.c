#include "unit.h"

#include "kube/credentials.h"
#include "kube/path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define PEM_DATA "LS0tLS1CRUdJTiBY" /* "-----BEGIN X" */
#define SERVER "server: 'https://example.com'"
#define EXEC "exec: {apiVersion: client.authentication.k8s.io/v1beta1, "

static const char *write_file(struct arena *arena, const char *folder, const char *name, const char *contents)
{
    const char *path = path_join(arena, folder, name);
    assert_succeeds(file_write(path, text_of(contents), 0700, error));
    return path;
}

static const char *write_config(struct arena *arena, const char *folder, const char *cluster, const char *user)
{
    return write_file(arena, folder, "config",
                      arena_printf(arena,
                                   "current-context: c\n"
                                   "contexts: [{name: c, context: {cluster: k, user: u}}]\n"
                                   "clusters: [{name: k, cluster: {%s}}]\n"
                                   "users: [{name: u, user: {%s}}]\n",
                                   cluster, user));
}

static struct kube_config *load(struct arena *arena, struct kube_options options)
{
    struct kube_config *config = arena_make(arena, struct kube_config);
    assert_succeeds(kube_config_load(config, arena, &options, error));
    return config;
}

static void test_mistakes(void **state)
{
    static const struct {
        const char *cluster, *user, *error;
    } cases[] = {
        { "", "", "gives no server for cluster \"k\"" },
        { "server: 'ftp://example.com'", "", "server must start with https://" },
        { "server: 'https://a b'", "", "server: not a valid URL" },
        { SERVER ", proxy-url: 'ftp://example.com'", "", "proxy-url must start with" },
        { SERVER ", certificate-authority: a, certificate-authority-data: b", "", "are both set" },
        { SERVER ", certificate-authority: a, insecure-skip-tls-verify: true", "", "are both set" },
        { SERVER ", certificate-authority: absent.crt", "", "absent.crt" },
        { SERVER ", certificate-authority-data: '!'", "", "certificate-authority-data: " },
        { SERVER ", certificate-authority-data: YWJj", "", "certificate-authority-data is not in PEM form" },
        { SERVER ", insecure-skip-tls-verify: 'true'", "", "must be true or false" },
        { SERVER, "client-certificate-data: " PEM_DATA, "needs client-key" },
        { SERVER, "client-key: a, client-key-data: b", "are both set" },
        { SERVER, "token: a, password: b", "a token and a password" },
        { SERVER, "token: 123", "user \"u\": token: must be a string" },
        { SERVER, "as-groups: [a]", "needs a user too" },
        { SERVER, "as: a, as-groups: a", "as-groups: must be a list" },
        { SERVER, "exec: {}, auth-provider: {}", "exec and auth-provider" },
        { SERVER, "auth-provider: {name: gcp}", "auth-provider \"gcp\" is not supported" },
        { SERVER, EXEC "}", "exec has no command" },
        { SERVER, EXEC "command: a, args: [1]}", "item 1 must be a string" },
        { SERVER, EXEC "command: a, env: [{value: b}]}", "item 1 needs a name" },
        { SERVER, "exec: {command: a, apiVersion: client.authentication.k8s.io/v1alpha1}", "exec.apiVersion must be" },
        { SERVER, "exec: {command: a, apiVersion: client.authentication.k8s.io/v1}", "interactiveMode must be" },
    };
    const char *folder = scratch_folder(*state);
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct kube_config config;
        struct kube_options options = { .kubeconfig = write_config(*state, folder, cases[i].cluster, cases[i].user) };
        assert_fails(kube_config_load(&config, *state, &options, error), cases[i].error);
    }
}

static void test_bad_files(void **state)
{
    static const struct {
        const char *contents, *error;
    } cases[] = {
        { "# nothing", "is empty" },
        { "kind: Config", "has no current-context" },
        { "{current-context: c, contexts: [{name: c, context: {cluster: k}}]}", "does not define cluster \"k\"" },
        { "YXBpVmVyc2lvbjogdjEK", "is it still in base64?" },
        { "a: [", "config:" },
        { "current-context: gone", "context \"gone\" does not exist" },
    };
    const char *folder = scratch_folder(*state);
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct kube_config config;
        struct kube_options options = { .kubeconfig = write_file(*state, folder, "config", cases[i].contents) };
        assert_fails(kube_config_load(&config, *state, &options, error), cases[i].error);
        assert_string_equal(kube_namespace(*state, &options), "default");
    }
}

static void test_first_file_wins_whole(void **state)
{
    const char *folder = scratch_folder(*state);
    write_file(*state, folder, "b/ca.crt", "-----BEGIN B");
    write_file(*state, folder, "a/config",
               "current-context: ''\nusers: [{name: u, user: {token: first}}]\n"
               "contexts: [{name: c, context: {cluster: k, user: u, namespace: shop}}]");
    write_file(*state, folder, "b/config",
               "current-context: c\nusers: [{name: u, user: {token: second, as: root}}]\n"
               "clusters: [{name: k, cluster: {server: 'https://example.com/a/', certificate-authority: ca.crt}}]");
    setenv("KUBECONFIG", arena_printf(*state, ":%s/absent:%s/a/config:%s/b/config", folder, folder, folder), 1);

    struct kube_config *config = load(*state, (struct kube_options){ 0 });
    assert_string_equal(config->server, "https://example.com/a");
    assert_string_equal(config->authorization, "Bearer first");
    assert_text_is(config->tls.authorities, "-----BEGIN B");
    assert_int_equal(config->impersonation.count, 0);
    assert_true(config->compress);
    assert_string_equal(kube_namespace(*state, &(struct kube_options){ 0 }), "shop");
}

static void test_flags_override_the_file(void **state)
{
    const char *path = write_config(*state, scratch_folder(*state),
                                    SERVER ", tls-server-name: old, certificate-authority-data: " PEM_DATA,
                                    "tokenFile: absent, as: a, as-uid: '7', as-user-extra: {a/b: [one, two]}");
    struct kube_config *config =
        load(*state,
             (struct kube_options){
                 .kubeconfig = path, .server = "localhost:6443", .token = "flag\n", .as_user = "b", .insecure = true });
    assert_string_equal(config->server, "https://localhost:6443");
    assert_string_equal(config->authorization, "Bearer flag");
    assert_string_equal(strings_join(*state, &config->impersonation, "|"),
                        "Impersonate-User: b|Impersonate-Uid: 7|Impersonate-Extra-a%2Fb: one|"
                        "Impersonate-Extra-a%2Fb: two");
    assert_null(config->tls.server_name);
    assert_null(config->token_file);
    assert_int_equal(config->tls.authorities.length, 0);
    assert_false(config->compress);
}

static void test_authorization(void **state)
{
    static const struct {
        const char *cluster, *user, *expected;
    } cases[] = {
        { SERVER, "username: a, password: b", "Basic YTpi" },
        { SERVER, "auth-provider: {name: oidc, config: {id-token: t}}", "Bearer t" },
        { SERVER, "token: t, " EXEC "command: never-run}", "Bearer t" },
        { "server: 'http://example.com'", "token: t", "" },
    };
    const char *folder = scratch_folder(*state);
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        const char *path = write_config(*state, folder, cases[i].cluster, cases[i].user);
        struct kube_config *config = load(*state, (struct kube_options){ .kubeconfig = path });
        assert_text_is(text_of(config->authorization), cases[i].expected);
        assert_int_equal(config->plugin.command.count, 0);
    }
}

static void free_credentials(void *credentials)
{
    kube_credentials_free(credentials);
}

static struct kube_credentials *open_credentials(struct arena *arena, const char *folder, const char *user)
{
    struct kube_config *config =
        load(arena, (struct kube_options){ .kubeconfig = write_config(arena, folder, SERVER, user) });
    struct kube_credentials *credentials = NULL;
    assert_succeeds(kube_credentials_new(&credentials, config, error));
    arena_defer(arena, free_credentials, credentials);
    return credentials;
}

static int await_credential(const struct kube_credential **out, struct kube_credentials *credentials,
                            struct error **error)
{
    cleanup_loop struct loop *loop = loop_new();
    kube_credentials_join(credentials, loop);
    int result;
    while ((result = kube_credentials_get(out, credentials, false, error)) == 0 && !*out)
        loop_turn(loop, NEVER);
    kube_credentials_leave(credentials, loop);
    return result;
}

static void test_token_file_is_read_again_after_401(void **state)
{
    static const struct {
        const char *contents, *expected;
    } steps[] = { { "\xEF\xBB\xBFtwo\r\n", "Bearer two" }, { "", "Bearer two" }, { "three", "Bearer three" } };

    const char *folder = scratch_folder(*state);
    write_file(*state, folder, "token", "one\n");
    struct kube_credentials *credentials = open_credentials(*state, folder, "token: unused, tokenFile: token");
    const struct kube_credential *credential;
    assert_succeeds(await_credential(&credential, credentials, error));
    assert_string_equal(credential->authorization, "Bearer one");
    for (size_t i = 0; i < ARRAY_LENGTH(steps); i++) {
        write_file(*state, folder, "token", steps[i].contents);
        assert_true(kube_credentials_reject(credentials, credential));
        assert_succeeds(await_credential(&credential, credentials, error));
        assert_string_equal(credential->authorization, steps[i].expected);
    }
}

#define PRINTS(status) "echo '{\"apiVersion\": \"client.authentication.k8s.io/v1beta1\", \"status\": {" status "}}'"

static struct kube_credentials *open_plugin(struct arena *arena, const char *folder, const char *script)
{
    write_file(arena, folder, "plugin", arena_printf(arena, "#!/bin/sh\ncd \"${0%%/*}\"\n%s\n", script));
    return open_credentials(arena, folder, EXEC "command: ./plugin, interactiveMode: Never}");
}

static void test_plugin_failures(void **state)
{
    static const struct {
        const char *script, *error;
    } cases[] = {
        { "exit 3", "plugin failed" },
        { "echo '{secret'", "did not print an ExecCredential" },
        { PRINTS(""), "neither a token nor a certificate" },
        { PRINTS("\"clientKeyData\": \"k\""), "only one of" },
        { PRINTS("\"token\": \"t\", \"expirationTimestamp\": \"soon\""), "not an RFC 3339 time" },
    };
    const char *folder = scratch_folder(*state);
    const struct kube_credential *credential;
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        assert_fails(await_credential(&credential, open_plugin(*state, folder, cases[i].script), error),
                     cases[i].error);

    struct kube_credentials *absent = open_credentials(*state, folder, EXEC "command: ./absent, installHint: Get it.}");
    assert_fails(await_credential(&credential, absent, error), "Get it.");

    struct kube_plugin hung = { .command = { (const char *[]){ "sleep", "600" }, 2 }, .timeout = 20 };
    assert_fails(kube_plugin_run(&(struct kube_credential){ 0 }, *state, &hung, NULL, error),
                 "did not finish in 0.02s");
}

/* The plugin's second run blocks on a FIFO until the test lets it go. */
static void test_old_credential_serves_while_the_plugin_is_slow(void **state)
{
    const char *folder = scratch_folder(*state), *fifo = path_join(*state, folder, "fifo");
    struct kube_credentials *credentials =
        open_plugin(*state, folder,
                    "if [ -p fifo ]; then cat fifo; " PRINTS("\"token\": \"new\"") "; exit; fi\n" PRINTS(
                        "\"token\": \"old\", \"expirationTimestamp\": \"2001-01-01T00:00:00Z\""));
    const struct kube_credential *credential;
    assert_succeeds(await_credential(&credential, credentials, error));
    assert_int_equal(mkfifo(fifo, 0600), 0);

    cleanup_loop struct loop *loop = loop_new();
    while (credential) {
        loop_turn(loop, clock_deadline(100));
        assert_succeeds(kube_credentials_get(&credential, credentials, false, error));
    }
    assert_succeeds(kube_credentials_get(&credential, credentials, true, error));
    assert_string_equal(credential->authorization, "Bearer old");
    assert_true(kube_credentials_reject(credentials, credential));
    assert_succeeds(kube_credentials_get(&credential, credentials, true, error));
    assert_null(credential);

    close(open(fifo, O_WRONLY));
    assert_succeeds(await_credential(&credential, credentials, error));
    assert_string_equal(credential->authorization, "Bearer new");
}

static void test_paths(UNUSED void **state)
{
    static const struct {
        struct kube_ref ref;
        const char *path, *error;
    } cases[] = {
        { { &kube_pods }, "/api/v1/pods" },
        { { &kube_leases, "a" }, "/apis/coordination.k8s.io/v1/namespaces/a/leases" },
        { { &kube_namespaces, "ignored", "a" }, "/api/v1/namespaces/a" },
        { { &kube_pods, "a", "b?c #d" }, "/api/v1/namespaces/a/pods/b%3Fc%20%23d" },
        { { &kube_pods, "a", "" }, .error = "the name is empty" },
        { { &kube_pods, "" }, .error = "the namespace is empty" },
        { { &kube_pods, NULL, "b" }, .error = "the namespace is empty" },
        { { &kube_pods, "a", ".." }, .error = "a name may not be" },
        { { &kube_pods, "a/b", "c" }, .error = "a namespace may not be" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        cleanup_buffer struct buffer path = { 0 };
        if (cases[i].error) {
            assert_fails(kube_path(&path, &cases[i].ref, error), cases[i].error);
        } else {
            assert_succeeds(kube_path(&path, &cases[i].ref, error));
            assert_text_is(buffer_text(&path), cases[i].path);
        }
    }
}

int main(void)
{
    unsetenv("KUBERNETES_SERVICE_HOST");
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_mistakes),
        unit_test_with_arena(test_bad_files),
        unit_test_with_arena(test_first_file_wins_whole),
        unit_test_with_arena(test_flags_override_the_file),
        unit_test_with_arena(test_authorization),
        unit_test_with_arena(test_token_file_is_read_again_after_401),
        unit_test_with_arena(test_plugin_failures),
        unit_test_with_arena(test_old_credential_serves_while_the_plugin_is_slow),
        cmocka_unit_test(test_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
