/* Numbers: a resource that wraps a workload usually repeats its counts, under the same names or like them. */
#include "ready/signals/reader.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#define COUNTED "brokers instances machines members nodes pods replicas shards"

/* The count in `map` that is named `prefix` and then `noun`, in camelCase; -1 if there is none. */
static int64_t find_count(json_object *map, const char *prefix, const char *noun)
{
    char key[64];
    snprintf(key, sizeof(key), "%s%c%s", prefix, (*prefix ? toupper : tolower)((unsigned char)*noun), noun + 1);
    return object_get_int(map, key, -1);
}

/* How many of `noun` there should be; -1 if nothing says. */
static int64_t find_total(const struct reader *reader, const struct field *field, const char *noun)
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

/* "2/3", as kept for a printer column. */
static bool read_fraction(int64_t *have, int64_t *need, const struct field *field)
{
    struct text rest = object_text(field->value), first;
    return name_mentions(field->key, "available healthy ready " COUNTED) && text_split(&first, &rest, '/') &&
           text_to_integer(have, first) && text_to_integer(need, rest);
}

static bool read_count(int64_t *have, int64_t *need, const struct reader *reader, const struct field *field)
{
    const char *key = field->key;
    const char *noun = key + strcspn(key, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"); /* readyWorkerReplicas counts WorkerReplicas */
    *have = object_get_int(field->value, "", -1);
    if (*have < 0)
        return false;
    if (word_is_among(text_of(key), "ready numberReady")) {
        *need = find_plain_total(field->holder);
        return *need >= 0;
    }
    if (!name_ends_with(noun, COUNTED) || (*need = find_total(reader, field, noun)) < 0)
        return false;

    /* Go leaves out a count that is 0, and whoever counts the updated or the unavailable counts the ready as well. */
    if (*have > 0 && field->scope == SCOPE_WHOLE && name_starts_with(key, "unavailable updated") &&
        !name_mentions(key, "available ready") && find_count(field->holder, "ready", noun) < 0 &&
        find_count(field->holder, "available", noun) < 0) {
        *have = 0;
        return true;
    }
    return name_starts_with(key, "available healthy ready updated");
}

bool reader_try_count(struct reader *reader, const struct field *field)
{
    int64_t have, need;
    if (!read_fraction(&have, &need, field) && !read_count(&have, &need, reader, field))
        return false;
    struct ready_verdict verdict =
        verdict_new(have < need ? READY_IN_PROGRESS : READY_CURRENT, TROUBLE_NONE, have < need ? "LessReady" : "Ready",
                    "%" PRId64 " of %" PRId64 " ready, going by %s", have, need, field->key);
    /* Enough pods are no proof that the whole is well. */
    enum signal_scope scope = have < need ? field->scope : MIN(field->scope, SCOPE_PART);
    reader_add(reader, field->path, (struct signal){ scope, 0, verdict }, false);
    return true;
}
