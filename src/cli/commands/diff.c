/* The commands of the helm-diff plugin, on which helmfile and many scripts depend. */
#include "base/process.h"
#include "cli/options/chart_options.h"
#include "cli/options/global_options.h"
#include "cli/options/release_options.h"
#include "cli/output/changes_print.h"
#include "cli/output/print.h"
#include "cli/session.h"
#include "release/diff/draft.h"
#include "release/store/history.h"
#include "release/store/store.h"

#include <limits.h>

#define EXIT_CHANGES 2

struct diff_options {
    struct comparison_options comparing;
    struct changes_style style;
    int color;
    bool no_color, hide_secret_changes, exit_code;

    /* For `diff upgrade`. */
    struct chart_options chart;
    struct release_options release; /* so that the flags of an upgrade can stay as they are */
    struct strings api_versions;
    const char *kube_version;
    int dry_run;
    bool allow_unreleased, three_way, skip_validation;
    struct reuse_options reuse;
};

/* In each list the words of the enum come first, and the plugin's true and false follow. */
static const char *const color_words[] = { "auto", "always", "never", "true", "false", NULL };
static const enum color_mode color_meanings[] = { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER, COLOR_ALWAYS, COLOR_NEVER };
static const char *const dry_run_words[] = { "none", "client", "server", "true", "false", NULL };
static const bool dry_run_is_offline[] = { false, true, false, true, false };

#define PLUGIN_ONLY "the helm-diff plugin has it, and takes over this command once it is installed"
#define FIELD(field) offsetof(struct diff_options, field)
static const struct flag diff_flags[] = {
    { "detailed-exitcode", FLAG_BOOL, FIELD(exit_code), "exit with 2 if there is a difference" },
    { "no-hooks", FLAG_BOOL, FIELD(comparing.no_hooks), "leave hooks out" },
    { "include-tests", FLAG_BOOL, FIELD(comparing.include_tests), "compare test hooks too" },
    { "normalize-manifests", FLAG_BOOL, FIELD(comparing.normalize), "ignore comments, and how the YAML is written",
      .variable = "HELM_DIFF_NORMALIZE_MANIFESTS" },
    { "strip-trailing-cr", FLAG_BOOL, FIELD(comparing.strip_carriage_returns),
      "ignore carriage returns that end lines" },
    FLAGS_ABOUT(TOPIC_OUTPUT),
    { "output", FLAG_CHOICE, FIELD(style.format), "the form of the result", 'o', .variable = "HELM_DIFF_OUTPUT",
      .choices = changes_formats },
    { "context", FLAG_INT, FIELD(style.context), "show this many lines around a change; -1 shows all", 'C',
      .fallback = "-1", .variable = "HELM_DIFF_OUTPUT_CONTEXT" },
    { "color", FLAG_CHOICE, FIELD(color), "when to use colour", .variable = "HELM_DIFF_COLOR", .implied = "always",
      .choices = color_words },
    { "no-color", FLAG_BOOL, FIELD(no_color), "use no colour" },
    { "show-secrets", FLAG_BOOL, FIELD(comparing.show_secrets), "do not mask the values of Secrets" },
    { "suppress", FLAG_LIST, FIELD(style.hidden_kinds), "print only the heading for objects of this kind",
      .placeholder = "KIND" },
    { "suppress-secrets", FLAG_BOOL, FIELD(hide_secret_changes), "the same as --suppress Secret", 'q' },
    { "suppress-output-line-regex", FLAG_LIST, FIELD(style.hidden_lines), "leave out the lines that match",
      .placeholder = "PATTERN" },
    { "find-renames", FLAG_UNSUPPORTED, .help = PLUGIN_ONLY, 'D' },
    { "show-secrets-decoded", FLAG_UNSUPPORTED, .help = PLUGIN_ONLY },
    { "storage-namespace", FLAG_UNSUPPORTED, .help = PLUGIN_ONLY },
    { 0 },
};

