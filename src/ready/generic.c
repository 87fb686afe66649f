#include "ready/generic.h"

#include "ready/related.h"
#include "ready/signals/signals.h"
#include "ready/signals/vocabulary.h"
#include "ready/status.h"

#include <stdio.h>

static int severity(const struct ready_verdict *verdict)
{
    return verdict->status == READY_FAILED ? 2 + !verdict->is_guess : verdict->status == READY_IN_PROGRESS;
}

/* The widest good news, and of equally wide ones the latest. NULL if there is none of the whole. */
static const struct signal *best_signal(const struct signals *signals)
{
    const struct signal *best = NULL;
    vector_each(signal, signals)
        if (signal->verdict.status == READY_CURRENT && signal->scope >= SCOPE_WHOLE &&
            (!best || signal->scope > best->scope || (signal->scope == best->scope && signal->since > best->since)))
            best = signal;
    return best;
}

static bool is_outweighed(const struct signal *signal, const struct signal *best)
{
    if (!best || signal->scope >= MAX(best->scope, SCOPE_SUMMARY))
        return false;
    /* Some operators keep a history, in which Creating or Failed stays True after a later success. */
    if (signal->since > 0 && signal->since < best->since && !signal->is_standing)
        return true;
    /* And a summary often stays True through an update, which shows as work or a failure that came later. */
    bool is_news = signal->scope >= SCOPE_WHOLE || signal->verdict.status == READY_IN_PROGRESS;
    if (best->since > 0 && signal->since > best->since && is_news)
        return false;
    return best->scope == SCOPE_READY || (best->scope == SCOPE_SUMMARY && signal->scope < SCOPE_WHOLE);
}

/* The worst news that `best` does not outweigh, and of equally bad ones the widest. A hint counts only alone. */
static const struct signal *worst_signal(const struct signals *signals, const struct signal *best)
{
    const struct signal *worst = NULL;
    vector_each(signal, signals) {
        if (is_outweighed(signal, best))
            continue;
        int excess = worst ? (signal->scope > SCOPE_HINT) - (worst->scope > SCOPE_HINT) : 1;
        if (excess == 0)
            excess = severity(&signal->verdict) - severity(&worst->verdict);
        if (excess > 0 || (excess == 0 && signal->scope > worst->scope))
            worst = signal;
    }
    return worst;
}

const char *generic_pause_flag(json_object *object)
{
    static const char *const flags[] = {
        "spec.hibernate", "spec.pause", "spec.paused", "spec.stopped", "spec.suspend", "spec.suspended",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(flags); i++)
        if (object_get_bool(object, flags[i], false))
            return flags[i];
    return NULL;
}

static bool names_pause(const char *name)
{
    return name_ends_with(name, "hibernated paused suspended") && !name_mentions(name, "not");
}

/* The field that says so, if it stands still on purpose. Then it blocks no more than a paused Deployment does. */
static const char *pause_field(struct arena *arena, json_object *object)
{
    array_each(condition, object_get(object, "status.conditions"))
        if (names_pause(condition_type(condition)) && condition_if_true(object, condition_type(condition)))
            return arena_printf(arena, "status.conditions[%s]", condition_type(condition));
    json_object *status = object_get_map(object, "status");
    if (status) {
        json_object_object_foreach(status, key, value)
            if (name_ends_with(key, "phase state status") && names_pause(object_get_string(value, "", "")))
                return arena_printf(arena, "status.%s", key);
    }
    return generic_pause_flag(object);
}

static bool reads_readiness(const char *json_path)
{
    const char *filter = strstr(json_path, "conditions[");
    const char *quote = filter ? strpbrk(filter, "\"'") : NULL;
    char type[64];
    return quote && sscanf(quote + 1, "%63[^\"']", type) == 1 && tone_of_type(type) == TONE_GOOD;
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

/* Without a generation in the status, a failure may be that of the spec which has just been mended. */
static bool may_predate_spec(json_object *object)
{
    return object_get_int(object, "metadata.generation", 1) > 1 && !object_get(object, "status.observedGeneration");
}

bool generic_check_stalled(struct ready_verdict *out, json_object *object)
{
    json_object *stalled = condition_if_true(object, "Stalled");
    if (!stalled)
        return false;
    bool is_guess = may_predate_spec(object) && object_get_int(stalled, "observedGeneration", 0) == 0;
    *out = condition_verdict(READY_FAILED, is_guess ? TROUBLE_STUCK : TROUBLE_FINAL, stalled);
    out->is_guess = is_guess;
    return true;
}

static bool is_trying_again(json_object *object)
{
    return condition_if_true(object, "Reconciling") || condition_if_true(object, "Progressing") ||
           condition_if_true(object, "Retrying");
}

struct ready_verdict generic_check(const struct ready_input *input)
{
    cleanup_arena struct arena *arena = arena_new();
    struct signals signals = signals_read(arena, input);
    const struct signal *best = best_signal(&signals), *worst = worst_signal(&signals, best);
    json_object *reconciling = condition_if_true(input->object, "Reconciling");
    struct ready_verdict verdict = worst ? worst->verdict
                                   : expects_status(input)
                                       ? status_unreported()
                                       : verdict_current("Exists", "exists, and reports no readiness");
    verdict.is_guess |= !worst;

    if (verdict.status == READY_FAILED) {
        verdict.trouble = TROUBLE_STUCK;
        verdict.is_guess |= best || is_trying_again(input->object) || may_predate_spec(input->object);
        return verdict;
    }
    if (reconciling)
        return condition_verdict(READY_IN_PROGRESS, TROUBLE_NONE, reconciling);
    const char *pause = verdict.status == READY_IN_PROGRESS ? pause_field(arena, input->object) : NULL;
    return pause ? status_paused(pause) : verdict;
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
    bool is_current = status == READY_CURRENT;
    const struct signal *signal = worst_signal(&signals, is_current ? best_signal(&signals) : NULL);
    if (!signal || (signal->verdict.status == READY_CURRENT) != is_current)
        return false;
    *out = signal->verdict;
    return true;
}

/* Whether it can stand in quotes, in CEL and in YAML, as it is. */
static bool is_plain(const char *code)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789 ./_-";
    return *code && code[strspn(code, plain)] == '\0';
}

const char *ready_suggest_test(struct arena *arena, json_object *object)
{
    static const char *const phases[] = { "status.phase", "status.state", "status.status" };
    for (size_t i = 0; i < ARRAY_LENGTH(phases); i++)
        if (is_plain(object_get_string(object, phases[i], "")))
            return arena_printf(arena, "%s == '%s'", phases[i], object_get_string(object, phases[i], ""));
    array_each(condition, object_get(object, "status.conditions")) {
        const char *type = condition_type(condition);
        if (is_plain(type) && tone_of_type(type) == TONE_GOOD &&
            string_equal(object_get_string(condition, "status", ""), "True"))
            return arena_printf(arena, "status.conditions.exists(c, c.type == '%s' && c.status == 'True')", type);
    }
    return "true";
}
