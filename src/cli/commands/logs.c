#include "base/utf8.h"
#include "cli/output/print.h"
#include "cli/viewing.h"
#include "release/store/journal.h"

/* A hook is named as NAME or KIND/NAME. With a NULL `wanted`, every hook is. */
static bool is_named(const char *wanted, const char *kind, const char *name)
{
    struct text rest = text_of(wanted), part;
    if (wanted && strchr(wanted, '/') && text_split(&part, &rest, '/') &&
        !text_equal_ignoring_case(part, text_of(kind)))
        return false;
    return !wanted || text_is(rest, name);
}

static bool has_hook(const struct revision *revision, const struct progress *progress, const char *wanted)
{
    vector_each(hook, &revision->hooks) {
        if (is_named(wanted, hook->definition.kind, hook->definition.name))
            return true;
    }
    vector_each(result, progress) {
        if (is_named(wanted, result->kind, result->name))
            return true;
    }
    return false;
}

static void add_once(struct strings *names, struct arena *arena, const char *kind, const char *name)
{
    const char *label = arena_printf(arena, "%s/%s", kind, name);
    if (*name && !strings_contain(names, label))
        vector_push(arena, names, label);
}

/* A hook with a generateName is known only by the name that it ran under. */
static const char *list_hooks(struct arena *arena, const struct revision *revision, const struct progress *progress)
{
    struct strings names = { 0 };
    vector_each(hook, &revision->hooks)
        add_once(&names, arena, hook->definition.kind, hook->definition.name);
    vector_each(result, progress) {
        if (step_result_is_hook(result))
            add_once(&names, arena, result->kind, result->name);
    }
    return strings_join(arena, &names, ", ");
}

/* Returns how many logs there were. The one log of a hook that was asked for by name needs no heading. */
static size_t print_logs(const struct progress *progress, const char *wanted, struct arena *arena)
{
    struct progress logged = { 0 };
    vector_each(result, progress) {
        if (result->log.length && is_named(wanted, result->kind, result->name))
            vector_push(arena, &logged, *result);
    }
    cleanup_buffer struct buffer out = { 0 };
    vector_each(result, &logged) {
        if (!wanted || logged.count > 1)
            utf8_add_printable(
                &out, text_of(arena_printf(arena, "%s==> %s/%s (%s, %s)\n", out.length ? "\n" : "", result->kind,
                                           result->name, result->event, hook_state_name(result->outcome.state))));
        utf8_add_printable(&out, result->log);
        buffer_add_string(&out, text_has_suffix(result->log, TEXT("\n")) ? "" : "\n");
    }
    print_text(buffer_text(&out));
    return logged.count;
}

static const char *why_no_logs(const struct revision *revision, const struct progress *progress, const char *wanted)
{
    vector_each(result, progress) {
        if (step_result_is_final(result) && step_result_is_hook(result) && is_named(wanted, result->kind, result->name))
            return "nothing was logged, or the run had --hook-logs=none";
    }
    vector_each(hook, &revision->hooks) {
        if (hook->last_run.state != HOOK_NEVER_RUN && is_named(wanted, hook->definition.kind, hook->definition.name))
            return "they are saved only when hookrun sees a hook end, and may write Secrets";
    }
    return wanted ? "that hook has not run in it" : "no hook has run in it";
}

static int logs(struct session *session, struct error **error)
{
    const struct strings *operands = &session->invocation->operands;
    const char *wanted = operands->count > 1 ? operands->items[1] : NULL;
    struct revision *revision;
    struct progress progress;
    if (session_connect(session, error) < 0 || viewing_load(&revision, session, error) < 0 ||
        journal_read(&progress, session->arena, &session->cluster, revision, error) < 0)
        return -1;
    if (print_logs(&progress, wanted, session->arena) > 0)
        return 0;

    const char *number = arena_printf(session->arena, "revision %d of %s", revision->number, revision->name);
    const char *hooks = list_hooks(session->arena, revision, &progress);
    if (wanted && !has_hook(revision, &progress, wanted))
        return error_set_code(error, ERROR_NOT_FOUND, "%s has no hook %s; it has %s", number, wanted,
                              *hooks ? hooks : "no hooks");
    if (*hooks)
        print_note("No saved logs in %s: %s. Its hooks are %s.", number, why_no_logs(revision, &progress, wanted),
                   hooks);
    else
        print_note("No saved logs in %s: it has no hooks.", number);
    return 0;
}

static int logs_run(struct invocation *invocation, struct error **error)
{
    return session_run(invocation, NULL, logs, error);
}

const struct command command_logs = {
    .name = "logs",
    .summary = "print the saved logs of a revision's hooks",
    .examples = "hookrun logs web\n"
                "hookrun logs web web-migrate-hook --revision 3",
    .operands = "RELEASE [HOOK]",
    .min_operands = 1,
    .max_operands = 2,
    .completes = OPERAND_RELEASE,
    .flags = viewing_flags,
    .options_size = sizeof(struct viewing_options),
    .run = logs_run,
};
