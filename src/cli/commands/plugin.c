#include "base/file.h"
#include "base/gzip.h"
#include "cli/options/global_options.h"
#include "cli/options/source_options.h"
#include "cli/output/print.h"
#include "plugin/install.h"
#include "source/oci/oci.h"

struct install_options {
    const char *version;
    struct verify_options verify;
    struct access access;
};

#define FIELD(field) offsetof(struct install_options, field)
static const struct flag install_flags[] = {
    { "version", FLAG_STRING, FIELD(version), "from git, the tag, branch or commit to take, or a range such as ^4.6",
      .placeholder = "VERSION" },
    { "verify", FLAG_BOOL, FIELD(verify.wanted),
      "insist on an archive that a trusted key has signed, or with =false check none" },
    { .type = FLAG_GROUP, .offset = FIELD(verify), .group = verify_flags },
    { .type = FLAG_GROUP, .offset = FIELD(access), .group = access_flags },
    { 0 },
};

static int download(struct text *out, const struct source_client *client, const struct access *access, const char *url,
                    struct error **error)
{
    struct download download;
    if (client_prepare(&download, client, access, url, error) < 0)
        return -1;
    if (access_has_credentials(access))
        download.request.authorization = http_basic_authorization(client->arena, access->username, access->password);
    if (client_run(client, &download, error) < 0)
        return -1;
    *out = download.response.body;
    return 0;
}

/* Leaves *out empty if the URL is to be tried as that of a git repository. */
static int download_archive(struct archive *out, const struct invocation *invocation, const char *url,
                            struct error **error)
{
    const struct install_options *options = invocation->options;
    const struct text path = { url, strcspn(url, "?#") }, extension = path_extension(path);
    const bool is_named_so = text_is(extension, ".tgz") || text_is(extension, ".gz") || text_is(extension, ".tar");
    const bool is_web = text_has_prefix(path, TEXT("http://")) || text_has_prefix(path, TEXT("https://"));
    if (!is_web || text_is(extension, ".git"))
        return 0;

    const struct source_client *client = source_client_open(invocation);
    struct text bytes;
    if (download(&bytes, client, &options->access, url, is_named_so ? error : NULL) < 0)
        return is_named_so ? -1 : 0;
    if (!is_named_so && !gzip_is_compressed(bytes))
        return 0;
    *out = (struct archive){ .bytes = bytes, .file_name = arena_string(client->arena, path_base(path)) };
    const char *beside = arena_printf(client->arena, "%.*s" PROVENANCE_SUFFIX "%s", TEXT_ARG(path), url + path.length);
    cleanup_error struct error *missing = NULL;
    if (download(&out->provenance, client, &options->access, beside, &missing) < 0)
        out->why_unsigned = arena_strdup(client->arena, missing->message);
    return 0;
}

/* Helm 3 checks no signature, and Helm 4 demands one. So that the scripts of both work, one is demanded only by a flag,
 * and is checked whenever it is there. */
static int check_signature(const struct invocation *invocation, const struct archive *archive, struct error **error)
{
    const struct verify_options *verify = &((const struct install_options *)invocation->options)->verify;
    if (strings_contain(&invocation->given, "verify") && !verify->wanted)
        return 0;
    if (!verify->wanted && !verify->keyring && !archive->provenance.length) {
        print_warning("the plugin is not signed, and will run with all your rights; --verify=false accepts that");
        return 0;
    }
    if (!archive->file_name)
        return error_set(error, "a plugin from git has no signature to verify; --verify=false installs it without one");

    struct verification verification;
    if (provenance_verify(&verification, invocation->arena, archive, verify->keyring, error) < 0)
        return error_add(error, "; --verify=false installs it unchecked");
    print_format("Signed by: %s\nUsing Key With Fingerprint: %s\nPlugin Hash Verified: %s\n", verification.signer,
                 verification.fingerprint, verification.digest);
    return 0;
}

static int open_source(struct plugin_source *out, const struct invocation *invocation, const char *name,
                       struct error **error)
{
    const struct install_options *options = invocation->options;
    *out = (struct plugin_source){ .limit = CHART_UNPACKED_LIMIT,
                                   .file_limit = CHART_FILE_LIMIT,
                                   .version = options->version };
    if (oci_is_reference(name))
        return error_set(error,
                         "plugins from OCI registries are not supported; install its archive or its git repository");
    if (folder_exists(name)) {
        out->folder = name;
        return 0;
    }

    struct archive archive = { 0 };
    const bool is_local = file_exists(name) || !strchr(name, ':');
    if ((is_local ? archive_read(&archive, invocation->arena, name, error)
                  : download_archive(&archive, invocation, name, error)) < 0)
        return -1;
    out->archive = archive.bytes;
    out->git_url = is_local || archive.file_name ? NULL : name;
    return check_signature(invocation, &archive, error);
}

