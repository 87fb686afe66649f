/* Conditions, of either polarity: Ready should be True, and Degraded False. */
#include "ready/signals/reader.h"

#include "base/table.h"

struct condition {
    json_object *source;
    const char *type, *state, *reason, *message;
    enum tone tone; /* of its type */
};

/* What a condition amounts to. */
enum news { NEWS_NONE, NEWS_GOOD, NEWS_WAITING, NEWS_FAILURE };

static bool is_true(const struct condition *condition)
{
    return string_equal(condition->state, "True") || !*condition->state;
}

static bool is_unknown(const struct condition *condition)
{
    return string_equal(condition->state, "Unknown");
}

static enum tone tone_of_excuse(const struct condition *condition)
{
    enum tone tone = tone_of_name(condition->reason);
    if (sentence_reports_error(condition->message))
        return TONE_BAD;
    return tone >= TONE_BUSY ? tone : tone_of_sentence(condition->message);
}

/* Something that should hold does not. Whether that is a failure or just early, only its other fields tell. */
static enum news news_of_lack(const struct condition *condition)
{
    struct text severity = text_of(object_get_string(condition->source, "severity", ""));
    if (word_is_among(severity, "Error Info"))
        return word_is_among(severity, "Error") ? NEWS_FAILURE : NEWS_WAITING;
    if (is_unknown(condition) && tone_of_name(condition->reason) != TONE_BAD)
        return NEWS_WAITING;

    /* These tell how an attempt ended, so being False is a failure even in words that we do not know. */
    bool is_outcome =
        word_is_among(text_of(condition->type), "Accepted Admitted Compliant Synced Synchronized Valid Validated");
    enum tone tone = tone_of_excuse(condition);
    return tone == TONE_BAD || (is_outcome && *condition->message && tone != TONE_BUSY) ? NEWS_FAILURE : NEWS_WAITING;
}

/* A condition that holds may still be bad news, as Complete is with the reason JobFailed. */
static enum news news_of_attainment(const struct condition *condition)
{
    if (name_mentions(condition->type, "complete completed finished done") &&
        tone_of_name(condition->reason) == TONE_BAD)
        return NEWS_FAILURE;
    /* Operators made with Ansible say Running of their own playbook, with the reason Successful once it has ended. */
    if (string_equal(condition->type, "Running") && string_equal(condition->reason, "Running") &&
        name_mentions(condition->message, "reconciling reconciliation"))
        return NEWS_WAITING;
    return NEWS_GOOD;
}

static enum news news_of_goal(const struct condition *condition)
{
    /* Some put a word such as Healthy in the place of True. */
    if (is_true(condition) || tone_of_name(condition->state) == TONE_GOOD)
        return news_of_attainment(condition);
    if (tone_of_name(condition->state) == TONE_BAD)
        return NEWS_FAILURE;
    bool is_unused = name_mentions(condition->reason, "applicable disabled enabled needed required skipped unmanaged");
    return is_unused && !string_equal(condition->type, "Ready") ? NEWS_NONE : news_of_lack(condition);
}

/* As on a Deployment, Progressing may stay True after a success, and turn False on a failure. */
static enum news news_of_activity(const struct reader *reader, const struct condition *condition)
{
    enum tone tone = tone_of_name(condition->reason);
    if (string_equal(condition->state, "False"))
        return tone == TONE_BAD ? NEWS_FAILURE : NEWS_NONE;
    if (is_unknown(condition))
        return tone_of_excuse(condition) == TONE_BUSY ? NEWS_WAITING : NEWS_NONE;
    if (tone == TONE_NONE)
        tone = tone_of_sentence(condition->message);
    return tone != TONE_GOOD || reader_is_still_running(reader, condition->reason) ? NEWS_WAITING : NEWS_NONE;
}

/* Which way round an unfamiliar condition is meant shows in its reason. */
static enum news news_of_stranger(const struct condition *condition)
{
    bool is_amiss = tone_of_sentence(condition->reason) >= TONE_BUSY || sentence_reports_error(condition->message);
    return is_amiss && !is_true(condition) ? news_of_lack(condition) : NEWS_NONE;
}

static enum news news_of(const struct reader *reader, const struct condition *condition)
{
    switch (condition->tone) {
    case TONE_GOOD:
        return news_of_goal(condition);
    case TONE_LACKING:
        return is_true(condition) ? news_of_lack(condition) : NEWS_NONE;
    case TONE_BUSY:
        return news_of_activity(reader, condition);
    case TONE_BAD:
        return is_true(condition) && tone_of_name(condition->reason) != TONE_GOOD ? NEWS_FAILURE : NEWS_NONE;
    default:
        return news_of_stranger(condition);
    }
}

