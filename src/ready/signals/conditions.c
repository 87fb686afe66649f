/* Conditions. The type gives the polarity: Ready should be True, and Degraded False. */
#include "ready/signals/reader.h"

#include "base/table.h"

/* What a condition amounts to. */
enum news { NEWS_NONE, NEWS_GOOD, NEWS_WAITING, NEWS_FAILURE };

struct condition {
    json_object *source;
    const char *type, *state, *reason;
    enum tone polarity, excuse; /* the tones of its type and of its reason */
    bool holds;
};

static bool has_severity(const struct condition *condition, const char *severity)
{
    return string_equal(object_get_string(condition->source, "severity", ""), severity);
}

/* Something that should hold does not. Whether that is a failure or just early, its severity or reason tells. */
static enum news news_of_lack(const struct condition *condition)
{
    if (has_severity(condition, "Error") || has_severity(condition, "Info"))
        return has_severity(condition, "Error") ? NEWS_FAILURE : NEWS_WAITING;
    /* These tell how an attempt ended, so that any explanation of False is that of a failure. */
    bool was_refused =
        string_equal(condition->state, "False") && *condition_message(condition->source) &&
        word_is_among(text_of(condition->type), "Accepted Admitted Reconciled ResolvedRefs Synced Valid");
    /* But NotSynced and OutOfSync only say False again. */
    bool is_early = condition->excuse == TONE_BUSY ||
                    (condition->excuse == TONE_LACKING && name_ends_with(condition->reason, "reconciled sync synced"));
    return condition->excuse == TONE_BAD || (was_refused && !is_early) ? NEWS_FAILURE : NEWS_WAITING;
}

static enum news news_of_goal(const struct condition *condition)
{
    if (!condition->holds) {
        bool is_unused = name_mentions(condition->reason, WORDS_OF_DISUSE);
        return is_unused && !string_equal(condition->type, "Ready") ? NEWS_NONE : news_of_lack(condition);
    }
    bool ended_badly = condition->excuse == TONE_BAD && name_ends_with(condition->type, "complete completed finished");
    return ended_badly ? NEWS_FAILURE : NEWS_GOOD;
}

/* Which way round an unfamiliar condition is meant shows in its reason. NotDrifted does not show it. */
static enum news news_of_stranger(const struct condition *condition)
{
    bool lacks_something = condition->excuse == TONE_LACKING && !name_starts_with(condition->reason, "no") &&
                           name_ends_with(condition->reason, "available found missing ready unavailable");
    return !condition->holds && (condition->excuse >= TONE_BUSY || lacks_something) ? news_of_lack(condition)
                                                                                    : NEWS_NONE;
}

static enum news news_of(const struct condition *condition)
{
    switch (condition->polarity) {
    case TONE_GOOD:
        return news_of_goal(condition);
    case TONE_LACKING:
        return condition->holds ? news_of_lack(condition) : NEWS_NONE;
    case TONE_BUSY: /* As on a Deployment, Progressing may stay True after a success, and turn False on a failure. */
        if (condition->holds)
            return condition->excuse == TONE_GOOD ? NEWS_NONE : NEWS_WAITING;
        return condition->excuse == TONE_BAD ? NEWS_FAILURE : NEWS_NONE;
    case TONE_BAD:
        return condition->holds && condition->excuse != TONE_GOOD ? NEWS_FAILURE : NEWS_NONE;
    default:
        return news_of_stranger(condition);
    }
}

static enum signal_scope scope_of(const char *type)
{
    static const char of_the_whole[] =
        "Complete Completed Degraded Deployed Error Established Failed Failure Invalid InvalidSpec "
        "NotReady Pending Programmed Progressing Running Success Successful";
    return word_is_among(text_of(type), "Ready")                         ? SCOPE_READY
           : word_is_among(text_of(type), "Available Healthy Succeeded") ? SCOPE_SUMMARY
           : word_is_among(text_of(type), of_the_whole)                  ? SCOPE_WHOLE
                                                                         : SCOPE_PART;
}

static int64_t time_of(json_object *source)
{
    int64_t time = status_time(source, "lastTransitionTime");
    return time ? time : status_time(source, "lastUpdateTime");
}

