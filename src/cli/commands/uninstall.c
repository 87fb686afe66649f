#include "cli/options/release_options.h"
#include "cli/output/preview_print.h"
#include "cli/output/print.h"
#include "cli/session.h"
#include "release/operation/operation.h"

struct uninstall_options {
    struct release_options release;
    int cascade;
};

static const char *const cascade_words[] = { "background", "foreground", "orphan", NULL };
static const char *const propagations[] = { "Background", "Foreground", "Orphan" };

#define FIELD(field) offsetof(struct uninstall_options, field)
static const struct flag uninstall_flags[] = {
    { "keep-history", FLAG_BOOL, FIELD(release.operation.keep_history),
      "keep the records, so that the release can be rolled back" },
    { "ignore-not-found", FLAG_BOOL, FIELD(release.operation.ignore_not_found), "succeed if there is no such release" },
    { "cascade", FLAG_CHOICE, FIELD(cascade), "what becomes of the objects' dependents", .fallback = "background",
      .choices = cascade_words },
    { "description", FLAG_STRING, FIELD(release.operation.description), "describe the revision in the history",
      .placeholder = "TEXT" },
    { .type = FLAG_GROUP, .offset = FIELD(release), .group = change_flags },
    { 0 },
};

static void describe_result(struct buffer *out, const struct operation *operation)
{
    size_t start = out->length;
    if (operation->outcome.kept.count)
        buffer_add_string(out, "These resources were kept due to the resource policy:\n");
    vector_each(each, &operation->outcome.kept)
        buffer_printf(out, "[%s] %s\n", object_kind((*each)->object), (*each)->ref.name);
    buffer_printf(out, "%srelease \"%s\" uninstalled\n", out->length > start ? "\n" : "", operation->name);
}

static int uninstall(struct session *session, struct error **error)
{
    struct uninstall_options *options = session->invocation->options;
    options->release.operation.propagation = propagations[options->cascade];
    if (release_options_finish(&options->release, session->invocation, error) < 0 ||
        session_connect(session, error) < 0)
        return -1;

    cleanup_buffer struct buffer results = { 0 };
    int result = 0;
    vector_each(name, &session->invocation->operands) {
        struct operation operation = { session->arena, &session->cluster, session->reporter,
                                       &options->release.operation, *name };
        result = operation_uninstall(&operation, error);
        if (result < 0)
            break;
        describe_result(&results, &operation);
        if (operation.plan && operation.options->dry_run != DRY_RUN_NONE)
            preview_print_steps(&operation);
    }
    session_end_report(session, *error);
    print_text(buffer_text(&results));
    return result;
}

static int uninstall_run(struct invocation *invocation, struct error **error)
{
    const struct uninstall_options *options = invocation->options;
    return session_run(invocation, &options->release.report, uninstall, error);
}

const struct command command_uninstall = {
    .name = "uninstall",
    .aliases = (const char *const[]){ "un", "del", "delete", NULL },
    .summary = "delete a release and its objects",
    .examples = "hookrun uninstall web -n shop --wait",
    .most_used = "namespace wait timeout keep-history ignore-not-found dry-run",
    .operands = "RELEASE...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .completes = OPERAND_RELEASE,
    .flags = uninstall_flags,
    .options_size = sizeof(struct uninstall_options),
    .run = uninstall_run,
};
