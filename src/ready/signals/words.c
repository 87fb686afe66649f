/* Fields that say in a word or a sentence how things stand: flags, errors, phases and messages. */
#include "ready/signals/reader.h"

bool reader_try_flag(struct reader *reader, const struct field *field)
{
    const char *key = field->key, *truth = status_truth(field->value);
    if (!truth)
        return false;

    static const char steps[] = "applied complete completed connected created deployed done healthy initialized "
                                "provisioned ready reconciled succeeded success successful synced valid";
    bool is_goal = word_is_among(text_of(key), "available healthy isHealthy isReady ready readyToUse synced valid");
    bool holds = string_equal(truth, "True");
    struct signal signal = { is_goal ? field->scope : SCOPE_HINT };
    if (is_goal || name_ends_with(key, steps)) {
        signal.verdict =
            holds ? verdict_current("Ready", "%s is true", key) : verdict_waiting("NotReady", "%s is false", key);
        reader_add(reader, signal);
    } else if (holds && tone_of_sentence(key) >= TONE_LACKING) {
        enum ready_status status = tone_of_sentence(key) == TONE_BAD ? READY_FAILED : READY_IN_PROGRESS;
        signal.verdict = verdict_new(status, TROUBLE_NONE, "NotReady", "%s is true", key);
        reader_add(reader, signal);
    }
    return true;
}

/* An error is a string, or a map with a message. */
static const char *error_message(json_object *error)
{
    const char *message = object_get_string(error, "message", object_get_string(error, "", ""));
    return word_is_among(text_of(message), "nil none null ok") ? "" : message;
}

bool reader_try_error(struct reader *reader, const struct field *field)
{
    /* These are cleared by a success. A lastError, or a list of errors, often is not. */
    static const char present[] = "err errMsg error errorMessage errorMsg errorReason failureMessage failureReason";
    bool is_present = word_is_among(text_of(field->key), present);
    bool is_error = name_ends_with(field->key, "error errors") ||
                    (name_mentions(field->key, "error failure") && name_ends_with(field->key, "message reason"));
    if (!is_present && !is_error)
        return false;

    const char *message = error_message(field->value);
    array_each(item, field->value)
        message = error_message(item);
    if (*message)
        reader_add(reader,
                   (struct signal){ is_present ? MIN(field->scope, SCOPE_DETAIL) : SCOPE_HINT,
                                    .verdict = verdict_new(READY_FAILED, TROUBLE_NONE, "Error", "%s", message) });
    return true;
}

/* What stands beside a phase to explain it. */
static const char *explanation(json_object *holder)
{
    static const char *const fields[] = { "message", "reason", "errorMessage", "error", "description" };
    const char *text = "";
    for (size_t i = 0; i < ARRAY_LENGTH(fields) && !*text; i++)
        text = object_get_string(holder, fields[i], "");
    return text;
}

static struct ready_verdict phase_verdict(const struct field *field, const char *phase, enum tone tone)
{
    const char *why = explanation(field->holder);
    bool has_failed = tone == TONE_BAD || (tone == TONE_LACKING && tone_of_sentence(why) == TONE_BAD);
    enum ready_status status = has_failed ? READY_FAILED : tone == TONE_GOOD ? READY_CURRENT : READY_IN_PROGRESS;
    struct ready_verdict verdict = verdict_new(status, TROUBLE_NONE, phase, "%s is %s", field->key, phase);
    if (status != READY_CURRENT && why != phase)
        verdict_add_detail(&verdict, why);
    return verdict;
}

bool reader_try_phase(struct reader *reader, const struct field *field)
{
    const char *phase = object_get_string(field->value, "", NULL);
    if (!phase || !name_ends_with(field->key, "compliant condition health phase state status"))
        return false;
    enum tone tone = reader_is_still_running(reader, phase) ? TONE_BUSY : tone_of_name(phase);
    if (tone == TONE_NONE)
        return true;

    bool sums_up = field->scope == SCOPE_WHOLE && word_is_among(text_of(field->key), "phase state status") &&
                   word_is_among(text_of(phase), "Available Healthy Ready");
    reader_add(reader, (struct signal){ sums_up ? SCOPE_AVAILABLE : field->scope,
                                        .verdict = phase_verdict(field, phase, tone) });
    return true;
}

/* Fields that some kinds use as their phase, and others for something else. */
bool reader_try_remark(struct reader *reader, const struct field *field)
{
    const char *remark = object_get_string(field->value, "", NULL);
    if (!remark || field->scope != SCOPE_WHOLE)
        return false;
    enum tone tone = TONE_NONE;
    if (name_ends_with(field->key, "outcome progress reason result stage"))
        tone = tone_of_sentence(remark);
    else if (name_ends_with(field->key, "message") && sentence_reports_error(remark))
        tone = TONE_BAD;
    if (tone != TONE_NONE)
        reader_add(reader, (struct signal){ SCOPE_HINT, .verdict = phase_verdict(field, remark, tone) });
    return true;
}
