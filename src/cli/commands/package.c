#include "source/package.h"
#include "base/file.h"
#include "base/process.h"
#include "chart/metadata.h"
#include "cli/options/source_options.h"
#include "cli/output/print.h"
#include "gocompat/semver.h"
#include "source/vendor.h"

#include <unistd.h>

struct package_options {
    struct access access;
    struct signing_key key;
    const char *destination, *version, *app_version, *passphrase_file;
    bool sign, dependency_update;
};

#define FIELD(field) offsetof(struct package_options, field)
static const struct flag package_flags[] = {
    { "destination", FLAG_STRING, FIELD(destination), "where to put the archive", 'd', "FOLDER", "." },
    { "version", FLAG_STRING, FIELD(version), "give the chart this version", .placeholder = "VERSION" },
    { "app-version", FLAG_STRING, FIELD(app_version), "give the chart this appVersion", .placeholder = "VERSION" },
    { "dependency-update", FLAG_BOOL, FIELD(dependency_update), "update the chart's dependencies first", 'u' },
    { "sign", FLAG_BOOL, FIELD(sign), "write a signed provenance file too" },
    { "key", FLAG_STRING, FIELD(key.name), "sign with the key whose name holds this", .placeholder = "NAME" },
    { "keyring", FLAG_STRING, FIELD(key.keyring), "the file with that secret key", .placeholder = "FILE" },
    { "passphrase-file", FLAG_STRING, FIELD(passphrase_file),
      "read its passphrase from a file, or - for standard input", .placeholder = "FILE" },
    { .type = FLAG_GROUP, .offset = FIELD(access), .group = access_flags },
    { 0 },
};

static int check_options(struct package_options *options, struct arena *arena, struct error **error)
{
    if (is_given(options->version) && semver_parse(&(struct semver){ 0 }, text_of(options->version), NULL) < 0)
        return error_set(error, "--version %s: invalid semantic version; write one such as 1.2.0", options->version);
    if (!options->sign)
        return 0;
    if (!is_given(options->key.name))
        return error_set_code(error, ERROR_USAGE, "--key is required for signing a package");

    struct text contents = text_of(environment_get("HELM_KEY_PASSPHRASE"));
    if (is_given(options->passphrase_file) && file_read(&contents, arena, options->passphrase_file, MIB, error) < 0)
        return -1;
    options->key.passphrase = arena_string(arena, (struct text){ contents.data, strcspn(contents.data, "\r\n") });
    return 0;
}

static const char * override(struct chart *chart, struct arena *arena, const char *key, const char *value)
{
    if (is_given(value))
        chart->metadata = shape_with(arena, &metadata_shape, chart->metadata, key, value_cstring(value));
    return shape_string(chart->metadata, key);
}

static int load(struct chart **out, const struct invocation *invocation, const char *folder, struct error **error)
{
    const struct package_options *options = invocation->options;
    struct arena *arena = invocation->arena;
    if (file_exists(folder) && !folder_exists(folder))
        return error_set(error, "%s is not a folder: only unpacked charts can be packaged", folder);
    if (options->dependency_update &&
        vendor_dependencies(&(struct vendor_result){ 0 }, source_client_open(invocation), folder,
                            &(struct vendor_options){ options->access }, error) < 0)
        return -1;
    if (chart_load(out, arena, folder, &print_warnings, error) < 0)
        return -1;

    struct strings missing = { 0 };
    chart_missing_dependencies(&missing, arena, *out);
    if (missing.count)
        return error_set(error, "found in Chart.yaml, but missing in charts/ directory: %s; add --dependency-update",
                         strings_join(arena, &missing, ", "));
    (*out)->version = override(*out, arena, "version", options->version);
    override(*out, arena, "appVersion", options->app_version);
    return 0;
}

/* Whether the key has a passphrase shows only in the attempt. One that is typed serves the next charts too. */
static int sign(struct text *out, struct arena *arena, const struct chart *chart, struct text archive,
                struct signing_key *key, struct error **error)
{
    cleanup_error struct error *failure = NULL;
    if (provenance_sign(out, arena, chart, archive, key, &failure) == 0)
        return 0;
    if (!error_is(failure, ERROR_FORBIDDEN) || is_given(key->passphrase) || !isatty(STDIN_FILENO))
        return error_take(error, &failure);
    key->passphrase = arena_strdup(arena, getpass("Passphrase: "));
    return provenance_sign(out, arena, chart, archive, key, error);
}

static int package(const struct invocation *invocation, const char *folder, struct error **error)
{
    struct package_options *options = invocation->options;
    struct arena *arena = invocation->arena;
    struct chart *chart;
    struct archive archive = { 0 };
    if (load(&chart, invocation, folder, error) < 0 || package_archive(&archive.bytes, arena, chart, error) < 0 ||
        (options->sign && sign(&archive.provenance, arena, chart, archive.bytes, &options->key, error) < 0))
        return -1;

    const char *destination = string_equal(options->destination, ".") ? path_real(arena, ".") : options->destination;
    const char *path = path_join(arena, destination, package_file_name(arena, chart));
    if (archive_write(path, &archive, error) < 0)
        return -1;
    print_format("Successfully packaged chart and saved it to: %s\n", path);
    return 0;
}

static int package_run(struct invocation *invocation, struct error **error)
{
    if (check_options(invocation->options, invocation->arena, error) < 0)
        return -1;
    vector_each(folder, &invocation->operands) {
        if (package(invocation, *folder, error) < 0)
            return -1;
    }
    return 0;
}

const struct command command_package = {
    .name = "package",
    .summary = "pack a chart's folder into an archive, and sign it",
    .examples = "hookrun package ./shop --version 1.4.0 -d dist\n"
                "hookrun package ./shop --sign --key release --keyring secret.gpg",
    .operands = "CHART...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .completes = OPERAND_PATH,
    .flags = package_flags,
    .options_size = sizeof(struct package_options),
    .run = package_run,
};
