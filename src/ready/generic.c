#include "ready/generic.h"

#include "ready/related.h"
#include "ready/signals/signals.h"
#include "ready/signals/vocabulary.h"
#include "ready/status.h"

static int severity(enum ready_status status)
{
    return status == READY_FAILED ? 2 : status == READY_IN_PROGRESS;
}

static bool is_good(const struct signal *signal)
{
    return signal && signal->verdict.status == READY_CURRENT;
}

/* Some operators keep their conditions as a history, in which Creating or Failed stays True after a later success. */
static bool is_overcome(const struct signals *signals, const struct signal *signal)
{
    return signal->tense == TENSE_RECORDED && signal->scope < SCOPE_AVAILABLE && signal->since > 0 &&
           signal->since < signals->latest_success;
}

/* The worst of the signals with at least this scope, and of equally bad ones the widest. NULL if there is none. */
static const struct signal *worst_signal(const struct signals *signals, enum signal_scope narrowest)
{
    const struct signal *worst = NULL;
    vector_each(signal, signals) {
        if (signal->scope < narrowest || is_overcome(signals, signal))
            continue;
        int excess = worst ? severity(signal->verdict.status) - severity(worst->verdict.status) : 1;
        if (excess > 0 || (excess == 0 && signal->scope > worst->scope))
            worst = signal;
    }
    return worst;
}

/* A summary often stays True through an update, which shows as work or a failure that came later. */
static const struct signal *unless_outdated(const struct signals *signals, const struct signal *summary)
{
    const struct signal *latest = summary;
    vector_each(signal, signals) {
        bool is_setback =
            signal->verdict.status == READY_FAILED && (signal->scope >= SCOPE_WHOLE || signal->tense == TENSE_PRESENT);
        bool is_later = signal->tense == TENSE_PRESENT || (summary->since > 0 && signal->since > summary->since);
        if ((signal->is_activity || is_setback) && is_later &&
            severity(signal->verdict.status) > severity(latest->verdict.status))
            latest = signal;
    }
    return latest;
}

/* Good news in a signal that sums up others is believed. Otherwise the worst news counts, wherever it is. */
static const struct signal *deciding_signal(const struct signals *signals)
{
    const struct signal *summary = worst_signal(signals, SCOPE_READY);
    if (is_good(summary))
        return unless_outdated(signals, summary);
    summary = worst_signal(signals, SCOPE_AVAILABLE);
    if (is_good(summary)) {
        const struct signal *whole = worst_signal(signals, SCOPE_WHOLE);
        return is_good(whole) ? unless_outdated(signals, summary) : whole;
    }
    const struct signal *worst = worst_signal(signals, SCOPE_DETAIL);
    return worst ? worst : worst_signal(signals, SCOPE_HINT);
}

bool generic_is_told_to_pause(json_object *object)
{
    static const char *const flags[] = {
        "spec.hibernate", "spec.pause", "spec.paused", "spec.stopped", "spec.suspend", "spec.suspended",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(flags); i++)
        if (object_get_bool(object, flags[i], false))
            return true;
    return false;
}

static bool names_pause(const char *name)
{
    return name_ends_with(name, "hibernated paused suspended") && !name_mentions(name, "not");
}

/* What stands still on purpose will not become ready, and blocks no more than a paused Deployment does. */
static bool is_paused(json_object *object)
{
    array_each(condition, object_get(object, "status.conditions"))
        if (names_pause(condition_type(condition)) && condition_if_true(object, condition_type(condition)))
            return true;
    static const char *const phases[] = { "status.lifecycleState", "status.phase", "status.state", "status.status" };
    for (size_t i = 0; i < ARRAY_LENGTH(phases); i++)
        if (names_pause(object_get_string(object, phases[i], "")))
            return true;
    return generic_is_told_to_pause(object);
}

static bool reads_readiness(const char *json_path)
{
    const char *filter = strstr(json_path, "conditions[");
    return filter && tone_of_name(filter) == TONE_GOOD;
}

static bool columns_read_readiness(json_object *columns)
{
    array_each(column, columns)
        if (reads_readiness(object_get_string(column, "jsonPath", object_get_string(column, "JSONPath", ""))))
            return true;
    return false;
}

static bool definition_promises_status(json_object *definition, json_object *object)
{
    if (!text_is(object_group(object), object_get_string(definition, "spec.group", "")) ||
        !string_equal(object_kind(object), object_get_string(definition, "spec.names.kind", "")))
        return false;
    /* A kind may lose its status from one version to the next, as Flux's Alert did. */
    const char *slash = strchr(object_get_string(object, "apiVersion", ""), '/');
    array_each(version, object_get(definition, "spec.versions"))
        if (slash && string_equal(object_get_string(version, "name", ""), slash + 1) &&
            columns_read_readiness(object_get(version, "additionalPrinterColumns")))
            return true;
    return columns_read_readiness(object_get(definition, "spec.additionalPrinterColumns"));
}

/* A Table gives a column's path only if its author wrote no description. Otherwise its name has to do. */
static bool table_promises_status(json_object *table)
{
    array_each(column, object_get(table, "columnDefinitions")) {
        const char *path = strstr(object_get_string(column, "description", ""), "JSONPath");
        struct text name = text_of(object_get_string(column, "name", ""));
        if (path ? reads_readiness(path) : word_is_among(name, "Ready Available Healthy Synced Programmed Accepted"))
            return true;
    }
    return false;
}

static bool expects_status(const struct ready_input *input)
{
    related_each(definition, input, "CustomResourceDefinition")
        if (definition_promises_status(definition, input->object))
            return true;
    related_each(table, input, "Table")
        if (table_promises_status(table))
            return true;
    return false;
}

struct ready_verdict generic_check(const struct ready_input *input)
{
    json_object *reconciling = condition_if_true(input->object, "Reconciling");
    if (reconciling)
        return condition_verdict(READY_IN_PROGRESS, TROUBLE_NONE, reconciling);

    cleanup_arena struct arena *arena = arena_new();
    struct signals signals = signals_read(arena, input);
    const struct signal *signal = deciding_signal(&signals);
    struct ready_verdict verdict = signal ? signal->verdict
                                   : expects_status(input)
                                       ? status_unreported()
                                       : verdict_current("Exists", "exists, and reports no readiness");
    if (verdict.status == READY_IN_PROGRESS && is_paused(input->object))
        return verdict_current("Paused", "paused");
    if (verdict.status == READY_FAILED)
        verdict.trouble = TROUBLE_STUCK;
    return verdict;
}

bool generic_is_silent(const struct ready_input *input)
{
    cleanup_arena struct arena *arena = arena_new();
    return signals_read(arena, input).count == 0;
}

bool generic_describe(struct ready_verdict *out, const struct ready_input *input, enum ready_status status)
{
    cleanup_arena struct arena *arena = arena_new();
    struct signals signals = signals_read(arena, input);
    const struct signal *signal =
        status == READY_CURRENT ? deciding_signal(&signals) : worst_signal(&signals, SCOPE_DETAIL);
    if (!signal || is_good(signal) != (status == READY_CURRENT))
        return false;
    *out = signal->verdict;
    return true;
}
