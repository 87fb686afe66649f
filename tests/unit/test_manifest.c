#include "unit.h"

#include "chart/manifest.h"

static void test_splitting(void **state)
{
    static const struct {
        const char *manifest, *documents;
    } cases[] = {
        { " \n", "" },
        { "\n---\na: 1\n\n", "[|a: 1\n\n]" },
        { "a: 1 \r\n---\r\n b: 2", "[|a: 1][|b: 2]" },
        { "a: 1\n---\n---\nb: 2", "[|a: 1][|---\nb: 2]" },
        { "a: |\n  ---\n---b", "[|a: |\n  ---][|b]" },
        { "---\n# Source: app/a.yaml\na: 1\n---\n", "[app/a.yaml|# Source: app/a.yaml\na: 1]" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct manifest_documents documents = { 0 };
        cleanup_buffer struct buffer found = { 0 };
        manifest_split(&documents, *state, text_of(cases[i].manifest));
        vector_each(document, &documents)
            buffer_printf(&found, "[%s|%.*s]", document->path, TEXT_ARG(document->contents));
        assert_text_is(buffer_text(&found), cases[i].documents);
    }
}

static void assert_ordered(int (*compare)(const char *, const char *), const char *const *kinds)
{
    for (; kinds[1]; kinds++)
        if (compare(kinds[0], kinds[1]) >= 0 || compare(kinds[1], kinds[0]) <= 0 || compare(kinds[0], kinds[0]) != 0)
            fail_msg("%s should come before %s", kinds[0], kinds[1]);
}

static void test_kind_orders(UNUSED void **state)
{
    assert_ordered(manifest_compare_install, (const char *[]){ "PriorityClass", "Namespace", "Secret", "Service", "Job",
                                                               "Ingress", "", "Ant", "Zebra", NULL });
    assert_ordered(manifest_compare_uninstall, (const char *[]){ "Ingress", "IngressClass", "Service", "CronJob",
                                                                 "Secret", "PriorityClass", "Ant", "Zebra", NULL });
}

static void test_hook_annotations(void **state)
{
    static const struct {
        const char *annotations, *events, *policies;
        int64_t weight;
    } cases[] = {
        { "helm.sh/hook: ' Pre-Install ,test-success', helm.sh/hook-weight: -3", "pre-install|test", "", -3 },
        { "helm.sh/hook: test, helm.sh/hook-weight: ' 5', helm.sh/hook-delete-policy: 'A, b'", "test", "a|b", 0 },
        { "helm.sh/hook: null, helm.sh/hook-weight: 1.5", "", "", 0 },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        const char *document = arena_printf(*state, "metadata: {annotations: {%s}}", cases[i].annotations);
        struct manifest_head head;
        struct manifest_hook hook;
        assert_succeeds(manifest_read_head(&head, *state, text_of(document), error));
        assert_true(manifest_is_hook(&head));
        manifest_read_hook(&hook, *state, &head);
        assert_string_equal(strings_join(*state, &hook.events, "|"), cases[i].events);
        assert_string_equal(strings_join(*state, &hook.delete_policies, "|"), cases[i].policies);
        assert_int_equal(hook.weight, cases[i].weight);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { unit_test_with_arena(test_splitting), cmocka_unit_test(test_kind_orders),
                                        unit_test_with_arena(test_hook_annotations) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
