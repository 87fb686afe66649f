#include "base/file.h"
#include "cli/options/source_options.h"
#include "cli/output/print.h"
#include "source/oci/oci.h"
#include "source/repo/index_write.h"
#include "source/repo/repository_list.h"

struct repo_options {
    struct access access;
    int64_t timeout;
    int output;
    bool password_from_input, replace, no_headers, ignored;
};

#define FIELD(field) offsetof(struct repo_options, field)
static const struct flag timeout_flags[] = {
    { "timeout", FLAG_DURATION, FIELD(timeout), "how long the download may take", .fallback = "2m" },
    { 0 },
};

static const struct flag add_flags[] = {
    { "force-update", FLAG_BOOL, FIELD(replace), "replace a repository of the same name" },
    PASSWORD_STDIN_FLAG(struct repo_options, password_from_input),
    PASS_CREDENTIALS_FLAG(struct repo_options, access),
    { "no-update", FLAG_BOOL, FIELD(ignored), "Helm 3's flag that has no effect" },
    { "allow-deprecated-repos", FLAG_UNSUPPORTED, .help = "any URL that serves an index may be added" },
    { "plain-http", FLAG_UNSUPPORTED, .help = "start the URL with http://" },
    { .type = FLAG_GROUP, .offset = FIELD(access), .group = access_flags },
    { .type = FLAG_GROUP, .group = timeout_flags },
    { 0 },
};

static const struct flag update_flags[] = {
    { "fail-on-repo-update-fail", FLAG_BOOL, FIELD(ignored), "Helm 3's flag for what always happens" },
    { .type = FLAG_GROUP, .group = timeout_flags },
    { 0 },
};

static const struct flag list_flags[] = {
    OUTPUT_FLAG(struct repo_options, output),
    { "no-headers", FLAG_BOOL, FIELD(no_headers), "leave out the table's first line" },
    { 0 },
};

static const struct flag index_flags[] = {
    { "url", FLAG_STRING, offsetof(struct index_options, url), "the URL at which the folder is served",
      .placeholder = "URL" },
    { "merge", FLAG_STRING, offsetof(struct index_options, merge), "keep the other versions that this index lists",
      .placeholder = "FILE" },
    { "json", FLAG_BOOL, offsetof(struct index_options, json), "write the index as JSON, which Helm reads faster" },
    { 0 },
};

static struct source_client *open_client(const struct invocation *invocation)
{
    struct source_client *client = source_client_open(invocation);
    client->timeout = ((const struct repo_options *)invocation->options)->timeout;
    return client;
}

static int describe_repository(struct repository **out, const struct source_client *client,
                               const struct invocation *invocation, struct error **error)
{
    const struct repo_options *options = invocation->options;
    const char *name = invocation->operands.items[0], *url = invocation->operands.items[1];
    struct access access = options->access;
    if (repository_check_name(name, error) < 0)
        return -1;
    if (oci_is_reference(url))
        return error_set(error, "an OCI registry need not be added: name a chart as oci://HOST/PATH/NAME");
    if ((is_given(access.username) || options->password_from_input) &&
        source_read_password(&access, client->arena, options->password_from_input, error) < 0)
        return -1;

    /* Later commands run in other folders. */
    const char **paths[] = { &access.ca_file, &access.cert_file, &access.key_file };
    for (size_t i = 0; i < ARRAY_LENGTH(paths); i++) {
        if (is_given(*paths[i]) && **paths[i] != '/')
            *paths[i] = path_real(client->arena, *paths[i]);
    }
    *out = repository_new(client, name, url, &access);
    return 0;
}

static int add_run(struct invocation *invocation, struct error **error)
{
    const struct repo_options *options = invocation->options;
    const struct source_client *client = open_client(invocation);
    struct repository *added, *old = NULL;
    struct repositories list;
    if (describe_repository(&added, client, invocation, error) < 0 || repository_list_edit(&list, client, error) < 0)
        return -1;

    if (repository_list_find(&old, &list, added->name, NULL) == 0 && !options->replace) {
        if (!repository_same_settings(old, added))
            return error_set(error, "repository name (%s) already exists: choose another, or add --force-update",
                             added->name);
        print_format("\"%s\" already exists with the same configuration, skipping\n", added->name);
        return 0;
    }
    if (repository_refresh(client, added, error) < 0)
        return error_wrap(error, "looks like \"%s\" is not a valid chart repository or cannot be reached",
                          client_label(client, added->url));

    vector_each(each, &list)
        *each = *each == old ? added : *each;
    if (!old)
        vector_push(client->arena, &list, added);
    if (repository_list_write(client, &list, error) < 0)
        return -1;
    print_format("\"%s\" has been added to your repositories\n", added->name);
    return 0;
}

/* The repositories that the operands name, or if not `named` the others. Fails on a name that is not in the list. */
static int filter(struct repositories *out, const struct invocation *invocation, const struct repositories *list,
                  bool named, struct error **error)
{
    *out = (struct repositories){ 0 };
    vector_each(name, &invocation->operands)
        if (repository_list_find(&(struct repository *){ NULL }, list, *name, error) < 0)
            return -1;
    vector_each(repository, list)
        if (strings_contain(&invocation->operands, (*repository)->name) == named)
            vector_push(invocation->arena, out, *repository);
    return 0;
}

