#include "unit.h"

#include "cli/command_line.h"

struct shared_options {
    int64_t timeout;
};

struct sample_options {
    bool quiet, all;
    int count, wait;
    struct strings sets, files;
    struct shared_options shared;
};

#define FIELD(name) offsetof(struct sample_options, name)

static const struct flag shared_flags[] = {
    { "timeout", FLAG_DURATION, offsetof(struct shared_options, timeout), "", .fallback = "5m" },
    { 0 },
};

static const struct flag sample_flags[] = {
    { "quiet", FLAG_BOOL, FIELD(quiet), "", 'q', .old_name = "silent" },
    { "all", FLAG_BOOL, FIELD(all), "", 'A' },
    { "count", FLAG_INT, FIELD(count), "", .fallback = "10", .variable = "SAMPLE_COUNT" },
    { "wait", FLAG_CHOICE, FIELD(wait), "", .implied = "all", .choices = (const char *const[]){ "no", "all", NULL } },
    { "set", FLAG_LIST, FIELD(sets), "" },
    { "values", FLAG_COMMA_LIST, FIELD(files), "", 'f' },
    { NULL, FLAG_GROUP, FIELD(shared), .group = shared_flags },
    { "verify", FLAG_UNSUPPORTED, .help = "use Helm" },
    { 0 },
};

static const struct command sample = {
    .name = "sample",
    .aliases = (const char *const[]){ "sa", NULL },
    .summary = "a sample",
    .operands = "[A] [B]",
    .max_operands = 2,
    .flags = sample_flags,
    .options_size = sizeof(struct sample_options),
};

static const struct command group = {
    .name = "group",
    .subcommands = (const struct command *const[]){ &sample, UNSUPPORTED_COMMAND("old", "it is gone"), NULL },
};

static const struct command root = {
    .name = "tool",
    .subcommands = (const struct command *const[]){ &sample, &group, NULL },
};

static int parse(struct command_line *line, struct arena *arena, const char *typed, struct error **error)
{
    struct strings words = { 0 };
    for (struct text rest = text_of(typed), word; text_split(&word, &rest, ' ');)
        vector_push(arena, &words, arena_string(arena, word));
    if (command_line_parse(line, arena, &root, &words, error) < 0 ||
        command_line_check_operands(line, arena, error) < 0)
        return -1;
    return flag_set_fill_defaults(arena, &line->flags, &(struct warnings){ 0 }, error);
}

static const char *describe(struct arena *arena, const char *typed)
{
    struct command_line line;
    assert_succeeds(parse(&line, arena, typed, error));
    const struct sample_options *options = line.options;
    const char *namespace = line.global->kube.namespace;
    return arena_printf(arena, "path=%s operands=%s n=%s quiet=%d all=%d count=%d wait=%d timeout=%lld set=%s f=%s.",
                        strings_join(arena, &line.path, "/"), strings_join(arena, &line.operands, "|"),
                        namespace ? namespace : "", options->quiet, options->all, options->count, options->wait,
                        (long long)options->shared.timeout, strings_join(arena, &options->sets, "|"),
                        strings_join(arena, &options->files, "|"));
}

