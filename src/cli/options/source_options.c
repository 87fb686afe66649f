#include "cli/options/source_options.h"

#include "base/file.h"
#include "cli/options/global_options.h"
#include "cli/output/download_meter.h"
#include "cli/output/print.h"

#include <unistd.h>

#define ACCESS(field) offsetof(struct access, field)
const struct flag certificate_flags[] = {
    FLAGS_ABOUT(TOPIC_SOURCES),
    { "ca-file", FLAG_STRING, ACCESS(ca_file), "the authority that signed the chart server's certificate",
      .placeholder = "FILE" },
    { "cert-file", FLAG_STRING, ACCESS(cert_file), "a client certificate to show it", .placeholder = "FILE" },
    { "key-file", FLAG_STRING, ACCESS(key_file), "the key of that certificate", .placeholder = "FILE" },
    { 0 },
};

const struct flag access_flags[] = {
    FLAGS_ABOUT(TOPIC_SOURCES),
    { "username", FLAG_STRING, ACCESS(username), "log in to the chart server as this user", .placeholder = "NAME" },
    { "password", FLAG_STRING, ACCESS(password), "that user's password", .placeholder = "PASSWORD" },
    { .type = FLAG_GROUP, .group = certificate_flags },
    { "insecure-skip-tls-verify", FLAG_BOOL, ACCESS(insecure), "do not check the chart server's certificate" },
    { "plain-http", FLAG_BOOL, ACCESS(plain_http), "talk to OCI registries without TLS" },
    { 0 },
};

const struct flag verify_flags[] = {
    FLAGS_ABOUT(TOPIC_SOURCES),
    { "verify", FLAG_BOOL, offsetof(struct verify_options, wanted), "refuse a chart that no trusted key has signed" },
    KEYRING_FLAG,
    { 0 },
};

#define FETCH(field) offsetof(struct fetch_options, field)
const struct flag fetch_flags[] = {
    FLAGS_ABOUT(TOPIC_SOURCES),
    { "repo", FLAG_STRING, FETCH(repository_url), "look for the chart in the repository at this URL",
      .placeholder = "URL" },
    { "version", FLAG_STRING, FETCH(version), "the version of the chart to get, or a range such as ^2.1",
      .placeholder = "VERSION" },
    { "devel", FLAG_BOOL, FETCH(devel), "without --version, take pre-releases too" },
    PASS_CREDENTIALS_FLAG(struct fetch_options, access),
    { .type = FLAG_GROUP, .offset = FETCH(access), .group = access_flags },
    { .type = FLAG_GROUP, .offset = FETCH(verify), .group = verify_flags },
    { 0 },
};

static void release_loop(void *loop)
{
    loop_free(loop);
}

struct source_client *source_client_open(const struct invocation *invocation)
{
    const struct global_options *global = invocation->global;
    struct source_client *client = arena_make(invocation->arena, struct source_client);
    *client = (struct source_client){
        .arena = invocation->arena,
        .loop = loop_new(),
        .repository_config = global->repository_config,
        .repository_cache = global->repository_cache,
        .registry_config = global->registry_config,
        .content_cache = global->content_cache,
        .plugins = global->plugins,
        .warnings = print_warnings,
        .show_progress = download_meter_show,
        .context = download_meter_new(invocation->arena),
    };
    arena_defer(invocation->arena, release_loop, client->loop);
    return client;
}

int source_read_password(struct access *access, struct arena *arena, bool from_input, struct error **error)
{
    if (from_input && is_given(access->password))
        return error_set_code(error, ERROR_USAGE, "give either --password or --password-stdin");
    if (from_input) {
        struct text line;
        if (file_read(&line, arena, "-", MIB, error) < 0)
            return -1;
        line.length -= text_has_suffix(line, TEXT("\n"));
        line.length -= text_has_suffix(line, TEXT("\r"));
        access->password = arena_string(arena, line);
    } else if (!is_given(access->password) && isatty(STDIN_FILENO)) {
        access->password = arena_strdup(arena, getpass("Password: "));
    }
    if (!is_given(access->password))
        return error_set_code(error, ERROR_USAGE, "no password was given: pipe it to --password-stdin");
    return 0;
}

void source_print_verification(const struct verification *verification)
{
    print_format("Signed by: %s\nUsing Key With Fingerprint: %s\nChart Hash Verified: %s\n", verification->signer,
                 verification->fingerprint, verification->digest);
}
