/* Judging an object by a rule, in Flux's order: inProgress, failed, current. The first that holds decides. */
#include "ready/rules.h"

#include "ready/cel/cel.h"
#include "ready/generic.h"
#include "ready/status.h"

/* Sets the status of each stale condition to Unknown, wherever it lies. Dropping it instead would make
 * filter(...).all(...) true, which is how Flux's users test a condition. */
static void blur_stale_conditions(struct value value, int64_t generation)
{
    if (value.kind == VALUE_LIST)
        for (size_t i = 0; i < value.list->count; i++)
            blur_stale_conditions(value.list->items[i], generation);
    if (value.kind != VALUE_MAP)
        return;

    struct value observed = map_get(value.map, "observedGeneration");
    struct value *status = map_find(value.map, TEXT("status"));
    if (status && map_find(value.map, TEXT("type")) && observed.kind == VALUE_INT && observed.integer > 0 &&
        observed.integer < generation)
        *status = value_cstring("Unknown");
    map_each(entry, value.map)
        blur_stale_conditions(entry->value, generation);
}

static struct ready_verdict reached_by(enum rule_test test, const struct rule *rule, const struct ready_input *input)
{
    static const struct {
        enum ready_status status;
        const char *reason, *state;
    } outcomes[] = {
        [RULE_IN_PROGRESS] = { READY_IN_PROGRESS, "NotReady", "not yet ready" },
        [RULE_FAILED] = { READY_FAILED, "Failed", "failed" },
        [RULE_CURRENT] = { READY_CURRENT, "Ready", "ready" },
    };
    struct ready_verdict verdict = verdict_new(outcomes[test].status, TROUBLE_NONE, outcomes[test].reason, "%s%s",
                                               outcomes[test].state, rule->is_users ? " by your rule" : "");
    struct ready_verdict own;
    if (generic_describe(&own, input, verdict.status)) {
        verdict_set_reason(&verdict, own.reason);
        verdict_add_detail(&verdict, own.message);
    }
    /* Operators often recover from what they call a failure. A user who says so means it. */
    if (test == RULE_FAILED)
        verdict.trouble = rule->is_users ? TROUBLE_FINAL : TROUBLE_STUCK;
    return verdict;
}

/* A field that is not there yet is the usual reason to wait. Any other failure is a fault in the rule. */
static struct ready_verdict undecided(const struct rule *rule, const struct ready_input *input,
                                      const struct error *failure)
{
    if (failure && rule->is_users && !error_is(failure, ERROR_NOT_FOUND))
        return verdict_new(READY_UNKNOWN, TROUBLE_SLOW, "RuleError", "your rule cannot be evaluated: %s",
                           failure->message);
    struct ready_verdict verdict = reached_by(RULE_IN_PROGRESS, rule, input);
    if (failure && rule->is_users)
        verdict_add(&verdict, " (%s)", failure->message);
    return verdict;
}

bool rule_check(struct ready_verdict *out, const struct rule *rule, const struct ready_input *input)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_error struct error *failure = NULL;
    struct value fresh = object_to_value(arena, input->object);
    struct value as_written = rule->is_users ? object_to_value(arena, input->object) : fresh;
    blur_stale_conditions(value_at(fresh, "status"), object_get_int(input->object, "metadata.generation", 0));

    for (enum rule_test test = 0; test < RULE_TEST_COUNT; test++) {
        /* A user's rule sees what it would see in Flux, except that nothing stale may end the wait in failure. */
        struct value subject = test == RULE_FAILED ? fresh : as_written;
        bool holds = false;
        if (error_is(failure, ERROR_NOT_FOUND))
            error_clear(&failure);
        if (rule->tests[test] && cel_test(&holds, rule->tests[test], subject, failure ? NULL : &failure) == 0 &&
            holds) {
            *out = reached_by(test, rule, input);
            return true;
        }
    }
    *out = undecided(rule, input, failure);
    return rule->tests[RULE_CURRENT] != NULL;
}
