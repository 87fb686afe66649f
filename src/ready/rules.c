/* Reading rules, and finding the one for an object. */
#include "ready/rules.h"

#include "base/utf8.h"
#include "ready/cel/cel.h"
#include "value/yaml.h"

#define READY_WHEN "hookrun/ready-when"
#define FAILED_WHEN "hookrun/failed-when"
#define FLUX_KEY "healthCheckExprs"

struct rule_list {
    struct rule *items;
    size_t count, capacity;
};

struct ready_rules {
    struct arena *arena;
    struct rule_list users;
    struct rule_list *built_in; /* filled when first needed, which most releases never do */
};

static const char *const test_names[RULE_TEST_COUNT] = {
    [RULE_IN_PROGRESS] = "inProgress",
    [RULE_FAILED] = "failed",
    [RULE_MAYBE_FAILED] = "maybeFailed",
    [RULE_CURRENT] = "current",
};

struct ready_rules *ready_rules_new(struct arena *arena)
{
    struct ready_rules *rules = arena_make(arena, struct ready_rules);
    rules->arena = arena;
    rules->built_in = arena_make(arena, struct rule_list);
    return rules;
}

/* As in Flux, the version is ignored: the server can show any object in any version. */
static int read_group(struct rule *rule, struct value field, struct error **error)
{
    struct text api_version = value_text(field);
    if (api_version.length == 0)
        return error_set(error, "expected a group and version, such as cert-manager.io/v1");
    size_t slash = text_find(api_version, TEXT("/"));
    bool is_core = text_is(api_version, "v1");
    rule->group = text_slice(api_version, 0, is_core ? 0 : MIN(slash, api_version.length));
    return 0;
}

static int read_kinds(struct rule *rule, struct arena *arena, struct value field, struct error **error)
{
    bool is_list = field.kind == VALUE_LIST && field.list->count > 0;
    for (size_t i = 0; i < (is_list ? field.list->count : 1); i++) {
        struct text kind = value_text(is_list ? field.list->items[i] : field);
        if (kind.length == 0)
            return error_set(error, "expected the name of a kind, or a list of them");
        vector_push(arena, &rule->kinds, arena_string(arena, kind));
    }
    return 0;
}

static int read_test(const struct cel_node **out, struct arena *arena, struct value field, struct error **error)
{
    if (field.kind == VALUE_BOOL)
        field = value_cstring(field.boolean ? "true" : "false");
    if (field.kind != VALUE_STRING)
        return error_set(error, "expected a CEL expression as a string");
    return cel_compile(out, arena, value_text(field), error);
}

static int read_field(struct rule *rule, struct arena *arena, const struct map_entry *field, struct error **error)
{
    if (text_is(field->key, "apiVersion"))
        return read_group(rule, field->value, error);
    if (text_is(field->key, "kind"))
        return read_kinds(rule, arena, field->value, error);
    for (size_t i = 0; i < RULE_TEST_COUNT; i++)
        if (text_is(field->key, test_names[i]))
            return read_test(&rule->tests[i], arena, field->value, error);
    return error_set(error, "unknown field; a rule has apiVersion, kind, current, inProgress, failed and maybeFailed");
}

static int read_rule(struct rule *rule, struct arena *arena, struct value source, struct error **error)
{
    if (source.kind != VALUE_MAP)
        return error_set(error, "expected a map with apiVersion, kind and current");
    map_each(field, source.map)
        if (read_field(rule, arena, field, error) < 0)
            return error_wrap(error, "%.*s", TEXT_ARG(field->key));
    if (!map_find(source.map, TEXT("apiVersion")))
        return error_set(error, "apiVersion is missing");
    if (!rule->tests[RULE_CURRENT])
        return error_set(error, "current is missing: add the expression that holds when the object is ready");
    return 0;
}

static int read_document(struct rule_list *out, struct arena *arena, const char *source, struct value document,
                         struct error **error)
{
    /* As it stands in the spec of a Flux Kustomization. */
    if (document.kind == VALUE_MAP && map_find(document.map, TEXT(FLUX_KEY)))
        document = map_get(document.map, FLUX_KEY);
    if (document.kind == VALUE_NIL)
        return 0;
    if (document.kind != VALUE_LIST)
        return error_set(error,
                         "expected a list of rules, each starting with \"- apiVersion:\", alone or under " FLUX_KEY);