static const struct flag diff_upgrade_flags[] = {
    { .type = FLAG_GROUP, .group = diff_flags },
    { "allow-unreleased", FLAG_BOOL, FIELD(allow_unreleased), "show all as added if the release does not exist" },
    { "install", FLAG_BOOL, FIELD(allow_unreleased), "the same as --allow-unreleased", 'i' },
    { "three-way-merge", FLAG_BOOL, FIELD(three_way), "compare with the live objects, not with the stored manifest",
      .variable = "HELM_DIFF_THREE_WAY_MERGE" },
    { "disable-validation", FLAG_BOOL, FIELD(skip_validation), "allow kinds that the cluster does not serve yet" },
    { "dry-run", FLAG_CHOICE, FIELD(dry_run), "with client, contact no cluster and show all as added",
      .implied = "client", .choices = dry_run_words },
    { "include-crds", FLAG_UNSUPPORTED, .help = PLUGIN_ONLY },
    SERVER_SIDE_FLAG(struct diff_options, release, "true"),
    { .type = FLAG_GROUP, .offset = FIELD(reuse), .group = reuse_flags },
    FLAGS_ABOUT(TOPIC_RENDERING),
    { "api-versions", FLAG_COMMA_LIST, FIELD(api_versions), "add to .Capabilities.APIVersions", 'a',
      .placeholder = "VERSION" },
    { "kube-version", FLAG_STRING, FIELD(kube_version), "with --dry-run=client, set .Capabilities.KubeVersion",
      .placeholder = "VERSION" },
    { .type = FLAG_GROUP, .offset = FIELD(chart), .group = chart_flags },
    FLAGS_ABOUT(TOPIC_NO_EFFECT),
    CLEANUP_ON_FAIL_FLAG(struct diff_options, release),
    HISTORY_MAX_FLAG(struct diff_options, release),
    { .type = FLAG_GROUP, .offset = FIELD(release), .group = deploy_flags, .topic = TOPIC_NO_EFFECT },
    { 0 },
};

static struct comparison comparison_start(const struct session *session)
{
    const struct diff_options *options = session->options;
    return (struct comparison){ session->arena, &options->comparing, session->cluster.namespace };
}

static int add_revision(struct comparison *comparison, enum side side, const struct revision *revision,
                        struct error **error)
{
    if (comparison_add_manifest(comparison, side, revision, error) < 0 ||
        comparison_add_hooks(comparison, side, revision, error) < 0)
        return mask_error(error, comparison->mask);
    return 0;
}

static int report(struct session *session, struct comparison *comparison, struct error **error)
{
    const struct diff_options *options = session->options;
    const enum color_mode color = options->no_color ? COLOR_NEVER : color_meanings[options->color];
    struct changes_style style = options->style;
    style.color = color == COLOR_AUTO ? session_uses_color(session) : color == COLOR_ALWAYS;
    style.template_file = environment_get("HELM_DIFF_TPL");
    if (options->hide_secret_changes)
        vector_push(session->arena, &style.hidden_kinds, "Secret");

    struct changes changes;
    if (comparison_finish(&changes, comparison, error) < 0 ||
        changes_print(&changes, &style, session->arena, error) < 0)
        return -1;
    if (options->exit_code && changes.count)
        session->invocation->exit_status = EXIT_CHANGES;
    return 0;
}

static int compare_revisions(struct session *session, const struct revision *before, const struct revision *after,
                             struct error **error)
{
    struct comparison comparison = comparison_start(session);
    if (add_revision(&comparison, SIDE_BEFORE, before, error) < 0 ||
        add_revision(&comparison, SIDE_AFTER, after, error) < 0)
        return -1;
    return report(session, &comparison, error);
}

/* Finds the revision to compare with, and the one whose values an upgrade would reuse. */
static int read_history(struct draft *draft, struct session *session, const struct render_source *source,
                        struct error **error)
{
    const struct diff_options *options = session->options;
    const char *name = source->options.release_name;
    struct revisions history = { 0 }, wanted = { 0 };
    cluster_discovery(&session->cluster);
    if (store_history(&history, session->arena, &session->cluster, name, error) < 0)
        return -1;
    struct revision *last = revisions_last(&history), *base = history_base(&history);
    if (!last || last->status == STATUS_UNINSTALLED) {
        if (options->allow_unreleased)
            return 0;
        store_not_found(&session->cluster, name, error);
        return error_add(error, "; add --allow-unreleased to compare with nothing");
    }

    draft->last = last;
    draft->base = render_reuses_values(source) ? base : NULL;
    vector_push(session->arena, &wanted, last);
    if (draft->base && base != last)
        vector_push(session->arena, &wanted, base);
    return store_load(&wanted, session->arena, &session->cluster, RECORD_WHOLE, error);
}

