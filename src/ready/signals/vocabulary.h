/* vocabulary.h: what the words in a custom resource's status mean. Operators agree on no schema, but they do name their
 * conditions, reasons and phases in the same plain English. */
#pragma once

#include "base/text.h"

/* From the weakest to the strongest. */
enum tone {
    TONE_NONE,
    TONE_GOOD,    /* Ready, Succeeded, NoErrors */
    TONE_LACKING, /* NotReady, Unavailable, Missing: may be a failure, or just early */
    TONE_BUSY,    /* Pending, Creating, InProgress */
    TONE_BAD,     /* Failed, InvalidSpec, ReconcileError */
};

/* The strongest tone among the words of a name, in any of CamelCase, snake_case and plain words. */
enum tone tone_of_name(const char *name);
/* The same for a sentence, in which not every word that ends in "ing" is a state. */
enum tone tone_of_sentence(const char *sentence);

/* Whether `word` is one of the blank-separated `words`, in any case. */
bool word_is_among(struct text word, const char *words);
/* Whether any word of `name` is. */
bool name_mentions(const char *name, const char *words);
/* Whether its first word is, or its last. */
bool name_starts_with(const char *name, const char *words);
bool name_ends_with(const char *name, const char *words);

/* Whether it names an offer, as UpgradeAvailable does, and so is no news whether it holds or not. */
bool name_is_advice(const char *name);
/* Whether it opens as an error message does: "failed to ...". */
bool sentence_reports_error(const char *sentence);
