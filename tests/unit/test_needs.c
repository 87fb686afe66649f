/* hookrun/needs on random releases, judged by a model that knows nothing of the planner. */
#include "plan_text.h"
#include "unit.h"

#include "release/plan/planner.h"

#define SEEDS 1500
#define MOST_NODES 12
#define SUBCHARTS 2
#define WEIGHTS 3

/* Hooks run in the order of their stages. */
enum { LAST_PRE_STAGE = WEIGHTS - 1, ORDINARY, FIRST_POST_STAGE, STAGES = FIRST_POST_STAGE + WEIGHTS };

struct node {
    const char *kind;
    unsigned stage;
    unsigned subchart; /* 0 for none */
    struct strings entries;
};

struct graph {
    size_t count;
    struct node nodes[MOST_NODES];
    bool needs[MOST_NODES][MOST_NODES], leads_to[MOST_NODES][MOST_NODES];
};

static unsigned pick(uint64_t *state, size_t choices)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((*state >> 33) % choices);
}

static void add_need(struct graph *graph, struct arena *arena, uint64_t *random)
{
    size_t from = pick(random, graph->count), to = pick(random, graph->count);
    const struct node *needed = &graph->nodes[to];
    /* Left to chance alone, nearly every graph would be refused. */
    if ((from <= to || (needed->stage != ORDINARY && needed->stage > graph->nodes[from].stage)) && pick(random, 12))
        return;
    bool is_subchart = needed->subchart && pick(random, 3) == 0;
    vector_push(arena, &graph->nodes[from].entries,
                is_subchart ? arena_printf(arena, "chart:sub%u", needed->subchart)
                            : arena_printf(arena, "%s/n%zu", needed->kind, to));
    for (size_t i = 0; i < graph->count; i++)
        graph->needs[from][i] |=
            is_subchart ? graph->nodes[i].subchart == needed->subchart && graph->nodes[i].stage == ORDINARY : i == to;
}

static struct graph random_graph(struct arena *arena, uint64_t random)
{
    static const char *const kinds[] = { "ConfigMap", "Secret", "Service", "Pod" };
    struct graph graph = { 2 + pick(&random, MOST_NODES - 1) };
    for (size_t i = 0; i < graph.count; i++) {
        graph.nodes[i].kind = kinds[pick(&random, ARRAY_LENGTH(kinds))];
        graph.nodes[i].stage = pick(&random, 2) ? ORDINARY : pick(&random, STAGES);
        graph.nodes[i].subchart = pick(&random, SUBCHARTS + 1);
    }
    for (size_t i = pick(&random, 4 * graph.count); i > 0; i--)
        add_need(&graph, arena, &random);

    memcpy(graph.leads_to, graph.needs, sizeof graph.needs);
    for (size_t via = 0; via < graph.count; via++) {
        for (size_t from = 0; from < graph.count; from++) {
            for (size_t to = 0; to < graph.count; to++)
                graph.leads_to[from][to] |= graph.leads_to[from][via] && graph.leads_to[via][to];
        }
    }
    return graph;
}

enum verdict { SOUND, CYCLE, AGAINST_ORDER, VERDICTS };

static enum verdict judge(const struct graph *graph)
{
    enum verdict verdict = SOUND;
    for (size_t from = 0; from < graph->count; from++) {
        if (graph->leads_to[from][from])
            return CYCLE;
        for (size_t to = 0; to < graph->count; to++) {
            unsigned stage = graph->nodes[to].stage;
            if (graph->leads_to[from][to] && stage != ORDINARY && stage > graph->nodes[from].stage)
                verdict = AGAINST_ORDER;
        }
    }
    return verdict;
}

static void add_node(struct revision *revision, struct buffer *manifest, struct arena *arena, const struct node *node,
                     size_t index)
{
    struct manifest_hook hook = { arena_printf(arena, "n%zu", index), node->kind, .weight = node->stage };
    hook.path = node->subchart ? arena_printf(arena, "app/charts/sub%u/templates/a.yaml", node->subchart)
                               : "app/templates/a.yaml";
    hook.contents = text_of(
        arena_printf(arena, "{apiVersion: v1, kind: %s, metadata: {name: %s, annotations: {hookrun/needs: '%s'}}}",
                     node->kind, hook.name, strings_join(arena, &node->entries, ",")));
    vector_push(arena, &hook.events, node->stage < ORDINARY ? "pre-install" : "post-install");
    vector_push(arena, &hook.events, node->stage < ORDINARY ? "pre-upgrade" : "post-upgrade");
    if (node->stage == ORDINARY)
        manifest_add(manifest, hook.path, hook.contents);
    else
        vector_push(arena, &revision->hooks, (struct hook){ hook });
}