static int update_run(struct invocation *invocation, struct error **error)
{
    const struct source_client *client = open_client(invocation);
    struct repositories list, chosen;
    if (repository_list_read(&list, client, error) < 0 ||
        filter(&chosen, invocation, &list, invocation->operands.count > 0, error) < 0)
        return -1;
    if (!chosen.count)
        return error_set(error,
                         "no repositories found. You must add one before updating, with `hookrun repo add NAME URL`");

    repository_refresh_all(client, &chosen);
    int result = 0;
    vector_each(each, &chosen) {
        struct repository *repository = *each;
        if (repository->failure) {
            error_prepend(&repository->failure, "failed to update the \"%s\" chart repository", repository->name);
            result = error_take(error, &repository->failure);
        } else {
            print_format("...Successfully got an update from the \"%s\" chart repository\n", repository->name);
        }
    }
    if (result == 0)
        print_format("Update Complete.\n");
    return result;
}

static int list_run(struct invocation *invocation, struct error **error)
{
    const struct repo_options *options = invocation->options;
    struct arena *arena = invocation->arena;
    struct repositories list;
    if (repository_list_read(&list, open_client(invocation), error) < 0)
        return -1;

    struct list *rows = list_new(arena, list.count);
    struct strings cells = { 0 };
    if (!options->no_headers)
        strings_add(arena, &cells, (const char *[]){ "NAME", "URL" }, 2);
    vector_each(repository, &list) {
        struct map *row = map_new(arena);
        map_set(row, TEXT("name"), value_cstring((*repository)->name));
        map_set(row, TEXT("url"), value_cstring((*repository)->url));
        list_push(arena, rows, value_map(row));
        strings_add(arena, &cells, (const char *[]){ (*repository)->name, (*repository)->url }, 2);
    }
    if (options->output != OUTPUT_TABLE)
        return print_value(value_list(rows), options->output, error);
    if (list.count)
        print_table(&cells, 2, 0);
    else
        print_note("no repositories to show");
    return 0;
}

static int remove_run(struct invocation *invocation, struct error **error)
{
    const struct source_client *client = source_client_open(invocation);
    struct repositories list, kept;
    if (repository_list_edit(&list, client, error) < 0 || filter(&kept, invocation, &list, false, error) < 0 ||
        repository_list_write(client, &kept, error) < 0)
        return -1;
    vector_each(name, &invocation->operands) {
        if (repository_remove_cache(client, *name, error) < 0)
            return -1;
        print_format("\"%s\" has been removed from your repositories\n", *name);
    }
    return 0;
}

static int index_run(struct invocation *invocation, struct error **error)
{
    return index_write(invocation->operands.items[0], invocation->options, &print_warnings, error);
}

static const struct command command_repo_add = {
    .name = "add",
    .summary = "give a chart repository a name, and download its index",
    .examples = "hookrun repo add team https://charts.example.com",
    .operands = "NAME URL",
    .min_operands = 2,
    .max_operands = 2,
    .flags = add_flags,
    .options_size = sizeof(struct repo_options),
    .run = add_run,
};

static const struct command command_repo_update = {
    .name = "update",
    .aliases = (const char *const[]){ "up", NULL },
    .summary = "download the latest indexes",
    .examples = "hookrun repo update team",
    .operands = "[NAME...]",
    .max_operands = ANY_NUMBER,
    .flags = update_flags,
    .options_size = sizeof(struct repo_options),
    .run = update_run,
};

static const struct command command_repo_list = {
    .name = "list",
    .aliases = (const char *const[]){ "ls", NULL },
    .summary = "list the chart repositories",
    .examples = "hookrun repo list -o json",
    .flags = list_flags,
    .options_size = sizeof(struct repo_options),
    .run = list_run,
};

static const struct command command_repo_remove = {
    .name = "remove",
    .aliases = (const char *const[]){ "rm", NULL },
    .summary = "forget chart repositories",
    .examples = "hookrun repo remove team",
    .operands = "NAME...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = remove_run,
};

static const struct command command_repo_index = {
    .name = "index",
    .summary = "write the index.yaml of a folder of chart archives",
    .examples = "hookrun repo index dist --url https://charts.example.com --merge old-index.yaml",
    .operands = "FOLDER",
    .min_operands = 1,
    .max_operands = 1,
    .completes = OPERAND_PATH,
    .flags = index_flags,
    .options_size = sizeof(struct index_options),
    .run = index_run,
};

const struct command command_repo = {
    .name = "repo",
    .summary = "keep the list of chart repositories",
    .examples = "hookrun repo add team https://charts.example.com\n"
                "hookrun repo update",
    .subcommands = (const struct command *const[]){ &command_repo_add, &command_repo_index, &command_repo_list,
                                                    &command_repo_remove, &command_repo_update, NULL },
};
