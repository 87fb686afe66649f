/* Recovery: a row for each state that a run can leave, and what each request then becomes. */
#include "unit.h"

#include "chart/annotations.h"
#include "release/objects/once.h"
#include "release/recovery/edits.h"

#define NOW 100000
#define OURS "the same chart and values"

/* Words that describe a situation. A history is "STATUS[:OPERATION[:STATE]]" for each revision. */
struct row {
    const char *history, *request, *facts;
    enum recovery_action action;
    enum operation_kind operation;
    const char *reason;
};

static const struct row rows[] = {
    /* Nothing was cut short. */
    { "", "install", "", RECOVERY_START, OPERATION_INSTALL },
    { "", "upgrade --install", "", RECOVERY_START, OPERATION_INSTALL },
    { "", "upgrade", "", RECOVERY_REFUSE, .reason = "add --install" },
    { "deployed", "upgrade --install", "", RECOVERY_START, OPERATION_UPGRADE },
    { "deployed:upgrade:ended", "upgrade", "", RECOVERY_START, OPERATION_UPGRADE },
    { "deployed", "install --replace", "", RECOVERY_REFUSE, .reason = "still in use" },
    { "uninstalled", "upgrade --install", "", RECOVERY_START, OPERATION_INSTALL },
    { "uninstalled", "install", "", RECOVERY_REFUSE, .reason = "or add --replace$" },
    { "failed:install:ended", "install", "", RECOVERY_REFUSE, .reason = "or add --replace$" },
    { "failed:install:ended", "upgrade --install", "", RECOVERY_START, OPERATION_UPGRADE },
    { "deployed failed:upgrade:ended", "install", "", RECOVERY_REFUSE, .reason = "upgrade --install`$" },
    { "deployed failed:upgrade:ended", "install --replace", "", RECOVERY_START, OPERATION_INSTALL },
    { "uninstalling", "upgrade", "", RECOVERY_REFUSE, .reason = "finish uninstalling" },

    /* The run may be alive. */
    { "deployed pending-upgrade", "upgrade", "", RECOVERY_REFUSE, .reason = "Helm started it" },
    { "deployed pending-upgrade", "uninstall", "", RECOVERY_REFUSE, .reason = "--force-pending" },
    { "deployed pending-upgrade", "upgrade --force-pending", "", RECOVERY_SUPERSEDE, OPERATION_UPGRADE },
    { "deployed pending-upgrade:upgrade:under-way", "upgrade", "unlocked", RECOVERY_REFUSE, .reason = "had no lock" },
    { "deployed pending-upgrade:upgrade:under-way", "upgrade", "no-leases", RECOVERY_REFUSE, .reason = "no telling" },
    { "deployed pending-upgrade:upgrade:under-way", "upgrade --force-pending", "unlocked", RECOVERY_RESUME,
      OPERATION_UPGRADE },

    /* Killed or cancelled, and the same request. */
    { "deployed pending-upgrade:upgrade:under-way", "upgrade", "", RECOVERY_RESUME, OPERATION_UPGRADE, "resuming" },
    { "deployed failed:upgrade:interrupted", "upgrade", "", RECOVERY_RESUME, OPERATION_UPGRADE, "continuing" },
    { "pending-install:install:under-way", "upgrade --install", "", RECOVERY_RESUME, OPERATION_INSTALL },
    { "deployed pending-rollback:rollback:under-way", "rollback", "", RECOVERY_RESUME, OPERATION_ROLLBACK },
    { "deployed pending-upgrade:upgrade:under-way", "upgrade", "started there", RECOVERY_RESUME, OPERATION_UPGRADE },
    { "deployed pending-upgrade:upgrade:under-way", "upgrade", "succeeded journaled", RECOVERY_RESUME,
      OPERATION_UPGRADE },
    { "deployed failed:upgrade:interrupted", "upgrade", "edited", RECOVERY_REAPPLY, OPERATION_UPGRADE,
      "Pod/first changed" },
    { "deployed pending-upgrade:upgrade:under-way", "upgrade", "skipped last-there", RECOVERY_RESUME,
      OPERATION_UPGRADE },

    /* Another request. */
    { "deployed pending-upgrade:upgrade:under-way", "upgrade other", "", RECOVERY_SUPERSEDE, OPERATION_UPGRADE },
    { "deployed pending-upgrade:upgrade:under-way", "upgrade --no-resume", "", RECOVERY_SUPERSEDE, OPERATION_UPGRADE },
    { "deployed pending-upgrade:upgrade:under-way", "upgrade output-changed", "", RECOVERY_SUPERSEDE, OPERATION_UPGRADE,
      "post-renderer" },
    { "deployed pending-upgrade:upgrade:under-way", "rollback", "", RECOVERY_SUPERSEDE, OPERATION_ROLLBACK },
    { "deployed pending-rollback:rollback:under-way", "rollback other", "", RECOVERY_SUPERSEDE, OPERATION_ROLLBACK },
    { "deployed failed:upgrade:interrupted", "upgrade other", "", RECOVERY_START, OPERATION_UPGRADE },
    { "pending-install:install:under-way", "upgrade --install other", "", RECOVERY_SUPERSEDE, OPERATION_INSTALL },
    { "failed:install:interrupted", "upgrade --install other", "", RECOVERY_START, OPERATION_INSTALL },
    { "failed:install:interrupted", "install other", "", RECOVERY_START, OPERATION_INSTALL },
    { "uninstalling:uninstall:under-way", "upgrade", "", RECOVERY_SUPERSEDE, OPERATION_UPGRADE },

    /* An outcome is unknown. */
    { "deployed pending-upgrade:upgrade:under-way", "upgrade", "started", RECOVERY_FAIL, OPERATION_UPGRADE,
      "Pod/first is unknown" },
    { "deployed failed:upgrade:interrupted", "upgrade", "started", RECOVERY_FAIL, OPERATION_UPGRADE, "is unknown" },
    { "deployed pending-upgrade:upgrade:under-way", "upgrade", "journaled there", RECOVERY_FAIL, OPERATION_UPGRADE,
      "journal has been deleted" },
    { "deployed pending-upgrade:upgrade:under-way", "upgrade", "0.1 last-there", RECOVERY_FAIL, OPERATION_UPGRADE,
      "Pod/first is unknown" },
    { "deployed pending-upgrade:upgrade:under-way", "upgrade --no-resume", "started", RECOVERY_SUPERSEDE,
      OPERATION_UPGRADE },

    /* After a failure. */
    { "deployed failed:upgrade:failing", "upgrade --atomic", "", RECOVERY_FAIL, OPERATION_UPGRADE },
    { "deployed failed:upgrade:failing", "upgrade other", "", RECOVERY_START, OPERATION_UPGRADE },
    { "deployed failed:upgrade:ended", "upgrade --atomic", "0.1 died", RECOVERY_FAIL, OPERATION_UPGRADE },
    { "deployed failed:upgrade:failing pending-rollback:rollback:under-way", "upgrade --atomic", "undoes",
      RECOVERY_FINISH_UNDOING, OPERATION_ROLLBACK },
    { "deployed failed:upgrade:ended pending-rollback:rollback:under-way", "upgrade --atomic", "0.1 died",
      RECOVERY_FINISH_UNDOING, OPERATION_ROLLBACK },
    { "deployed failed:upgrade:ended pending-rollback:rollback:under-way", "upgrade --atomic", "died",
      RECOVERY_SUPERSEDE, OPERATION_UPGRADE },
    { "deployed failed:upgrade:failing pending-rollback:rollback:under-way", "upgrade other", "undoes",
      RECOVERY_SUPERSEDE, OPERATION_UPGRADE },
    { "uninstalling:uninstall:under-way", "install --atomic", "undoes", RECOVERY_FINISH_UNDOING, OPERATION_UNINSTALL },
    { "uninstalling:uninstall:under-way", "install other", "undoes", RECOVERY_SUPERSEDE, OPERATION_INSTALL },

    /* Killed after the last record. */
    { "superseded deployed:upgrade:ended", "upgrade", "died", RECOVERY_REPORT, OPERATION_UPGRADE,
      "revision 2 is deployed" },
    { "superseded deployed:upgrade:ended", "upgrade", "0.1 died", RECOVERY_REPORT, OPERATION_UPGRADE },
    { "superseded deployed:upgrade:ended", "upgrade", "another-died", RECOVERY_START, OPERATION_UPGRADE },
    { "superseded deployed:upgrade:ended", "upgrade", "0.1 another-died", RECOVERY_START, OPERATION_UPGRADE },
    { "superseded deployed:upgrade:ended", "upgrade", "died edited", RECOVERY_START, OPERATION_UPGRADE },
    { "superseded deployed:upgrade:ended", "upgrade other", "died", RECOVERY_START, OPERATION_UPGRADE },
    { "superseded failed deployed:rollback:ended", "upgrade --atomic", "died undoes", RECOVERY_REPORT,
      OPERATION_ROLLBACK },
    { "", "uninstall", "died", RECOVERY_REPORT, OPERATION_UNINSTALL },

    /* Pre-delete hooks. */
    { "deployed:uninstall:interrupted", "uninstall", "succeeded", RECOVERY_START, OPERATION_UNINSTALL, "run afresh" },
    { "deployed:uninstall:under-way", "uninstall", "succeeded", RECOVERY_RESUME, OPERATION_UNINSTALL },
    { "deployed:uninstall:under-way", "uninstall", "succeeded long-ago", RECOVERY_START, OPERATION_UNINSTALL,
      "run afresh" },
    { "uninstalling:uninstall:under-way", "uninstall", "succeeded long-ago", RECOVERY_RESUME, OPERATION_UNINSTALL },
    { "uninstalling:uninstall:interrupted", "uninstall", "succeeded long-ago", RECOVERY_RESUME, OPERATION_UNINSTALL },
};