static int plan_nodes(const struct plan **out, struct arena *arena, const struct node *nodes, size_t count,
                      enum operation_kind operation, const struct operation_options *options, struct error **error)
{
    static const struct revisions no_history;
    static const struct progress no_progress;
    struct revision *revision = arena_make(arena, struct revision);
    *revision = (struct revision){ "app", "home", 1, .run = { "run", operation } };
    struct buffer manifest = { 0 };
    for (size_t i = 0; i < count; i++)
        add_node(revision, &manifest, arena, &nodes[i], i);
    revision->manifest = buffer_finish(&manifest, arena);

    struct plan_input *input = arena_make(arena, struct plan_input);
    *input = (struct plan_input){ operation, options, &revision->run, &no_history, .progress = &no_progress };
    if (contents_parse(&input->target, arena, revision, &(struct strings){ 0 }, error) < 0)
        return -1;
    contents_assume_addresses(&input->target, arena);
    return needs_resolve(&input->target, arena, NULL, error) < 0 ? -1 : plan_build(out, arena, input, error);
}

/* The one step that does this to a node. */
static const struct step *find_step(const struct plan *plan, size_t node, enum action action)
{
    const struct step *found = NULL;
    vector_each(step, &plan->steps) {
        if ((*step)->action == action && (*step)->resource &&
            strtoul((*step)->resource->ref.name + 1, NULL, 10) == node &&
            (action != ACTION_AWAIT || (*step)->await.kind == AWAIT_KIND_NEED)) {
            assert_null(found);
            found = *step;
        }
    }
    return found;
}

static const struct step *find_write(const struct plan *plan, const struct graph *graph, size_t node)
{
    const struct step *write = find_step(plan, node, graph->nodes[node].stage == ORDINARY ? ACTION_APPLY : ACTION_RUN);
    assert_non_null(write);
    return write;
}

/* Whether `later` can start only once `earlier` has ended, or with `must_succeed` has succeeded. */
static bool follows(const struct plan *plan, const struct step *later, const struct step *earlier, bool must_succeed)
{
    cleanup_arena struct arena *arena = arena_new();
    bool *is_after = arena_calloc(arena, plan->steps.count, sizeof *is_after);
    for (size_t i = 0; earlier && i <= later->index; i++) {
        vector_each(edge, &plan->steps.items[i]->after) {
            assert_true(edge->step->index < i);
            if (edge->condition == AFTER_START)
                is_after[i] |= is_after[edge->step->index];
            else if (edge->condition == AFTER_SUCCESS || !must_succeed)
                is_after[i] |= edge->step == earlier || is_after[edge->step->index];
        }
    }
    return is_after[later->index];
}

static bool is_pulled_forward(const struct graph *graph, size_t node)
{
    for (size_t i = 0; i < graph->count; i++) {
        if (graph->nodes[i].stage < ORDINARY && graph->leads_to[i][node])
            return true;
    }
    return false;
}

/* What is wrong with the order of two nodes, or NULL. */
static const char *fault_in_order(const struct plan *plan, const struct graph *graph, size_t from, size_t to)
{
    const struct step *later = find_write(plan, graph, from), *earlier = find_write(plan, graph, to);
    const struct step *ready =
        earlier->action == ACTION_RUN && earlier->hook.awaited ? earlier : find_step(plan, to, ACTION_AWAIT);
    unsigned stage = graph->nodes[from].stage;
    if (graph->needs[from][to] && !follows(plan, later, ready, true))
        return "it may start before its need is ready";
    if (graph->needs[from][to] && ready != earlier && !follows(plan, ready, earlier, true))
        return "its need is looked at before it is written";
    if (stage > graph->nodes[to].stage && !(stage == ORDINARY && is_pulled_forward(graph, from)) &&
        !follows(plan, later, earlier, true))
        return "it does not wait for an earlier stage";
    if (stage == ORDINARY && !graph->nodes[from].entries.count && graph->nodes[to].stage == ORDINARY &&
        graph->nodes[to].entries.count && later->phase == earlier->phase && later->phase->kind != PHASE_HOOKS &&
        follows(plan, later, earlier, false))
        return "it is held back, though it needs nothing";
    return NULL;
}

