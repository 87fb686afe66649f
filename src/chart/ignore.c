#include "chart/ignore.h"

#include "base/path.h"
#include "gocompat/glob.h"

static struct ignore_rule parse_rule(struct text line)
{
    struct ignore_rule rule = { .is_negated = line.data[0] == '!', .only_folders = text_has_suffix(line, TEXT("/")) };
    rule.pattern = text_slice(line, rule.is_negated, line.length - rule.only_folders);
    rule.whole_path = text_contains_byte(rule.pattern, '/');
    text_take_byte(&rule.pattern, '/');
    return rule;
}

int ignore_parse(struct ignore_rules *out, struct arena *arena, struct text contents, struct error **error)
{
    size_t number = 0;
    for (struct text rest = contents, line; text_split(&line, &rest, '\n');) {
        number++;
        line = text_trim(line);
        if (!line.length || line.data[0] == '#')
            continue;
        if (text_find(line, TEXT("**")) != TEXT_NOT_FOUND)
            return error_set(error, ".helmignore:%zu: double-star (**) syntax is not supported", number);
        if (!glob_is_valid(line, GLOB_PLAIN))
            return error_set(error, ".helmignore:%zu: syntax error in pattern", number);
        vector_push(arena, out, parse_rule(line));
    }
    vector_push(arena, out, parse_rule(TEXT("templates/.?*")));
    return 0;
}

bool ignore_matches(const struct ignore_rules *rules, struct text path, bool is_folder)
{
    vector_each(rule, rules) {
        bool matches = (is_folder || !rule->only_folders) &&
                       glob_matches(rule->pattern, GLOB_PLAIN, rule->whole_path ? path : path_base(path));
        /* Unlike git's, Helm's "!pattern" brings nothing back: it ignores everything else. */
        if (matches != rule->is_negated)
            return true;
    }
    return false;
}