static bool has(const char *words, const char *word)
{
    for (struct text rest = text_of(words), each; text_split(&each, &rest, ' ');) {
        if (text_is(each, word))
            return true;
    }
    return false;
}

static struct revision *read_revision(struct arena *arena, struct text words, int number, const char *facts)
{
    static const char *const states[] = { "ended", "under-way", "interrupted", "failing" };
    struct text status, operation;
    struct revision *revision = arena_make(arena, struct revision);
    text_split(&status, &words, ':');
    *revision = (struct revision){ "app",
                                   "default",
                                   number,
                                   revision_status_named(status),
                                   .description = "it failed",
                                   .last_deployed = { NOW - 60, .set = true } };
    if (!text_split(&operation, &words, ':'))
        return revision;
    revision->run = (struct run){ arena_printf(arena, "run%d", number), operation_named(operation), .inputs = OURS,
                                  .holder = has(facts, "0.1") ? NULL : "its holder" };
    for (size_t state = 0; state < ARRAY_LENGTH(states); state++)
        revision->run.state = text_is(words, states[state]) ? state : revision->run.state;
    return revision;
}

static struct request read_request(const char *words)
{
    struct request request = {
        .operation = operation_named((struct text){ words, strcspn(words, " ") }),
        .may_install = has(words, "--install"),
        .replace = has(words, "--replace"),
        .output_changed = has(words, "output-changed"),
        .rollback_on_failure = has(words, "--atomic"),
        .force_pending = has(words, "--force-pending"),
        .no_resume = has(words, "--no-resume"),
    };
    bool has_chart = request.operation == OPERATION_INSTALL || request.operation == OPERATION_UPGRADE;
    request.inputs = has(words, "other") ? "something else" : has_chart ? OURS : NULL;
    return request;
}