static const char *fault_in_deletion(const struct plan *plan, const struct graph *graph, size_t from, size_t to)
{
    if (!graph->needs[from][to] || graph->nodes[from].stage != ORDINARY || graph->nodes[to].stage != ORDINARY)
        return NULL;
    return follows(plan, find_step(plan, to, ACTION_DELETE), find_step(plan, from, ACTION_AWAIT_GONE), true)
               ? NULL
               : "its need may be deleted before it is gone";
}

static void check_pairs(const struct plan *plan, const struct graph *graph, uint64_t seed)
{
    for (size_t from = 0; from < graph->count; from++) {
        for (size_t to = 0; to < graph->count; to++) {
            const char *fault =
                (plan->operation == OPERATION_UNINSTALL ? fault_in_deletion : fault_in_order)(plan, graph, from, to);
            if (!fault)
                continue;
            struct buffer text = { 0 };
            plan_write(&text, plan);
            fputs(buffer_string(&text), stderr);
            fail_msg("seed %d: n%zu, against n%zu: %s", (int)seed, from, to, fault);
        }
    }
}

static void test_nothing_starts_before_its_needs_and_every_cycle_is_refused(UNUSED void **state)
{
    static const char *const refusals[] = {
        [SOUND] = "(no error)", [CYCLE] = "makes a cycle", [AGAINST_ORDER] = "against the order"
    };
    size_t tally[VERDICTS] = { 0 };
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        cleanup_arena struct arena *arena = arena_new();
        cleanup_error struct error *failure = NULL;
        const struct graph graph = random_graph(arena, seed * seed);
        const struct operation_options options = { .hook_parallelism = seed & 1 ? 4 : 1,
                                                   .hook_wait = seed & 2 ? HOOK_WAIT_JOBS : HOOK_WAIT_ALL };
        const struct plan *plan = NULL;
        enum verdict verdict = judge(&graph);
        tally[verdict]++;
        plan_nodes(&plan, arena, graph.nodes, graph.count, seed & 4 ? OPERATION_UPGRADE : OPERATION_INSTALL, &options,
                   &failure);
        if (!strstr(unit_error_text(failure), refusals[verdict]))
            fail_msg("seed %d: expected \"%s\", got %s", (int)seed, refusals[verdict], unit_error_text(failure));
        if (verdict != SOUND)
            continue;
        check_pairs(plan, &graph, seed);
        assert_succeeds(plan_nodes(&plan, arena, graph.nodes, graph.count, OPERATION_UNINSTALL, &options, error));
        check_pairs(plan, &graph, seed);
    }
    for (size_t i = 0; i < VERDICTS; i++)
        assert_true(tally[i] > SEEDS / 20);
}

/* Each needs the next, and the last needs `last_needs`. */
static int plan_chain(struct arena *arena, size_t length, unsigned stage, enum operation_kind operation,
                      const char *last_needs, struct error **error)
{
    static const struct operation_options options;
    struct node *nodes = arena_calloc(arena, length, sizeof *nodes);
    for (size_t i = 0; i < length; i++) {
        nodes[i] = (struct node){ "Secret", stage };
        vector_push(arena, &nodes[i].entries, i + 1 < length ? arena_printf(arena, "Secret/n%zu", i + 1) : last_needs);
    }
    const struct plan *plan;
    return plan_nodes(&plan, arena, nodes, length, operation, &options, error);
}

static void test_the_longest_chain_fits_on_the_stack(void **state)
{
    assert_succeeds(plan_chain(*state, 10000, ORDINARY, OPERATION_INSTALL, "", error));
    assert_succeeds(plan_chain(*state, 10000, ORDINARY, OPERATION_UNINSTALL, "", error));
    assert_succeeds(plan_chain(*state, 10000, LAST_PRE_STAGE, OPERATION_INSTALL, "", error));
    assert_fails(plan_chain(*state, 10001, ORDINARY, OPERATION_INSTALL, "", error), "limit of 10000");
    assert_fails(plan_chain(*state, 1000, ORDINARY, OPERATION_INSTALL, "Secret/n0", error), "through 969 more");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_nothing_starts_before_its_needs_and_every_cycle_is_refused),
        unit_test_with_arena(test_the_longest_chain_fits_on_the_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