static int compare_draft(struct comparison *comparison, struct draft *draft, const struct diff_options *options,
                         struct error **error)
{
    const bool has_cluster = draft->cluster->client;
    if (has_cluster && options->three_way) {
        const enum server_side choice = options->release.server_side;
        const bool follows_server_side = !draft->last || revision_is_server_side(draft->last);
        if (draft_compare_live(comparison, draft,
                               choice == SERVER_SIDE_AUTO ? follows_server_side : choice == SERVER_SIDE_ON,
                               error) < 0 ||
            (draft->last && comparison_add_hooks(comparison, SIDE_BEFORE, draft->last, error) < 0))
            return -1;
        return comparison_add_hooks(comparison, SIDE_AFTER, &draft->revision, error);
    }
    if (has_cluster && !options->skip_validation && draft_check_kinds(draft, error) < 0)
        return -1;
    if (draft->last && add_revision(comparison, SIDE_BEFORE, draft->last, error) < 0)
        return -1;
    return add_revision(comparison, SIDE_AFTER, &draft->revision, error);
}

static int diff_upgrade(struct session *session, struct error **error)
{
    struct invocation *invocation = session->invocation;
    const struct diff_options *options = session->options;
    struct draft draft = { session->arena, &session->cluster };
    struct chart_input input;
    if (chart_input_read(&input, invocation, &options->chart, NULL, error) < 0)
        return -1;
    input.render.capabilities.kube_version = options->kube_version;
    input.render.capabilities.api_versions = options->api_versions;
    const struct render_source source = { input.chart, input.values, input.render, reuse_chosen(&options->reuse) };
    if (dry_run_is_offline[options->dry_run])
        session->cluster.namespace = kube_namespace(session->arena, &invocation->global->kube);
    else if (session_connect(session, error) < 0 || read_history(&draft, session, &source, error) < 0)
        return -1;

    struct comparison comparison = comparison_start(session);
    comparison.mask = mask_new(session->arena);
    if (draft_render(&draft, &source, comparison.mask, error) < 0 ||
        compare_draft(&comparison, &draft, options, error) < 0 || report(session, &comparison, error) < 0)
        return -1;
    if (draft.last && !revision_succeeded(draft.last)) {
        print_warning("revision %d is %s, so the cluster may not hold its manifest; that counts as a difference",
                      draft.last->number, revision_status_name(draft.last->status));
        invocation->exit_status = options->exit_code ? EXIT_CHANGES : 0;
    }
    return 0;
}

/* Loads the revision that the operand at `index` names, or the last if there is no such operand. */
static int load_revision(struct revision **out, struct session *session, size_t index, struct error **error)
{
    const struct strings *operands = &session->invocation->operands;
    int64_t number = 0;
    if (index < operands->count &&
        (!text_to_integer(&number, text_of(operands->items[index])) || number < 1 || number > INT_MAX))
        return error_set_code(error, ERROR_USAGE, "\"%s\" is not the number of a revision", operands->items[index]);
    return store_get(out, session->arena, &session->cluster, operands->items[0], (int)number, error);
}

static int diff_revision(struct session *session, struct error **error)
{
    struct revision *one, *other;
    if (session_connect(session, error) < 0 || load_revision(&one, session, 1, error) < 0 ||
        load_revision(&other, session, 2, error) < 0)
        return -1;
    const bool is_in_order = one->number <= other->number;
    return compare_revisions(session, is_in_order ? one : other, is_in_order ? other : one, error);
}

static int diff_rollback(struct session *session, struct error **error)
{
    struct revision *target, *last;
    if (session_connect(session, error) < 0 || load_revision(&target, session, 1, error) < 0 ||
        load_revision(&last, session, 2, error) < 0)
        return -1;
    return compare_revisions(session, last, target, error);
}

/* `operand` is [NAMESPACE/]NAME. */
static int load_release(struct revision **out, struct session *session, const char *operand, struct error **error)
{
    const char *slash = strchr(operand, '/'), *usual = session->cluster.namespace;
    if (slash && slash > operand)
        session->cluster.namespace = arena_string(session->arena, (struct text){ operand, (size_t)(slash - operand) });
    int result = store_get(out, session->arena, &session->cluster, slash ? slash + 1 : operand, 0, error);
    session->cluster.namespace = usual;
    return result;
}

