#include "cli/options/release_options.h"
#include "cli/output/preview_print.h"
#include "cli/output/print.h"
#include "cli/session.h"
#include "release/operation/operation.h"

#include <limits.h>

struct rollback_options {
    struct release_options release;
};

static const struct flag rollback_flags[] = {
    CLEANUP_ON_FAIL_FLAG(struct rollback_options, release),
    HISTORY_MAX_FLAG(struct rollback_options, release),
    FLAGS_ABOUT(TOPIC_APPLYING),
    SERVER_SIDE_FLAG(struct rollback_options, release, NULL),
    { "description", FLAG_STRING, offsetof(struct rollback_options, release.operation.description),
      "describe the revision in the history", .placeholder = "TEXT" },
    { "recreate-pods", FLAG_UNSUPPORTED, .help = "use `kubectl rollout restart` afterwards" },
    { .type = FLAG_GROUP, .offset = offsetof(struct rollback_options, release), .group = apply_flags },
    { 0 },
};

static int rollback(struct session *session, struct error **error)
{
    struct rollback_options *options = session->invocation->options;
    const struct strings *operands = &session->invocation->operands;
    int64_t revision = 0;
    if (operands->count > 1 &&
        (!text_to_integer(&revision, text_of(operands->items[1])) || revision < 0 || revision > INT_MAX))
        return error_set_code(error, ERROR_USAGE, "\"%s\" is not a revision number", operands->items[1]);
    if (release_options_finish(&options->release, session->invocation, error) < 0 ||
        session_connect(session, error) < 0)
        return -1;

    struct operation operation = { session->arena, &session->cluster, session->reporter, &options->release.operation,
                                   operands->items[0] };
    if (operation_rollback(&operation, (int)revision, error) < 0)
        return -1;
    session_end_report(session, NULL);
    if (operation.plan && operation.options->dry_run != DRY_RUN_NONE)
        preview_print_steps(&operation);
    print_text(TEXT("Rollback was a success! Happy Helming!\n"));
    return 0;
}

static int rollback_run(struct invocation *invocation, struct error **error)
{
    const struct rollback_options *options = invocation->options;
    return session_run(invocation, &options->release.report, rollback, error);
}

const struct command command_rollback = {
    .name = "rollback",
    .summary = "return a release to an earlier revision",
    .examples = "hookrun rollback web --wait\n"
                "hookrun rollback web 3",
    .most_used = "namespace wait timeout dry-run",
    .operands = "RELEASE [REVISION]",
    .min_operands = 1,
    .max_operands = 2,
    .completes = OPERAND_RELEASE,
    .flags = rollback_flags,
    .options_size = sizeof(struct rollback_options),
    .run = rollback_run,
};