static int install_run(struct invocation *invocation, struct error **error)
{
    const struct install_options *options = invocation->options;
    struct plugin_source source;
    const struct plugin *plugin;
    if (open_source(&source, invocation, invocation->operands.items[0], error) < 0)
        return -1;
    if (is_given(options->version) && !source.git_url)
        print_warning("--version has no effect: only a plugin from git has versions to choose from");
    if (plugin_install(&plugin, invocation->global->plugins, &source, error) < 0)
        return error_wrap(error, "installing the plugin");
    print_format("Installed plugin: %s\n", plugin->name);
    return 0;
}

struct list_options {
    const char *type;
};

static const struct flag list_flags[] = {
    { "type", FLAG_STRING, offsetof(struct list_options, type), "list only cli/v1, getter/v1 or postrenderer/v1",
      .placeholder = "TYPE" },
    { 0 },
};

static int list_run(struct invocation *invocation, UNUSED struct error **error)
{
    static const char *const headings[] = { "NAME", "VERSION", "TYPE", "APIVERSION", "PROVENANCE", "SOURCE" };
    const struct list_options *options = invocation->options;
    struct plugin_catalog *catalog = invocation->global->plugins;
    struct strings cells = { 0 };
    strings_add(invocation->arena, &cells, headings, ARRAY_LENGTH(headings));
    vector_each(each, catalog_list(catalog)) {
        const struct plugin *plugin = *each, *first = catalog_find(catalog, plugin->name);
        const char *const row[] = { plugin->name,
                                    plugin->version,
                                    plugin->type,
                                    plugin->api_version,
                                    plugin_provenance(invocation->arena, plugin),
                                    *plugin->source_url ? plugin->source_url : "unknown" };
        cleanup_error struct error *problem = NULL;
        if (plugin_check(plugin, &problem) < 0)
            print_warning("%s", problem->message);
        else if (!is_given(options->type) || string_equal(options->type, plugin->type))
            strings_add(invocation->arena, &cells, row, ARRAY_LENGTH(row));
        if (!problem && plugin != first)
            print_warning("%s and %s are both called \"%s\"; the first is used", first->folder, plugin->folder,
                          plugin->name);
    }
    print_table(&cells, ARRAY_LENGTH(headings), 0);
    return 0;
}

/* One that fails does not stop the others. */
static int for_each_named(const struct invocation *invocation,
                          int (*act)(struct plugin_catalog *, const struct plugin *, struct error **), const char *done,
                          struct error **error)
{
    int result = 0;
    vector_each(name, &invocation->operands) {
        const struct plugin *plugin = catalog_find(invocation->global->plugins, *name);
        cleanup_error struct error *failure = NULL;
        if (!plugin)
            error_record(&failure, ERROR_NOT_FOUND, "plugin: %s not found", *name);
        else if (act(invocation->global->plugins, plugin, &failure) < 0)
            error_prepend(&failure, "plugin %s", *name);
        else
            print_format("%s plugin: %s\n", done, *name);
        if (failure)
            result = error_take(error, &failure);
    }
    return result;
}

static int update_run(struct invocation *invocation, struct error **error)
{
    return for_each_named(invocation, plugin_update, "Updated", error);
}

static int uninstall_run(struct invocation *invocation, struct error **error)
{
    return for_each_named(invocation, plugin_uninstall, "Uninstalled", error);
}

static const struct command command_plugin_install = {
    .name = "install",
    .aliases = (const char *const[]){ "add", NULL },
    .summary = "install a plugin from a folder, an archive or a git repository",
    .examples = "hookrun plugin install ./helm-secrets.tar.gz",
    .operands = "SOURCE",
    .min_operands = 1,
    .max_operands = 1,
    .completes = OPERAND_PATH,
    .flags = install_flags,
    .options_size = sizeof(struct install_options),
    .run = install_run,
};

static const struct command command_plugin_list = {
    .name = "list",
    .aliases = (const char *const[]){ "ls", NULL },
    .summary = "list the installed plugins",
    .examples = "hookrun plugin list",
    .flags = list_flags,
    .options_size = sizeof(struct list_options),
    .run = list_run,
};

static const struct command command_plugin_update = {
    .name = "update",
    .aliases = (const char *const[]){ "up", NULL },
    .summary = "pull the latest commit of plugins that came from git",
    .examples = "hookrun plugin update secrets",
    .operands = "NAME...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = update_run,
};

static const struct command command_plugin_uninstall = {
    .name = "uninstall",
    .aliases = (const char *const[]){ "rm", "remove", NULL },
    .summary = "remove plugins",
    .examples = "hookrun plugin uninstall secrets",
    .operands = "NAME...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = uninstall_run,
};

const struct command command_plugin = {
    .name = "plugin",
    .summary = "install, list, update and remove Helm's plugins",
    .examples = "hookrun plugin install https://git.example.com/tools/helm-vault.git --version ^2",
    .subcommands =
        (const struct command *const[]){
            &command_plugin_install, &command_plugin_list, &command_plugin_update, &command_plugin_uninstall,
            UNSUPPORTED_COMMAND("package", "tar makes an archive that can be installed"),
            UNSUPPORTED_COMMAND("verify", "\"plugin install --verify\" checks an archive, and so does \"verify\""),
            NULL },
};
