#include "cli/options/wait_options.h"

#include "base/file.h"

#define LARGEST_RULES_FILE (5 * MIB)

const struct flag wait_flags[] = {
    FLAGS_ABOUT(TOPIC_WAITING),
    { "stuck-timeout", FLAG_DURATION, offsetof(struct wait_options, stuck_timeout),
      "how long to bear trouble such as a failing image pull; 0 for ever", .fallback = "60s" },
    { "fail-fast", FLAG_BOOL, offsetof(struct wait_options, fail_fast),
      "give up at once on a failing image pull, a crash loop and the like" },
    READY_RULES_FLAG(struct wait_options, rule_files),
    { 0 },
};

int wait_options_load(struct waiter_options *out, struct arena *arena, const struct wait_options *options,
                      struct error **error)
{
    struct ready_rules *rules = ready_rules_new(arena);
    vector_each(path, &options->rule_files) {
        struct text yaml;
        if (file_read(&yaml, arena, *path, LARGEST_RULES_FILE, error) < 0 ||
            ready_rules_add(rules, *path, yaml, error) < 0)
            return error_wrap(error, "--ready-rules");
        vector_push(arena, &out->rule_texts, yaml.data);
    }
    out->rules = rules;
    out->stuck_timeout = options->stuck_timeout;
    out->fail_fast = options->fail_fast;
    return 0;
}