/* For an unfamiliar condition that is no news: what it suggests, should there be nothing else to go by. */
static enum news hint_of(const struct condition *condition)
{
    if (is_unknown(condition))
        return NEWS_WAITING;
    bool has_failed = is_true(condition) && tone_of_name(condition->reason) == TONE_BAD;
    return has_failed && !name_mentions(condition->type, "warning warnings") ? NEWS_FAILURE : NEWS_NONE;
}

static enum signal_scope scope_of(const struct condition *condition)
{
    struct text type = text_of(condition->type);
    /* To some operators, Ready says only that their last pass had no error. */
    if (word_is_among(type, "Ready"))
        return name_mentions(condition->reason, "reconcile reconciliation") ? SCOPE_WHOLE : SCOPE_READY;
    if (word_is_among(type, "Available Healthy Succeeded"))
        return SCOPE_AVAILABLE;
    static const char of_the_whole[] = "Complete Completed Degraded Deployed Error Established Failed Failure Invalid "
                                       "NotReady Pending Programmed Progressing Reconciled Running Success Successful";
    return word_is_among(type, of_the_whole) ? SCOPE_WHOLE : SCOPE_DETAIL;
}

/* Synced and Reconciled are about the latest spec, while Ready may still be about what an earlier one made. */
static enum signal_tense tense_of(const struct condition *condition)
{
    struct text type = text_of(condition->type);
    if (word_is_among(type, "Synced Reconciled"))
        return TENSE_PRESENT;
    return word_is_among(type, "Progressing") ? TENSE_STANDING : TENSE_RECORDED;
}

static int64_t time_of(json_object *source)
{
    int64_t time = status_time(source, "lastTransitionTime");
    return time ? time : status_time(source, "lastUpdateTime");
}

/* A type that merely ends in "ing" is as likely to be a steady state, such as ContinuousArchiving. */
static enum tone tone_of_type(const struct reader *reader, const char *type)
{
    return reader_is_still_running(reader, type) ? TONE_BUSY : tone_of_sentence(type);
}

static void read_condition(struct reader *reader, json_object *source, enum signal_scope holder)
{
    static const enum ready_status statuses[] = {
        [NEWS_GOOD] = READY_CURRENT, [NEWS_WAITING] = READY_IN_PROGRESS, [NEWS_FAILURE] = READY_FAILED
    };
    const char *type = condition_type(source);
    struct condition condition = {
        source,
        type,
        condition_status(source),
        condition_reason(source),
        condition_message(source),
        tone_of_type(reader, type),
    };
    if (name_is_advice(type))
        return;

    struct signal signal = { holder == SCOPE_WHOLE ? scope_of(&condition) : holder };
    if (status_is_stale(reader->object, source)) {
        signal.verdict = status_unobserved();
        if (condition.tone == TONE_GOOD)
            reader_add(reader, signal);
        return;
    }

    enum news news = news_of(reader, &condition);
    if (news == NEWS_NONE && condition.tone == TONE_NONE) {
        news = hint_of(&condition);
        signal.scope = SCOPE_HINT;
    } else if (news == NEWS_GOOD && reader->must_finish && word_is_among(text_of(type), "Created")) {
        /* Of a job this is the first step, and it stays True after the last. */
        news = NEWS_WAITING;
        signal.scope = SCOPE_HINT;
    }
    if (news == NEWS_NONE)
        return;
    signal.verdict = condition_verdict(statuses[news], TROUBLE_NONE, source);
    if (holder == SCOPE_WHOLE) {
        signal.tense = tense_of(&condition);
        signal.since = time_of(source);
        signal.is_activity = news == NEWS_WAITING && condition.tone == TONE_BUSY;
    }
    reader_add(reader, signal);
}

/* Some operators add to the list without taking away, and then the latest of each type is the one that holds. */
static void read_list(struct reader *reader, json_object *list, enum signal_scope holder)
{
    struct table latest = { 0 };
    array_each(source, list) {
        struct text type = text_of(condition_type(source));
        if (source && time_of(source) >= time_of(table_get(&latest, type)))
            table_set(reader->arena, &latest, type, source);
    }
    array_each(source, list)
        if (source && source == table_get(&latest, text_of(condition_type(source))))
            read_condition(reader, source, holder);
}

bool reader_try_conditions(struct reader *reader, const struct field *field)
{
    if (!name_ends_with(field->key, "condition conditions"))
        return false;
    /* Those of nodeConditions, say, are about a part. */
    bool is_own = name_starts_with(field->key, "condition conditions");
    enum signal_scope holder = is_own ? field->scope : MIN(field->scope, SCOPE_DETAIL);

    if (object_is_array(field->value)) {
        read_list(reader, field->value, holder);
    } else if (*condition_type(field->value)) {
        read_condition(reader, field->value, holder);
    } else if (object_is_map(field->value)) {
        json_object_object_foreach(field->value, key, source)
            if (string_equal(condition_type(source), key))
                read_condition(reader, source, holder);
    } else {
        return false;
    }
    return true;
}
