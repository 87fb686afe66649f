#include "release/saved/options.h"

#include "ready/ready.h"

#include <limits.h>

enum option_type { OPTION_BOOL, OPTION_COUNT, OPTION_DURATION, OPTION_WORD, OPTION_STRING, OPTION_STRINGS, OPTION_MAP };

struct saved_option {
    const char *name; /* its flag's */
    enum option_type type;
    size_t offset;
    const char *words[3]; /* in the order of the enum */
};

#define FIELD(field) offsetof(struct operation_options, field)
static const struct saved_option saved_options[] = {
    { "description", OPTION_STRING, FIELD(description) },
    { "labels", OPTION_MAP, FIELD(labels) },
    { "history-max", OPTION_COUNT, FIELD(history_max) },
    { "timeout", OPTION_DURATION, FIELD(timeout) },
    { "hook-timeout", OPTION_DURATION, FIELD(hook_timeout) },
    { "lock-timeout", OPTION_DURATION, FIELD(lock_timeout) },
    { "stuck-timeout", OPTION_DURATION, FIELD(waiter.stuck_timeout) },
    { "wait", OPTION_WORD, FIELD(wait), { "hookOnly", "watcher", "legacy" } },
    { "wait-for-jobs", OPTION_BOOL, FIELD(wait_for_jobs) },
    { "fail-fast", OPTION_BOOL, FIELD(waiter.fail_fast) },
    { "ready-rules", OPTION_STRINGS, FIELD(waiter.rule_texts) },
    { "hook-logs", OPTION_WORD, FIELD(waiter.logs), { "live", "failed", "none" } },
    { "no-hooks", OPTION_BOOL, FIELD(no_hooks) },
    { "skip-preflight", OPTION_BOOL, FIELD(skip_preflight) },
    { "force-pending", OPTION_BOOL, FIELD(force_pending) },
    { "no-resume", OPTION_BOOL, FIELD(no_resume) },
    { "prune-hooks", OPTION_BOOL, FIELD(prune_hooks) },
    { "rerun-hook", OPTION_STRINGS, FIELD(rerun_hooks) },
    { "hook-wait", OPTION_WORD, FIELD(hook_wait), { "all", "jobs" } },
    { "hook-parallelism", OPTION_COUNT, FIELD(hook_parallelism) },
    { "server-side", OPTION_WORD, FIELD(server_side), { "auto", "true", "false" } },
    { "force-conflicts", OPTION_BOOL, FIELD(force_conflicts) },
    { "force-replace", OPTION_BOOL, FIELD(force_replace) },
    { "take-ownership", OPTION_BOOL, FIELD(take_ownership) },
    { "recreate", OPTION_BOOL, FIELD(recreate) },
    { "protect-data", OPTION_BOOL, FIELD(protect_data) },
    { "create-namespace", OPTION_BOOL, FIELD(create_namespace) },
    { "skip-crds", OPTION_BOOL, FIELD(skip_crds) },
    { "upgrade-crds", OPTION_BOOL, FIELD(upgrade_crds) },
    { "rollback-on-failure", OPTION_BOOL, FIELD(rollback_on_failure) },
    { "cleanup-on-fail", OPTION_BOOL, FIELD(cleanup_on_fail) },
};

static void write_option(struct map *fields, const struct saved_option *option, const void *field)
{
    switch (option->type) {
    case OPTION_BOOL:
        fields_put(fields, option->name, *(const bool *)field ? value_bool(true) : VALUE_NONE);
        break;
    case OPTION_COUNT:
        fields_put(fields, option->name, value_int(*(const int *)field));
        break;
    case OPTION_DURATION:
        fields_put(fields, option->name, value_int64(*(const int64_t *)field));
        break;
    case OPTION_WORD:
        fields_put_string(fields, option->name, option->words[*(const unsigned *)field]);
        break;
    case OPTION_STRING:
        fields_put_string(fields, option->name, *(const char *const *)field);
        break;
    case OPTION_STRINGS:
        fields_put_strings(fields, option->name, field);
        break;
    case OPTION_MAP:
        fields_put(fields, option->name, value_map(*(struct map *const *)field));
        break;
    }
}

struct map *saved_options_write(struct arena *arena, const struct operation_options *options)
{
    struct map *fields = map_new_ordered(arena);
    for (size_t i = 0; i < ARRAY_LENGTH(saved_options); i++)
        write_option(fields, &saved_options[i], (const char *)options + saved_options[i].offset);
    return fields;
}

/* False if the value is not one that it can have. */
static bool read_option(void *field, const struct saved_option *option, struct fields_reader *reader,
                        const struct map *fields)
{
    switch (option->type) {
    case OPTION_BOOL:
        *(bool *)field = fields_bool(reader, fields, option->name);
        return true;
    case OPTION_COUNT: {
        int64_t count = fields_int(reader, fields, option->name);
        *(int *)field = (int)count;
        return count >= INT_MIN && count <= INT_MAX;
    }
    case OPTION_DURATION:
        *(int64_t *)field = fields_int(reader, fields, option->name);
        return true;
    case OPTION_WORD:
        for (unsigned i = 0; i < ARRAY_LENGTH(option->words) && option->words[i]; i++) {
            *(unsigned *)field = i;
            if (text_is(fields_text(reader, fields, option->name), option->words[i]))
                return true;
        }
        return false;
    case OPTION_STRING:
        *(const char **)field = fields_string(reader, fields, option->name);
        return true;
    case OPTION_STRINGS:
        *(struct strings *)field = fields_strings(reader, fields, option->name);
        return true;
    case OPTION_MAP:
        *(struct map **)field = fields_map(reader, fields, option->name);
        return true;
    }
    return false;
}

static const struct saved_option *find_option(struct text name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(saved_options); i++) {
        if (text_is(name, saved_options[i].name))
            return &saved_options[i];
    }
    return NULL;
}

int saved_options_read(struct operation_options *out, struct fields_reader *reader, const struct map *fields,
                       struct error **error)
{
    *out = (struct operation_options){ 0 };
    if (!fields)
        return error_set(error, "it has no options");
    map_each(entry, fields) {
        const struct saved_option *option = find_option(entry->key);
        if (!option || !read_option((char *)out + option->offset, option, reader, fields))
            return error_set(error, "this hookrun cannot honour its --%.*s; apply it with the one that made it",
                             TEXT_ARG(entry->key));
    }
    out->hook_parallelism = MAX(out->hook_parallelism, 1);

    struct ready_rules *rules = ready_rules_new(reader->arena);
    out->waiter.rules = rules;
    vector_each(yaml, &out->waiter.rule_texts) {
        if (ready_rules_add(rules, "its --ready-rules", text_of(*yaml), error) < 0)
            return -1;
    }
    return 0;
}