static struct resource *add_hook(struct situation *situation, struct arena *arena, const char *name, const char *event,
                                 bool is_there)
{
    struct resources parsed = { 0 };
    const char *stamp = arena_printf(arena, "%s/%s/0", revisions_last(situation->history)->run.id, event);
    const char *yaml = arena_printf(
        arena, "{apiVersion: v1, kind: Pod, metadata: {name: %s, annotations: {hookrun/run: %s}}}", name, stamp);
    assert_succeeds(resources_parse(&parsed, arena, text_of(yaml), "test", error));
    resource_set_live(parsed.items[0], is_there ? parsed.items[0]->object : NULL);
    vector_push(arena, &situation->hooks, (struct hook_call){ parsed.items[0], event, stamp });
    return parsed.items[0];
}

/* The last run has two hooks, one before the objects and one after. */
static void look_closer(struct situation *situation, struct arena *arena, const char *facts)
{
    struct run *run = &revisions_last(situation->history)->run;
    struct resource *first =
        add_hook(situation, arena, "first", hook_event_before(run->operation), has(facts, "there"));
    add_hook(situation, arena, "last", hook_event_after(run->operation), has(facts, "last-there"));
    if (has(facts, "skipped")) {
        object_set_annotation(first->object, ONCE_ANNOTATION, "v1");
        resource_set_name(first, arena, "first");
        first->hook = arena_make(arena, struct hook);
        run->once = once_after(arena, NULL, first, true);
    }
    if (has(facts, "edited"))
        vector_push(arena, &situation->edited, first);
    if (!has(facts, "started") && !has(facts, "succeeded"))
        return;
    struct timestamp then = { NOW - (has(facts, "long-ago") ? 3601 : 3599), .set = true };
    struct hook_outcome outcome = { has(facts, "started") ? HOOK_RUNNING : HOOK_SUCCEEDED, then, then };
    progress_add(&situation->progress, arena,
                 &(struct step_result){ run->id, "", outcome, situation->hooks.items[0].stamp });
    situation->progress.stored = (struct moment){ NOW, 1 };
}