static void test_syntax(void **state)
{
    static const char *const cases[][2] = {
        { "sample", "path=tool/sample operands= n= quiet=0 all=0 count=10 wait=0 timeout=300000 set= f=." },
        { "group sa", "path=tool/group/sample " },
        { "sample -n x", "operands= n=x " },
        { "sample -nx", "n=x " },
        { "sample -n=x", "n=x " },
        { "sample --namespace=x=y", "n=x=y " },
        { "sample --namespace -q", "n=-q quiet=0" },
        { "sample -qA", "quiet=1 all=1" },
        { "sample -qnx", "n=x quiet=1" },
        { "sample -q --quiet=false", "quiet=0" },
        { "sample -Aq=F", "quiet=0 all=1" },
        { "sample --silent", "quiet=1" },
        { "sample --quiet false", "operands=false n= quiet=1" },
        { "sample a -q -", "operands=a|- n= quiet=1" },
        { "sample -- -q --", "operands=-q|-- n= quiet=0" },
        { "-n sample sample", "operands= n=sample " },
        { "--debug group --count 3 -q sample a", "group/sample operands=a n= quiet=1 all=0 count=3" },
        { "sample --wait no", "operands=no n= quiet=0 all=0 count=10 wait=1" },
        { "sample --wait --wait=no", "wait=0" },
        { "sample --count -1", "count=-1" },
        { "sample --timeout 1m30s", "timeout=90000 " },
        { "sample --timeout 1us", "timeout=1 " },
        { "sample --set a=1,b=2 --set c=3", "set=a=1,b=2|c=3 " },
        { "sample -f a,b -fc --values=", "f=a|b|c." },
        { "sample -f \"a,b\",\"c\"\"d\",", "f=a,b|c\"d|." },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        assert_contains(describe(*state, cases[i][0]), cases[i][1]);
}

static void test_mistakes(void **state)
{
    static const char *const cases[][2] = {
        { "smaple", "unknown command \"smaple\" for \"tool\"; did you mean \"sample\"?" },
        { "group nothing --help", "for \"tool group\"; one of these comes next: sample" },
        { "group old --anything", "\"tool group old\" is not supported: it is gone" },
        { "sample --timout=1s", "unknown flag: --timout; did you mean --timeout?" },
        { "sample --name x", "did you mean --namespace?" },
        { "sample -wait", "did you mean --wait?" },
        { "sample -qz", "unknown shorthand flag: 'z' in -qz" },
        { "sample ---x", "bad flag syntax" },
        { "sample --verify", "--verify is not supported: use Helm" },
        { "sample -n", "flag needs an argument: --namespace NAME" },
        { "sample --quiet=yes", "invalid argument \"yes\" for \"--quiet\" flag: expected true or false" },
        { "sample --count 99999999999", "expected a whole number" },
        { "sample --timeout 300", "missing unit" },
        { "sample --timeout -1s", "negative" },
        { "sample --wait=some", "expected one of no, all" },
        { "sample -f \"a", "a quote is not closed" },
        { "sample -f a\"b", "quotes must surround" },
        { "sample a b c", "requires at most 2 arguments\n\nUsage:  tool sample [A] [B] [flags]" },
        { "sample a b --wait no", "at most 2 arguments; did you mean --wait=no?" },
        { "sample a -q false b", "did you mean --quiet=false?" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct command_line line;
        assert_fails(parse(&line, *state, cases[i][0], error), cases[i][1]);
    }
}

static void test_a_flag_beats_its_variable_which_beats_the_fallback(void **state)
{
    setenv("SAMPLE_COUNT", "7", true);
    assert_contains(describe(*state, "sample --count 1"), "count=1 ");
    assert_contains(describe(*state, "sample"), "count=7 ");
    setenv("SAMPLE_COUNT", "many", true);
    assert_contains(describe(*state, "sample"), "count=10 ");
}

static struct global_options *global_options_for(struct arena *arena, const char *typed)
{
    struct command_line line;
    assert_succeeds(parse(&line, arena, typed, error));
    global_options_finish(line.global, arena);
    return line.global;
}

static void test_paths(void **state)
{
    /* Each row overrides those before it. */
    static const char *const cases[][3] = {
        { "XDG_CONFIG_HOME", "/xdg", "/xdg/helm/repositories.yaml" },
        { "HELM_CONFIG_HOME", "/config", "/config/repositories.yaml" },
        { "HELM_REPOSITORY_CONFIG", "/list.yaml", "/list.yaml" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        unsetenv(cases[i][0]);
    setenv("HOME", "/home", true);
    assert_contains(global_options_for(*state, "sample")->repository_config, "/home/");
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        setenv(cases[i][0], cases[i][1], true);
        assert_string_equal(global_options_for(*state, "sample")->repository_config, cases[i][2]);
    }
}

static void test_groups_to_impersonate(void **state)
{
    setenv("HELM_KUBEASGROUPS", "a,b,", true);
    struct global_options *global = global_options_for(*state, "sample");
    assert_string_equal(strings_join(*state, &global->kube.as_groups, "|"), "a|b");
    global = global_options_for(*state, "sample --kube-as-group cn=x,ou=y");
    assert_string_equal(strings_join(*state, &global->kube.as_groups, "|"), "cn=x,ou=y");
}

static void test_color(void **state)
{
    setenv("NO_COLOR", "1", true);
    assert_false(global_options_use_color(global_options_for(*state, "sample --color auto"), 2));
    assert_true(global_options_use_color(global_options_for(*state, "sample --colour always"), 2));
}

int main(void)
{
    unsetenv("HELM_NAMESPACE");
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_syntax),
        unit_test_with_arena(test_mistakes),
        unit_test_with_arena(test_a_flag_beats_its_variable_which_beats_the_fallback),
        unit_test_with_arena(test_paths),
        unit_test_with_arena(test_groups_to_impersonate),
        unit_test_with_arena(test_color),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
