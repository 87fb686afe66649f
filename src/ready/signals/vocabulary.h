/* vocabulary.h: what the codes in a custom resource's status mean. Operators agree on no schema, but they name their
 * conditions, reasons and phases alike: what it is about, and then its state. Messages are never read. */
#pragma once

#include "base/text.h"

enum tone {
    TONE_NONE,
    TONE_GOOD,    /* Ready, Succeeded, NoErrors */
    TONE_LACKING, /* NotReady, Unavailable, Missing: may be a failure, or just early */
    TONE_BUSY,    /* Pending, Creating, InProgress */
    TONE_BAD,     /* Failed, InvalidSpec, ReconcileError */
};

/* Of what is off on purpose: Disabled, NotRequired. */
#define WORDS_OF_DISUSE "applicable disabled enabled needed required skipped unmanaged"

/* Of a phase or a reason, in any of CamelCase, snake_case and plain words. */
enum tone tone_of_code(const char *code);
/* Of the type of a condition, or the name of a flag: what its being true would mean. */
enum tone tone_of_type(const char *type);

/* Whether `word` is one of the blank-separated `words`, in any case. */
bool word_is_among(struct text word, const char *words);
/* Whether any word of `name` is; its first; its last. */
bool name_mentions(const char *name, const char *words);
bool name_starts_with(const char *name, const char *words);
bool name_ends_with(const char *name, const char *words);