static struct decision decide(struct arena *arena, const struct row *row)
{
    struct revisions history = { 0 };
    for (struct text rest = text_of(row->history), words; *row->history && text_split(&words, &rest, ' ');)
        vector_push(arena, &history, read_revision(arena, words, (int)history.count + 1, row->facts));
    struct revision *last = revisions_last(&history);
    if (last) {
        last->run.unlocked = has(row->facts, "unlocked");
        last->run.journaled = has(row->facts, "journaled");
        last->run.undoes = has(row->facts, "undoes") ? OURS : NULL;
    }

    struct situation situation = { &history, { has(row->facts, "no-leases") }, read_request(row->request), NOW };
    if (has(row->facts, "died"))
        situation.lock =
            (struct lock_facts){ false, "its holder", situation.request.operation, { NOW - 61, .set = true } };
    if (has(row->facts, "another-died"))
        situation.lock =
            (struct lock_facts){ false, "another", situation.request.operation, { NOW - 59, .set = true } };
    if (recovery_looks_closer(&situation))
        look_closer(&situation, arena, row->facts);
    return recovery_decide(arena, &situation);
}

static void test_decisions(void **state)
{
    for (const struct row *row = rows; row < rows + ARRAY_LENGTH(rows); row++) {
        struct decision decision = decide(*state, row);
        const char *reason = arena_printf(*state, "%s$", decision.reason ? decision.reason : "");
        if (decision.action != row->action || (row->operation && decision.operation != row->operation) ||
            (row->reason && !strstr(reason, row->reason)))
            fail_msg("[%s] %s (%s): action %d, %s, \"%s\"", row->history, row->request, row->facts, decision.action,
                     operation_name(decision.operation), reason);
    }
}

#define WRITTEN(version, second) \
    "resourceVersion: '" #version "', managedFields: [{manager: kubectl, time: '1970-01-01T00:00:" #second "Z'}]"
#define MAP(metadata, value) \
    "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, " metadata "}, data: {a: " value "}}"
#define WEB(metadata, replicas, image)                                                        \
    "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, " metadata "}, status: {}, " \
    "spec: {replicas: " #replicas ", template: {spec: {containers: [{name: c, image: " image "}]}}}}"

/* The run stopped at second 20, when the server was at version 100. */
static void test_edits(void **state)
{
    static const struct {
        const char *manifest, *live;
        bool is_later;
    } cases[] = {
        { MAP("", "x"), MAP(WRITTEN(200, 30), "x"), false },
        { MAP("", "x"), MAP(WRITTEN(90, 20), "hook"), false },
        { MAP("", "x"), MAP(WRITTEN(101, 20), "person"), true },
        { MAP("", "x"), MAP(WRITTEN(200, 30), "person"), true },
        { MAP("", "x"), MAP("resourceVersion: '101'", "null"), true },
        { MAP("", "x"), NULL, true },
        { WEB("", 1, "v2"), WEB(WRITTEN(200, 19), 5, "v2"), false },
        { WEB("", 1, "v2"), WEB(WRITTEN(200, 21), 5, "v2"), true },
        { WEB("", 1, "v2"), WEB(WRITTEN(90, 19), 1, "v1"), true },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct revision revision = { .run = { "run", OPERATION_UPGRADE, RUN_INTERRUPTED } };
        struct contents target = { &revision };
        assert_succeeds(resources_parse(&target.resources, *state, text_of(cases[i].manifest), "test", error));
        resource_set_name(target.resources.items[0], *state, "a");
        resource_set_live(target.resources.items[0], cases[i].live ? object_from_yaml(*state, cases[i].live) : NULL);
        struct situation situation = { .progress.stored = { 20, 100 } };
        assert_int_equal(edits_after_run(*state, &situation, &target, &(struct contents_list){ 0 }).count, 0);
        progress_add(&situation.progress, *state, &(struct step_result){ "run", APPLIED_STEP });
        if (edits_after_run(*state, &situation, &target, &(struct contents_list){ 0 }).count != cases[i].is_later)
            fail_msg("case %zu: %s", i, cases[i].live);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_decisions),
        unit_test_with_arena(test_edits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