static int diff_release(struct session *session, struct error **error)
{
    struct diff_options *options = session->invocation->options;
    const char *const *operands = session->invocation->operands.items;
    struct revision *one, *other;
    if (session_connect(session, error) < 0 || load_release(&one, session, operands[0], error) < 0 ||
        load_release(&other, session, operands[1], error) < 0)
        return -1;
    const struct text chart = revision_chart_field(one, "name"), other_chart = revision_chart_field(other, "name");
    if (!text_equal(chart, other_chart))
        return error_set(error, "cannot compare releases of different charts: %s is of %.*s, and %s of %.*s",
                         operands[0], TEXT_ARG(chart), operands[1], TEXT_ARG(other_chart));
    options->comparing.by_template = true;
    return compare_revisions(session, one, other, error);
}

static int diff_upgrade_run(struct invocation *invocation, struct error **error)
{
    return session_run(invocation, NULL, diff_upgrade, error);
}

static int diff_revision_run(struct invocation *invocation, struct error **error)
{
    return session_run(invocation, NULL, diff_revision, error);
}

static int diff_rollback_run(struct invocation *invocation, struct error **error)
{
    return session_run(invocation, NULL, diff_rollback, error);
}

static int diff_release_run(struct invocation *invocation, struct error **error)
{
    return session_run(invocation, NULL, diff_release, error);
}

/* Scripts ask for it to learn whether `diff` is there. */
static int diff_version_run(UNUSED struct invocation *invocation, UNUSED struct error **error)
{
    print_text(TEXT(PACKAGE_VERSION "\n"));
    return 0;
}

static const struct command command_diff_upgrade = {
    .name = "upgrade",
    .summary = "compare a release with what an upgrade would make of it",
    .examples = "hookrun diff upgrade web ./web -f production.yaml --context 3",
    .most_used = "values set namespace allow-unreleased detailed-exitcode context",
    .operands = "NAME CHART",
    .min_operands = 2,
    .max_operands = 2,
    .completes = OPERAND_RELEASE,
    .flags = diff_upgrade_flags,
    .options_size = sizeof(struct diff_options),
    .run = diff_upgrade_run,
};

static const struct command command_diff_revision = {
    .name = "revision",
    .summary = "compare two revisions of a release, or one with the last",
    .examples = "hookrun diff revision web 4 5",
    .operands = "RELEASE REVISION [REVISION]",
    .min_operands = 2,
    .max_operands = 3,
    .completes = OPERAND_RELEASE,
    .flags = diff_flags,
    .options_size = sizeof(struct diff_options),
    .run = diff_revision_run,
};

static const struct command command_diff_rollback = {
    .name = "rollback",
    .summary = "compare a release with what a rollback would make of it",
    .examples = "hookrun diff rollback web 3",
    .operands = "RELEASE REVISION",
    .min_operands = 2,
    .max_operands = 2,
    .completes = OPERAND_RELEASE,
    .flags = diff_flags,
    .options_size = sizeof(struct diff_options),
    .run = diff_rollback_run,
};

static const struct command command_diff_release = {
    .name = "release",
    .summary = "compare two releases of one chart",
    .examples = "hookrun diff release staging/web production/web",
    .operands = "[NAMESPACE/]RELEASE [NAMESPACE/]RELEASE",
    .min_operands = 2,
    .max_operands = 2,
    .completes = OPERAND_RELEASE,
    .flags = diff_flags,
    .options_size = sizeof(struct diff_options),
    .run = diff_release_run,
};

static const struct command command_diff_version = {
    .name = "version",
    .summary = "print the version of hookrun alone",
    .examples = "hookrun diff version",
    .run = diff_version_run,
};

const struct command command_diff = {
    .name = "diff",
    .summary = "compare manifests, as the helm-diff plugin does",
    .examples = "hookrun diff upgrade web ./web --allow-unreleased --detailed-exitcode\n"
                "hookrun diff revision web 4 5",
    .subcommands =
        (const struct command *const[]){ &command_diff_upgrade, &command_diff_revision, &command_diff_rollback,
                                         &command_diff_release, &command_diff_version,
                                         UNSUPPORTED_COMMAND("local", PLUGIN_ONLY), NULL },
};
