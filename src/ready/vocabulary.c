#include "ready/vocabulary.h"

#include <ctype.h>

static const struct {
    enum tone tone;
    const char *words;
} lexicon[] = {
    { TONE_BAD, "fail fails failed failing failure failures error errors errored err exception fatal panic invalid "
                "degraded unhealthy broken faulted crash crashed rejected refused denied forbidden unauthorized "
                "aborted cancelled canceled timeout timed exceeded expired conflict conflicted conflicting stalled "
                "unsupported unrecoverable irrecoverable noncompliant violation violations misconfigured malformed "
                "unable cannot red critical backoff lost" },
    { TONE_BUSY, "pending progress inprogress waiting wait awaiting queued new init initial submitted requested "
                 "creating provisioning initializing starting installing deploying reconciling progressing updating "
                 "upgrading scaling restarting rolling "
                 "migrating restoring bootstrapping preparing syncing issuing resizing deleting terminating yet" },
    { TONE_LACKING, "unavailable unready notready unknown missing unreachable unschedulable incomplete insufficient "
                    "unresolved unbound offline disconnected down outdated yellow" },
    { TONE_GOOD, "ready available healthy running succeeded successful successfully success complete completed done "
                 "finished active bound established deployed synced synchronized accepted admitted programmed "
                 "provisioned created installed reconciled applied configured online green ok up exists found "
                 "compliant valid validated verified approved connected stable resolved issued passed serving "
                 "working operational listening watching streaming replicating" },
};

bool word_is_among(struct text word, const char *words)
{
    for (struct text rest = text_of(words), each; text_split(&each, &rest, ' ');)
        if (text_equal_ignoring_case(each, word))
            return true;
    return false;
}

/* "TLSNotReady" is TLS, Not and Ready. */
static bool starts_word(const char *letter)
{
    return isupper((unsigned char)letter[0]) &&
           (islower((unsigned char)letter[-1]) || islower((unsigned char)letter[1]));
}

static bool next_word(struct text *word, const char **rest)
{
    const char *start = *rest;
    while (*start && !isalpha((unsigned char)*start))
        start++;
    if (!*start)
        return false;
    const char *end = start + 1;
    while (isalpha((unsigned char)*end) && !starts_word(end))
        end++;
    *word = (struct text){ start, (size_t)(end - start) };
    *rest = end;
    return true;
}

bool name_mentions(const char *name, const char *words)
{
    for (struct text word; next_word(&word, &name);)
        if (word_is_among(word, words))
            return true;
    return false;
}

bool name_starts_with(const char *name, const char *words)
{
    struct text first;
    return next_word(&first, &name) && word_is_among(first, words);
}

bool name_ends_with(const char *name, const char *words)
{
    struct text last = TEXT("");
    for (struct text word; next_word(&word, &name);)
        last = word;
    return word_is_among(last, words);
}

static enum tone tone_of_word(struct text word, bool is_name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(lexicon); i++)
        if (word_is_among(word, lexicon[i].words))
            return lexicon[i].tone;

    /* Bootstrapping, Migrating, Resizing: there is no end of them. */
    bool is_participle = word.length > 5 && text_equal_ignoring_case(text_from(word, word.length - 3), TEXT("ing"));
    static const char nouns[] = "warning binding setting mapping routing monitoring logging tracing networking peering "
                                "nothing string existing";
    return is_name && is_participle && !word_is_among(word, nouns) ? TONE_BUSY : TONE_NONE;
}

/* NotReady is a lack and NonCompliant a fault. NoErrors is good, and NotPending says nothing. */
static enum tone negate(enum tone tone, struct text negation)
{
    if (tone == TONE_GOOD)
        return word_is_among(negation, "non") ? TONE_BAD : TONE_LACKING;
    return tone == TONE_BAD ? TONE_GOOD : TONE_NONE;
}

static enum tone strongest_tone(const char *phrase, bool is_name)
{
    enum tone strongest = TONE_NONE;
    struct text negation = TEXT("");
    for (struct text word; next_word(&word, &phrase);) {
        enum tone tone = tone_of_word(word, is_name);
        if (word_is_among(word, "no not non without")) {
            negation = word;
        } else if (negation.length > 0 && tone != TONE_NONE && !word_is_among(word, "yet")) {
            tone = negate(tone, negation);
            negation = TEXT("");
        }
        strongest = MAX(strongest, tone);
    }
    /* NotScheduled is a lack, though the lexicon does not know what is lacking. */
    return is_name && word_is_among(negation, "not") ? MAX(strongest, TONE_LACKING) : strongest;
}

enum tone tone_of_name(const char *name)
{
    return strongest_tone(name, true);
}

enum tone tone_of_sentence(const char *sentence)
{
    return strongest_tone(sentence, false);
}
