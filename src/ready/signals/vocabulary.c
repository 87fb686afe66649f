#include "ready/signals/vocabulary.h"

#include <ctype.h>

static const struct {
    enum tone tone;
    const char *words;
    const char *openers; /* these govern what follows them: FailedCreating, WaitingForPodsReady */
    const char *alone;   /* these count only as the whole code: New, but not NewReplicaSet */
} lexicon[] = {
    { TONE_BAD,
      "aborted backoff broken canceled cancelled conflict conflicted crashed critical degraded denied err error "
      "errored errors evicted exceeded exception expired fail failed failing failure fatal faulted forbidden invalid "
      "killed lost misconfigured refused rejected revoked stalled stuck timed timeout unauthorized unhealthy "
      "unrecoverable unsuccessful unsupported violation",
      "bad cannot err error failed invalid unable", "red CrashLoopBackOff ImagePullBackOff RolledBack" },
    { TONE_BUSY,
      "activating applying bootstrapping building cloning configuring creating deleting deploying downloading "
      "draining expanding finalising finalizing importing init initialising initializing inprogress installing "
      "issuing launching migrating modifying pending preparing processing progress progressing promoting provisioning "
      "pulling queued rebalancing reconciling reconfiguring recovering recreating requested resizing restarting "
      "restoring resuming retrying rolling scaling scheduling starting stopping submitted syncing terminating "
      "updating upgrading waiting",
      "awaiting pending wait waiting", "create destroying new rebooting removing uninstalling update upgrade" },
    { TONE_LACKING, "blocked disconnected incomplete insufficient missing notready offline terminated unknown",
      "out partial partially", "dead deleted destroyed down exited removed unschedulable yellow" },
    { TONE_GOOD,
      "accepted active admitted applied approved available bound complete completed compliant configured connected "
      "created deployed done established finished found healthy initialized installed issued ok online operational "
      "passed programmed provisioned published reachable ready reconciled registered resolved running serving stable "
      "succeeded success successful synced synchronized valid validated verified",
      "successfully", "green UpToDate" },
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

static struct text last_word(const char *name)
{
    struct text last = TEXT("");
    for (struct text word; next_word(&word, &name);)
        last = word;
    return last;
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
    return word_is_among(last_word(name), words);
}

static enum tone look_up(struct text word)
{
    for (size_t i = 0; i < ARRAY_LENGTH(lexicon); i++)
        if (word_is_among(word, lexicon[i].words))
            return lexicon[i].tone;
    return TONE_NONE;
}

/* Unbound and unavailable are lacks. */
static enum tone tone_of_word(struct text word)
{
    bool is_denial =
        word.length > 2 && word_is_among(text_slice(word, 0, 2), "un") && look_up(text_from(word, 2)) == TONE_GOOD;
    return is_denial && look_up(word) == TONE_NONE ? TONE_LACKING : look_up(word);
}

/* The last word that is known decides, as the word before it modifies it: NotReady, NoErrors, NonCompliant. */
static enum tone tone_of_ending(const char *name)
{
    enum tone tone = TONE_NONE;
    bool is_denied = false;
    const char *rest = name;
    for (struct text word, before = TEXT(""); next_word(&word, &rest); before = word) {
        enum tone own = tone_of_word(word);
        is_denied |= word_is_among(word, "no not");
        if (own == TONE_BAD)
            tone = word_is_among(before, "no not without") ? TONE_GOOD : TONE_BAD;
        else if (own == TONE_GOOD && word_is_among(before, "non"))
            tone = TONE_BAD;
        else if (own != TONE_NONE && !(is_denied && tone == TONE_BAD))
            tone = is_denied ? TONE_LACKING : own;
    }
    /* NotScheduled is a lack, though the lexicon does not know of what. */
    return tone == TONE_NONE && name_starts_with(name, "not") && !name_ends_with(name, WORDS_OF_DISUSE) ? TONE_LACKING
                                                                                                        : tone;
}

enum tone tone_of_code(const char *code)
{
    /* Past its first word, a sentence is free text. */
    struct text first;
    const char *rest = code;
    bool is_sentence = strchr(code, ' ') != strrchr(code, ' ') && next_word(&first, &rest);
    /* In ErrorTrackerNotReady, the first word is a name. */
    if (!is_sentence && name_ends_with(code, "ready") && name_mentions(code, "not"))
        return TONE_LACKING;

    for (size_t i = 0; i < ARRAY_LENGTH(lexicon); i++)
        if (name_starts_with(code, lexicon[i].openers) || word_is_among(text_of(code), lexicon[i].alone))
            return lexicon[i].tone;
    return is_sentence ? tone_of_word(first) : tone_of_ending(code);
}

enum tone tone_of_type(const char *type)
{
    if (name_ends_with(type, "detected found occurred") && name_mentions(type, "conflict error errors failure"))
        return name_starts_with(type, "no") ? TONE_GOOD : TONE_BAD;
    if (tone_of_word(last_word(type)) != TONE_NONE)
        return tone_of_ending(type);
    return name_starts_with(type, "failed invalid")   ? TONE_BAD
           : name_starts_with(type, "ready resolved") ? TONE_GOOD
                                                      : TONE_NONE;
}
