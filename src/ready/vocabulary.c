#include "ready/vocabulary.h"

#include <ctype.h>

static const struct {
    enum tone tone;
    const char *words;
    const char *alone; /* these have the tone only as a whole name: New, but not NewReplicaSetAvailable */
} lexicon[] = {
    { TONE_BAD,
      "aborted backoff broken canceled cancelled cannot conflict conflicted conflicting crash crashed critical "
      "degraded denied err error errored errors exceeded exception expired fail failed failing fails failure failures "
      "fatal faulted forbidden invalid irrecoverable lost malformed misconfigured noncompliant panic refused rejected "
      "stalled timed timeout unable unauthorized unhealthy unrecoverable unsupported violation violations",
      "red" },
    { TONE_BUSY,
      "awaiting bootstrapping creating deleting deploying init initializing inprogress installing issuing migrating "
      "pending preparing progress progressing provisioning queued reconciling requested resizing restarting restoring "
      "rolling scaling starting submitted syncing terminating updating upgrading wait waiting yet",
      "initial new" },
    { TONE_LACKING,
      "disconnected incomplete insufficient missing notready offline outdated unavailable unbound unknown unreachable "
      "unready unresolved unschedulable",
      "down OutOfSync yellow" },
    { TONE_GOOD,
      "accepted active admitted applied approved available bound complete completed compliant configured connected "
      "created deployed done established exists finished found healthy installed issued listening ok online "
      "operational passed programmed provisioned ready reconciled replicating resolved running serving stable "
      "streaming succeeded success successful successfully synced synchronized valid validated verified watching "
      "working",
      "green InSync up UpToDate" },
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

static enum tone tone_of_phrase(const char *phrase, bool is_name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(lexicon); i++)
        if (word_is_among(text_of(phrase), lexicon[i].alone))
            return lexicon[i].tone;

    /* In ProvisioningSucceeded the work is over, but not in WaitingForPodsReady. */
    enum tone tone = strongest_tone(phrase, is_name);
    bool is_over =
        tone == TONE_BUSY && !name_mentions(phrase, "awaiting no not pending until wait waiting") &&
        name_ends_with(phrase,
                       "active available complete completed done finished healthy ready succeeded success successful");
    return is_over ? TONE_GOOD : tone;
}

enum tone tone_of_name(const char *name)
{
    return tone_of_phrase(name, true);
}

enum tone tone_of_sentence(const char *sentence)
{
    return tone_of_phrase(sentence, false);
}
