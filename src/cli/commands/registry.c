#include "source/oci/registry.h"
#include "cli/options/source_options.h"
#include "cli/output/print.h"
#include "source/oci/credentials.h"

struct login_options {
    struct access access;
    bool password_from_input;
};

#define FIELD(field) offsetof(struct login_options, field)
static const struct flag login_flags[] = {
    { "username", FLAG_STRING, FIELD(access.username), "the user to log in as", 'u', "NAME" },
    { "password", FLAG_STRING, FIELD(access.password), "the password, or without a user an identity token", 'p',
      "PASSWORD" },
    PASSWORD_STDIN_FLAG(struct login_options, password_from_input),
    { "insecure", FLAG_BOOL, FIELD(access.insecure), "do not check the registry's certificate" },
    { "plain-http", FLAG_BOOL, FIELD(access.plain_http), "talk to the registry without TLS" },
    { .type = FLAG_GROUP, .offset = FIELD(access), .group = certificate_flags },
    { 0 },
};

static int login_run(struct invocation *invocation, struct error **error)
{
    struct login_options *options = invocation->options;
    const char *host;
    if (oci_host_parse(&host, invocation->arena, invocation->operands.items[0], error) < 0)
        return -1;
    if (!access_has_credentials(&options->access) && !options->password_from_input)
        return error_set_code(error, ERROR_USAGE, "give the user to log in as with --username");
    if (is_given(options->access.password))
        print_warning("other users of this machine can see --password; use --password-stdin");
    if (source_read_password(&options->access, invocation->arena, options->password_from_input, error) < 0 ||
        registry_login(source_client_open(invocation), &options->access, host, error) < 0)
        return -1;
    print_note("Login Succeeded");
    return 0;
}

static int logout_run(struct invocation *invocation, struct error **error)
{
    const char *host;
    if (oci_host_parse(&host, invocation->arena, invocation->operands.items[0], error) < 0 ||
        credentials_erase(source_client_open(invocation), host, error) < 0)
        return -1;
    print_note("Removing login credentials for %s", host);
    return 0;
}

static const struct command command_registry_login = {
    .name = "login",
    .summary = "check and store a login to a registry",
    .examples = "hookrun registry login registry.example.com -u ci --password-stdin",
    .operands = "HOST",
    .min_operands = 1,
    .max_operands = 1,
    .flags = login_flags,
    .options_size = sizeof(struct login_options),
    .run = login_run,
};

static const struct command command_registry_logout = {
    .name = "logout",
    .summary = "forget the login to a registry",
    .examples = "hookrun registry logout registry.example.com",
    .operands = "HOST",
    .min_operands = 1,
    .max_operands = 1,
    .run = logout_run,
};

const struct command command_registry = {
    .name = "registry",
    .summary = "log in to OCI registries, and out",
    .examples = "hookrun registry login registry.example.com -u ci --password-stdin",
    .subcommands = (const struct command *const[]){ &command_registry_login, &command_registry_logout, NULL },
};
