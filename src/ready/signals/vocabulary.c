#include "ready/signals/vocabulary.h"

#include <ctype.h>

static const struct {
    enum tone tone;
    const char *words;
    const char *alone; /* these have the tone only as a whole name: New, but not NewReplicaSetAvailable */
} lexicon[] = {
    { TONE_BAD,
      "abort aborted backoff bad broken canceled cancelled cannot conflict conflicted conflicting corrupt corrupted "
      "couldnt crash crashed crashing critical damaged dead declined degraded denied disallowed err erred erroneous "
      "error errored errors evicted exceeded exception exhausted expired fail failed failing fails failure failures "
      "fatal fault faulted faulty forbidden illegal impaired incompatible incorrect invalid irrecoverable killed lost "
      "malformed misconfiguration misconfigured noncompliant panic refused rejected revoked stalled stuck timed "
      "timeout unable unauthenticated unauthorized unhealthy unprocessable unrecoverable unsuccessful unsupported "
      "violated violation violations wrong",
      "red" },
    { TONE_BUSY,
      "applying awaiting bootstrapping building cloning configuring creating deleting deploying downloading draining "
      "expanding finalising finalizing init initialising initializing inprogress installing issuing launching "
      "migrating modifying pending preparing processing progress progressing promoting provisioning pulling queued "
      "rebalancing reconciling reconfiguring recovering recreating remediating requested resizing restarting restoring "
      "resuming retrying rolling scaling starting stopping submitted syncing terminating transitioning updating "
      "upgrading wait waiting yet",
      "bootstrap create creation initial initialization initiated new provision retry rollout update upgrade" },
    { TONE_LACKING,
      "blocked disconnected incomplete inconclusive insufficient missing offline orphaned outdated partial partially "
      "unassigned unknown unschedulable",
      "down yellow" },
    { TONE_GOOD,
      "accepted active admitted applied approved available bound complete completed compliant configured connected "
      "created deployed done established exists finished found healthy initialised initialized installed issued "
      "listening matched ok online operational passed programmed promoted provisioned published reachable ready "
      "reconciled registered replicating resolved running satisfied serving stable streaming succeeded success "
      "successful successfully synced synchronized valid validated verified watching working",
      "green up" },
};

/* Words that mean something else together. */
static const struct {
    enum tone tone;
    const char *words;
} idioms[] = {
    { TONE_BAD, "can not" },
    { TONE_BAD, "can't" },
    { TONE_BAD, "could not" },
    { TONE_BAD, "couldn't" },
    { TONE_BAD, "out of memory" },
    { TONE_BAD, "rolled back" },
    { TONE_LACKING, "action required" },
    { TONE_LACKING, "no matching" },
    { TONE_LACKING, "out of date" },
    { TONE_LACKING, "out of sync" },
    { TONE_GOOD, "in sync" },
    { TONE_GOOD, "up to date" },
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

bool name_is_advice(const char *name)
{
    return name_mentions(name, "update updates upgrade upgrades version") && name_ends_with(name, "available");
}

bool sentence_reports_error(const char *sentence)
{
    return name_starts_with(sentence, "error failed invalid unable");
}

static enum tone look_up(struct text word)
{
    for (size_t i = 0; i < ARRAY_LENGTH(lexicon); i++)
        if (word_is_among(word, lexicon[i].words))
            return lexicon[i].tone;
    return TONE_NONE;
}

/* Unbound, notready. */
static bool is_denial(struct text word, struct text prefix)
{
    return word.length > prefix.length && text_equal_ignoring_case(text_slice(word, 0, prefix.length), prefix) &&
           look_up(text_from(word, prefix.length)) == TONE_GOOD;
}

static enum tone tone_of_word(struct text word, bool is_name)
{
    enum tone tone = look_up(word);
    if (tone != TONE_NONE)
        return tone;
    if (is_denial(word, TEXT("un")) || is_denial(word, TEXT("not")))
        return TONE_LACKING;

    /* Compacting, Sealing, Warming: there is no end of them. */
    bool is_participle = word.length > 5 && text_equal_ignoring_case(text_from(word, word.length - 3), TEXT("ing"));
    static const char steady[] = "binding existing following forwarding leading logging mapping monitoring networking "
                                 "nothing peering routing setting sleeping string tracing warning";
    return is_name && is_participle && !word_is_among(word, steady) ? TONE_BUSY : TONE_NONE;
}

/* Moves *rest past `words`, if it starts with them. */
static bool take_words(const char **rest, const char *words)
{
    const char *after = *rest;
    for (struct text wanted, word; next_word(&wanted, &words);)
        if (!next_word(&word, &after) || !text_equal_ignoring_case(word, wanted))
            return false;
    *rest = after;
    return true;
}

/* Takes an idiom, for which *word is empty, or else one word. */
static bool next_term(enum tone *tone, struct text *word, const char **rest, bool is_name)
{
    *word = TEXT("");
    for (size_t i = 0; i < ARRAY_LENGTH(idioms); i++) {
        *tone = idioms[i].tone;
        if (take_words(rest, idioms[i].words))
            return true;
    }
    if (!next_word(word, rest))
        return false;
    *tone = tone_of_word(*word, is_name);
    return true;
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
    enum tone strongest = TONE_NONE, tone;
    struct text negation = TEXT("");
    for (struct text word; next_term(&tone, &word, &phrase, is_name);) {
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
        name_ends_with(
            phrase,
            "active available complete completed done finished healthy ok passed ready succeeded success successful");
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
