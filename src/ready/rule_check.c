/* Judging an object by a rule, in Flux's order: inProgress, failed, our own maybeFailed, current.
 * The first that holds decides. */
#include "ready/rules.h"

#include "ready/cel/cel.h"
#include "ready/generic.h"
#include "ready/status.h"

/* Gives each stale condition another status and no reason, wherever it lies. Dropping it instead would make
 * filter(...).all(...) true, which is how Flux's users test a condition. */
static void mask_stale_conditions(struct value value, int64_t generation, const char *status)
{
    if (value.kind == VALUE_LIST)
        for (size_t i = 0; i < value.list->count; i++)
            mask_stale_conditions(value.list->items[i], generation, status);
    if (value.kind != VALUE_MAP)
        return;

    struct value observed = map_get(value.map, "observedGeneration");
    bool is_condition = map_find(value.map, TEXT("type")) && map_find(value.map, TEXT("status"));
    if (is_condition && observed.kind == VALUE_INT && observed.integer > 0 && observed.integer < generation) {
        map_set(value.map, TEXT("status"), value_cstring(status));
        map_set(value.map, TEXT("reason"), value_cstring(""));
    }
    map_each(entry, value.map)
        mask_stale_conditions(entry->value, generation, status);
}

/* Built-in rules compare a condition's status with a string. A file that somebody typed may have a boolean there. */
static void spell_out_truths(struct value conditions)
{
    for (size_t i = 0; conditions.kind == VALUE_LIST && i < conditions.list->count; i++) {
        struct value status = value_at(conditions.list->items[i], "status");
        if (status.kind == VALUE_BOOL)
            map_set(conditions.list->items[i].map, TEXT("status"), value_cstring(status.boolean ? "True" : "False"));
    }
}

/* `stale_status` is what stale conditions say to the expression; NULL leaves them as they are. */
static bool holds(enum rule_test test, const struct rule *rule, json_object *object, const char *stale_status,
                  struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    struct value subject = object_to_value(arena, object);
    if (!rule->is_users)
        spell_out_truths(value_at(value_at(subject, "status"), "conditions"));
    if (stale_status)
        mask_stale_conditions(value_at(subject, "status"), object_get_int(object, "metadata.generation", 0),
                              stale_status);
    bool result = false;
    return cel_test(&result, rule->tests[test], subject, error) == 0 && result;
}

/* A failure has to hold whatever the stale conditions say. Otherwise a user's rule sees what it would see in Flux. */
static bool passes(enum rule_test test, const struct rule *rule, json_object *object, struct error **error)
{
    if (!rule->tests[test])
        return false;
    if (test == RULE_FAILED || test == RULE_MAYBE_FAILED)
        return holds(test, rule, object, "Unknown", error) && holds(test, rule, object, "True", error);
    return holds(test, rule, object, rule->is_users ? NULL : "Unknown", error);
}

static struct ready_verdict reached_by(enum rule_test test, const struct rule *rule, const struct ready_input *input)
{
    static const struct {
        enum ready_status status;
        const char *reason, *state;
    } outcomes[] = {
        [RULE_IN_PROGRESS] = { READY_IN_PROGRESS, "NotReady", "not yet ready" },
        [RULE_FAILED] = { READY_FAILED, "Failed", "failed" },
        [RULE_MAYBE_FAILED] = { READY_FAILED, "Failed", "failing" },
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
    if (verdict.status == READY_FAILED)
        verdict.trouble = rule->is_users && test == RULE_FAILED ? TROUBLE_FINAL : TROUBLE_STUCK;
    verdict.is_guess = test == RULE_MAYBE_FAILED;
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

static struct ready_verdict credited_to(enum rule_test test, const struct rule *rule, json_object *object,
                                        struct ready_verdict verdict)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_buffer struct buffer field = { 0 };
    cel_add_last_field(&field, rule->tests[test], object_to_value(arena, object));
    return verdict_from(rule->sources[test], buffer_string(&field), verdict);
}

bool rule_check(struct ready_verdict *out, const struct rule *rule, const struct ready_input *input)
{
    cleanup_error struct error *failure = NULL;
    for (enum rule_test test = 0; test < RULE_TEST_COUNT; test++) {
        /* The first fault is kept, but only the last missing field. */
        if (error_is(failure, ERROR_NOT_FOUND))
            error_clear(&failure);
        if (passes(test, rule, input->object, failure ? NULL : &failure)) {
            *out = credited_to(test, rule, input->object, reached_by(test, rule, input));
            return true;
        }
    }
    if (!rule->tests[RULE_CURRENT])
        return false;
    *out = credited_to(RULE_CURRENT, rule, input->object, undecided(rule, input, failure));
    return true;
}
