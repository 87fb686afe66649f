/* Numbers: a resource that wraps a workload usually repeats its counts, under the same names or like them. */
#include "ready/signals/reader.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#define COUNTED "brokers instances machines members nodes pods replicas shards"

static void compare(struct reader *reader, const struct field *field, const char *name, int64_t have, int64_t need)
{
    struct ready_verdict verdict =
        verdict_new(have < need ? READY_IN_PROGRESS : READY_CURRENT, TROUBLE_NONE, have < need ? "LessReady" : "Ready",
                    "%s is %" PRId64 " of %" PRId64, name, have, need);
    /* Enough pods are no proof that the whole is well. */
    reader_add(reader,
               (struct signal){ have < need ? field->scope : MIN(field->scope, SCOPE_DETAIL), .verdict = verdict });
}

/* The count in `map` that is named `prefix` and then `noun`, in camelCase; -1 if there is none. */
static int64_t find_count(json_object *map, const char *prefix, struct text noun)
{
    char key[64];
    snprintf(key, sizeof(key), "%s%c%.*s", prefix, (*prefix ? toupper : tolower)((unsigned char)*noun.data),
             TEXT_ARG(text_from(noun, 1)));
    return object_get_int(map, key, -1);
}

/* How many of `noun` there should be; -1 if nothing says. */
static int64_t find_total(const struct reader *reader, const struct field *field, struct text noun)
{
    static const char *const prefixes[] = { "", "desired", "expected", "total" };
    int64_t total = field->scope == SCOPE_WHOLE ? find_count(object_get(reader->object, "spec"), "", noun) : -1;
    for (size_t i = 0; i < ARRAY_LENGTH(prefixes); i++) {
        int64_t count = find_count(field->holder, prefixes[i], noun);
        total = MAX(total, count);
    }
    return total;
}

/* For a count that does not say what it is of, as `ready` and a DaemonSet's `numberReady` do not. */
static int64_t find_plain_total(json_object *holder)
{
    static const char *const keys[] = { "desiredNumberScheduled", "desired", "replicas", "size", "total" };
    int64_t total = -1;
    for (size_t i = 0; i < ARRAY_LENGTH(keys) && total < 0; i++)
        total = object_get_int(holder, keys[i], -1);
    return total;
}

/* Go leaves out a count that is 0. Whoever counts the updated or the unavailable counts the ready as well. */
static bool implies_none_ready(const struct field *field, struct text noun)
{
    return field->scope == SCOPE_WHOLE && name_starts_with(field->key, "unavailable updated") &&
           !name_mentions(field->key, "available ready") && find_count(field->holder, "ready", noun) < 0 &&
           find_count(field->holder, "available", noun) < 0;
}

bool reader_try_count(struct reader *reader, const struct field *field)
{
    int64_t have = object_get_int(field->value, "", -1), need = -1;
    if (have < 0)
        return false;

    /* readyWorkerReplicas counts WorkerReplicas. */
    struct text noun = text_of(field->key + strcspn(field->key, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
    if (word_is_among(text_of(field->key), "ready numberReady"))
        need = find_plain_total(field->holder);
    else if (noun.length > 0 && name_ends_with(field->key, COUNTED))
        need = find_total(reader, field, noun);

    if (need >= 0 && have > 0 && implies_none_ready(field, noun))
        compare(reader, field, "the ready count", 0, need);
    else if (need >= 0 && name_starts_with(field->key, "available healthy number ready updated"))
        compare(reader, field, field->key, have, need);
    return true;
}

/* "2/3", as kept for a printer column. */
bool reader_try_fraction(struct reader *reader, const struct field *field)
{
    struct text rest = object_text(field->value), first;
    int64_t have, need;
    if (!name_mentions(field->key, "available healthy ready " COUNTED) || !text_split(&first, &rest, '/') ||
        !text_to_integer(&have, first) || !text_to_integer(&need, rest))
        return false;
    compare(reader, field, field->key, have, need);
    return true;
}

/* status.observedGeneration under another name. */
bool reader_try_generation(struct reader *reader, const struct field *field)
{
    static const char names[] = "lastObservedGeneration lastReconciledGeneration observed_generation "
                                "processedGeneration reconciledGeneration";
    if (field->scope != SCOPE_WHOLE || !word_is_among(text_of(field->key), names))
        return false;
    int64_t observed = object_get_int(field->value, "", 0);
    if (observed > 0 && observed < object_get_int(reader->object, "metadata.generation", 0))
        reader_add(reader, (struct signal){ SCOPE_READY, .verdict = status_unobserved() });
    return true;
}
