#include "base/utf8.h"
#include "cli/options/global_options.h"
#include "cli/options/release_options.h"
#include "cli/output/summary.h"
#include "cli/session.h"
#include "release/operation/operation.h"

struct test_options {
    struct release_options release;
    struct strings filters;
};

#define FIELD(field) offsetof(struct test_options, field)
static const struct flag test_flags[] = {
    { "filter", FLAG_COMMA_LIST, FIELD(filters), "run only the test name=NAME, or all but !name=NAME",
      .placeholder = "FILTER" },
    { "logs", FLAG_BOOL, FIELD(release.operation.test_logs), "print the logs of the test Pods at the end" },
    { "junit", FLAG_STRING, FIELD(release.report.junit_path), "write the results there as JUnit XML",
      .placeholder = "FILE" },
    { "hide-notes", FLAG_BOOL, FIELD(release.hide_notes), "do not print the chart's notes, which test never does" },
    { .type = FLAG_GROUP, .offset = FIELD(release), .group = hook_flags },
    { 0 },
};

static int read_filters(struct test_options *options, struct arena *arena, struct error **error)
{
    vector_each(filter, &options->filters) {
        struct text rest = text_of(*filter);
        bool negated = text_take(&rest, TEXT("!"));
        if (!text_take(&rest, TEXT("name=")))
            return error_set_code(error, ERROR_USAGE, "--filter %s must be written as name=NAME or !name=NAME",
                                  *filter);
        struct operation_options *operation = &options->release.operation;
        vector_push(arena, negated ? &operation->skipped_tests : &operation->only_tests, rest.data);
    }
    return 0;
}

static void report_tests(struct session *session, const struct revision *revision, const struct strings *wanted)
{
    struct strings names = { 0 };
    vector_each(hook, &revision->hooks) {
        if (!strings_contain(&hook->definition.events, "test"))
            continue;
        reporter_say(session->reporter, EVENT_TEST_FOUND, "%s/%s", hook->definition.kind, hook->definition.name);
        vector_push(session->arena, &names, hook->definition.name);
    }
    vector_each(name, wanted) {
        if (!strings_contain(&names, *name))
            warnings_add(&session->warnings, "--filter: %s has no test named %s; it has %s", revision->name, *name,
                         names.count ? strings_join(session->arena, &names, ", ") : "none");
    }
}

static void print_logs(const struct operation *operation)
{
    cleanup_buffer struct buffer out = { 0 };
    buffer_add_byte(&out, '\n');
    vector_each(log, &operation->outcome.logs) {
        cleanup_buffer struct buffer masked = { 0 };
        mask_apply(&masked, operation->mask, log->text);
        buffer_printf(&out, "POD LOGS: %s\n", log->pod);
        utf8_add_printable(&out, buffer_text(&masked));
        buffer_add_byte(&out, '\n');
    }
    print_text(buffer_text(&out));
}

static int test(struct session *session, struct error **error)
{
    struct invocation *invocation = session->invocation;
    struct test_options *options = invocation->options;
    if (read_filters(options, session->arena, error) < 0 ||
        release_options_finish(&options->release, invocation, error) < 0 || session_connect(session, error) < 0)
        return -1;

    struct operation operation = { session->arena, &session->cluster, session->reporter, &options->release.operation,
                                   invocation->operands.items[0] };
    int result = operation_test(&operation, error);
    if (operation.revision)
        report_tests(session, operation.revision, &options->release.operation.only_tests);
    session_end_report(session, *error);
    if (!operation.plan)
        return result;

    struct summary_parts parts = { .values = invocation->global->debug,
                                   .manifest = invocation->global->debug,
                                   .no_notes = true,
                                   .color = session_uses_color(session) };
    if (summary_print(operation.revision, OUTPUT_TABLE, &parts, session->arena, result < 0 ? NULL : error) < 0)
        return -1;
    if (options->release.operation.test_logs)
        print_logs(&operation);
    return result;
}

static int test_run(struct invocation *invocation, struct error **error)
{
    const struct test_options *options = invocation->options;
    return session_run(invocation, &options->release.report, test, error);
}

const struct command command_test = {
    .name = "test",
    .summary = "run the test hooks of a release",
    .examples = "hookrun test web --logs\n"
                "hookrun test web --filter name=web-connection",
    .most_used = "namespace logs filter junit timeout",
    .operands = "RELEASE",
    .min_operands = 1,
    .max_operands = 1,
    .completes = OPERAND_RELEASE,
    .flags = test_flags,
    .options_size = sizeof(struct test_options),
    .run = test_run,
};
