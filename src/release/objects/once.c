#include "release/objects/once.h"

#include "base/encoding.h"
#include "chart/annotations.h"

#define DIGEST_LENGTH 16
#define ENTRY_LENGTH (2 * DIGEST_LENGTH + 2)
/* Hooks whose names change with each version would fill it for ever. The oldest entries go. */
#define LONGEST_LEDGER (500 * ENTRY_LENGTH)

static void add_digest(struct buffer *out, const char *text, char terminator)
{
    size_t start = out->length;
    sha256_hex(out, text_of(text));
    out->length = start + DIGEST_LENGTH;
    buffer_add_byte(out, terminator);
}

/* An empty text is what a template makes of a value that is not set, and would skip a migration for ever. */
static bool has_text(const struct resource *hook)
{
    return text_of(object_annotation(hook->object, ONCE_ANNOTATION)).length > 0;
}

/* A hook with a generateName goes by that. */
static void add_entry(struct buffer *out, const struct resource *hook)
{
    cleanup_buffer struct buffer identity = { 0 };
    buffer_add(&identity, text_slice(text_of(hook->key), 0, strlen(hook->key) - strlen(hook->ref.name)));
    buffer_add_string(&identity, hook_given_name(hook));
    add_digest(out, buffer_string(&identity), ':');
    add_digest(out, object_annotation(hook->object, ONCE_ANNOTATION), ',');
}

bool once_is_done(const char *ledger, const struct resource *hook)
{
    if (!ledger || !has_text(hook))
        return false;
    cleanup_buffer struct buffer entry = { 0 };
    add_entry(&entry, hook);
    return strstr(ledger, buffer_string(&entry)) != NULL;
}

const char *once_after(struct arena *arena, const char *ledger, const struct resource *hook, bool succeeded)
{
    bool is_entered = succeeded && has_text(hook);
    if (!ledger && !is_entered)
        return NULL;
    cleanup_buffer struct buffer entry = { 0 }, after = { 0 };
    add_entry(&entry, hook);
    for (struct text rest = text_of(ledger); rest.length >= ENTRY_LENGTH; rest = text_from(rest, ENTRY_LENGTH)) {
        if (rest.length < LONGEST_LEDGER && memcmp(rest.data, entry.data, DIGEST_LENGTH) != 0)
            buffer_add(&after, text_slice(rest, 0, ENTRY_LENGTH));
    }
    if (is_entered)
        buffer_add(&after, buffer_text(&entry));
    return after.length ? arena_string(arena, buffer_text(&after)) : NULL;
}

const char *once_left_by(struct arena *arena, const char *before, const struct contents *contents,
                         const struct progress *progress)
{
    const struct revision *revision = contents->revision;
    if (revision->deleted.set)
        return NULL;
    const char *ledger = revision->run.id ? revision->run.once : before;
    vector_each(each, &contents->hooks) {
        if (hook_ran_in((*each)->hook, revision))
            ledger = once_after(arena, ledger, *each, (*each)->hook->last_run.state == HOOK_SUCCEEDED);
    }
    struct hook_calls calls = progress ? hook_calls_of_run(arena, contents, &revision->run) : (struct hook_calls){ 0 };
    vector_each(call, &calls) {
        const struct step_result *result = progress_find_hook(progress, call->stamp);
        /* Without a result it may have run all the same, unless it was to be skipped. */
        if (result || !once_is_done(ledger, call->resource))
            ledger = once_after(arena, ledger, call->resource, result && result->outcome.state == HOOK_SUCCEEDED);
    }
    return ledger;
}