    for (size_t i = 0; i < document.list->count; i++) {
        struct rule rule = { .sources = { source, source, source, source } };
        if (read_rule(&rule, arena, document.list->items[i], error) < 0) {
            struct text kind = value_text(value_at(document.list->items[i], "kind"));
            return error_wrap(error, "rule %zu%s%.*s", i + 1, kind.length > 0 ? ", for " : "", TEXT_ARG(kind));
        }
        vector_push(arena, out, rule);
    }
    return 0;
}

static int read_rules(struct rule_list *out, struct arena *arena, const char *name, struct text yaml,
                      struct error **error)
{
    struct list *documents = NULL;
    struct yaml_options options = { .name = name, .strict = true };
    const char *source = arena_strdup(arena, name);
    if (yaml_read_all(&documents, arena, utf8_from_file(arena, yaml), &options, error) < 0)
        return -1;
    for (size_t i = 0; i < documents->count; i++)
        if (read_document(out, arena, source, documents->items[i], error) < 0)
            return error_wrap(error, "%s", name);
    return 0;
}

int ready_rules_add(struct ready_rules *rules, const char *name, struct text yaml, struct error **error)
{
    struct rule_list added = { 0 };
    if (read_rules(&added, rules->arena, name, yaml, error) < 0)
        return -1;
    vector_each(rule, &added)
        vector_push(rules->arena, &rules->users, *rule);
    return 0;
}

/* 0 if the rule does not apply. Naming the kind counts for more than naming the whole group. */
static int closeness(const struct rule *rule, struct text group, const char *kind)
{
    bool is_pattern = text_has_prefix(rule->group, TEXT("*."));
    if (is_pattern ? !text_has_suffix(group, text_from(rule->group, 1)) : !text_equal(group, rule->group))
        return 0;
    if (rule->kinds.count > 0 && !strings_contain(&rule->kinds, kind))
        return 0;
    return 1 + !is_pattern + 2 * (rule->kinds.count > 0);
}

/* Of equally close rules the last wins, as the last of several values files does. */
static const struct rule *find_closest(const struct rule_list *list, json_object *object)
{
    struct text group = object_group(object);
    const char *kind = object_kind(object);
    const struct rule *closest = NULL;
    int best = 1;
    vector_each(rule, list) {
        int score = closeness(rule, group, kind);
        if (score >= best) {
            closest = rule;
            best = score;
        }
    }
    return closest;
}

const struct rule *rules_find_built_in(const struct ready_rules *rules, json_object *object)
{
    if (!rules)
        return NULL;
    /* The unit tests see to it that these files have no errors. */
    if (rules->built_in->count == 0)
        for (const struct embedded_file *file = ready_rule_files; file->name; file++)
            read_rules(rules->built_in, rules->arena, "built-in", file->contents, NULL);
    return find_closest(rules->built_in, object);
}

static int compile_annotation(struct rule *rule, enum rule_test test, struct arena *arena, json_object *object,
                              struct error **error)
{
    const char *name = test == RULE_CURRENT ? READY_WHEN : FAILED_WHEN, *source = object_annotation(object, name);
    if (!source)
        return 0;
    rule->sources[test] = "annotation";
    if (cel_compile(&rule->tests[test], arena, text_of(source), error) < 0)
        return error_wrap(error, "%s %s: annotation %s", object_kind(object), object_name(object), name);
    return 0;
}

int rules_settle_users(struct rule *out, struct arena *arena, const struct ready_rules *rules, json_object *object,
                       struct error **error)
{
    const struct rule *of_kind = rules ? find_closest(&rules->users, object) : NULL;
    *out = of_kind ? *of_kind : (struct rule){ 0 };
    out->is_users = true;
    if (object_annotation(object, READY_WHEN))
        out->tests[RULE_IN_PROGRESS] = NULL;
    if (compile_annotation(out, RULE_CURRENT, arena, object, error) < 0)
        return -1;
    return compile_annotation(out, RULE_FAILED, arena, object, error);
}

bool rules_user_speaks_of(const struct ready_rules *rules, json_object *object)
{
    return object_annotation(object, READY_WHEN) || object_annotation(object, FAILED_WHEN) ||
           (rules && find_closest(&rules->users, object));
}

int ready_check_annotations(json_object *manifest, struct error **error)
{
    if (!rules_user_speaks_of(NULL, manifest))
        return 0;
    cleanup_arena struct arena *arena = arena_new();
    struct rule rule;
    return rules_settle_users(&rule, arena, NULL, manifest, error);
}