static void read_condition(struct reader *reader, const struct field *field, json_object *source)
{
    static const enum ready_status statuses[] = {
        [NEWS_GOOD] = READY_CURRENT, [NEWS_WAITING] = READY_IN_PROGRESS, [NEWS_FAILURE] = READY_FAILED
    };
    const char *type = condition_type(source), *state = condition_status(source), *reason = condition_reason(source);
    const char *path = arena_printf(reader->arena, "%s[%s]", field->path, type);
    struct condition condition = {
        source,
        type,
        state,
        reason,
        tone_of_type(type),
        tone_of_code(reason),
        /* Some leave out the status, or put a word such as Healthy in its place. */
        .holds = !*state || string_equal(state, "True") || tone_of_code(state) == TONE_GOOD,
    };
    if (tone_of_code(state) == TONE_BAD)
        condition.excuse = TONE_BAD;
    if (reader_is_still_running(reader, type)) {
        condition.polarity = TONE_BUSY;
        condition.excuse = TONE_NONE;
    }
    /* An offer is no news, whether it holds or not. */
    if (name_mentions(type, "update updates upgrade upgrades version") && name_ends_with(type, "available"))
        return;

    bool is_own = field->scope == SCOPE_WHOLE && name_starts_with(field->key, "condition conditions");
    struct signal signal = { is_own ? scope_of(type) : MIN(field->scope, SCOPE_PART), 0, status_unobserved() };
    if (status_is_stale(reader->object, source)) {
        /* Trouble with an earlier spec says nothing of this one, but shows that a report on it is to come. */
        bool was_troubled = condition.polarity > TONE_GOOD && news_of(&condition) > NEWS_GOOD;
        signal.scope = was_troubled ? SCOPE_HINT : signal.scope;
        if (condition.polarity == TONE_GOOD || was_troubled)
            reader_add(reader, path, signal, signal.scope == SCOPE_READY);
        return;
    }

    enum news news = news_of(&condition);
    bool is_first_step = reader->must_finish && string_equal(type, "Created");
    if (is_first_step || (news == NEWS_NONE && condition.polarity == TONE_NONE && string_equal(state, "Unknown"))) {
        news = NEWS_WAITING;
        signal.scope = SCOPE_HINT;
    }
    if (news == NEWS_NONE)
        return;
    signal.verdict = condition_verdict(statuses[news], TROUBLE_NONE, source);
    if (is_own && (condition.holds || news == NEWS_FAILURE))
        signal.since = time_of(source);
    signal.is_standing = word_is_among(text_of(type), "Degraded Progressing");
    /* These are about the latest spec, while Ready may still be about what an earlier one made. */
    if (is_own && news == NEWS_FAILURE && word_is_among(text_of(type), "Reconciled Synced"))
        signal.scope = SCOPE_READY;

    bool is_certain = news == NEWS_FAILURE ? string_equal(type, "Failed") ||
                                                 (string_equal(type, "Ready") && has_severity(&condition, "Error"))
                                           : string_equal(type, "Ready");
    reader_add(reader, path, signal, is_own && is_certain);

    /* Operators made with Ansible say Running of their own playbook, with the reason Successful once it has ended. */
    if (news == NEWS_GOOD && string_equal(type, "Running") && string_equal(reason, "Running") &&
        name_ends_with(condition_message(source), "reconciliation reconciling")) {
        signal.verdict.status = READY_IN_PROGRESS;
        reader_add(reader, path, signal, false);
    }
}

/* Some operators add to the list without taking away, and then the latest of each type is the one that holds. */
static void read_list(struct reader *reader, const struct field *field)
{
    struct table latest = { 0 };
    array_each(source, field->value) {
        struct text type = text_of(condition_type(source));
        if (source && time_of(source) >= time_of(table_get(&latest, type)))
            table_set(reader->arena, &latest, type, source);
    }
    array_each(source, field->value)
        if (source && source == table_get(&latest, text_of(condition_type(source))))
            read_condition(reader, field, source);
}

bool reader_try_conditions(struct reader *reader, const struct field *field)
{
    if (!name_ends_with(field->key, "condition conditions"))
        return false;
    if (object_is_array(field->value)) {
        read_list(reader, field);
    } else if (*condition_type(field->value)) {
        read_condition(reader, field, field->value);
    } else if (object_is_map(field->value)) {
        json_object_object_foreach(field->value, key, source)
            if (string_equal(condition_type(source), key))
                read_condition(reader, field, source);
    } else {
        return false;
    }
    return true;
}
