/* rules.h: readiness rules written in CEL: a user's, from files and annotations, and the built-in ones in rules/. */
#pragma once

#include "base/embedded.h"
#include "ready/ready.h"

/* In the order that they are tried. */
enum rule_test { RULE_IN_PROGRESS, RULE_FAILED, RULE_MAYBE_FAILED, RULE_CURRENT, RULE_TEST_COUNT };

struct rule {
    struct text group;                             /* "*.example.com" stands for every group below that one */
    struct strings kinds;                          /* empty for all of the group's */
    const struct cel_node *tests[RULE_TEST_COUNT]; /* NULL for those that it lacks */
    const char *sources[RULE_TEST_COUNT];          /* where each is from, as a verdict names its rule */
    bool is_users;
};

extern const struct embedded_file ready_rule_files[];

/* NULL if none applies, or `rules` is NULL. */
const struct rule *rules_find_built_in(const struct ready_rules *rules, json_object *object);

/* Whether a user's rule or annotation applies to the object. */
bool rules_user_speaks_of(const struct ready_rules *rules, json_object *object);
/* The user's rule for the object's kind, with its annotations in place of the tests they stand for. They are
 * compiled into `arena`. */
int rules_settle_users(struct rule *out, struct arena *arena, const struct ready_rules *rules, json_object *object,
                       struct error **error);

/* False if the rule leaves the verdict to the object's kind: it has no `current`, and no other test holds. */
bool rule_check(struct ready_verdict *out, const struct rule *rule, const struct ready_input *input);
