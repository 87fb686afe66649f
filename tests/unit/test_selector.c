#include "unit.h"

#include "wait/selector.h"

static void test_uniting(void **state)
{
    static const struct {
        const char *a, *b, *united; /* NULL if their shapes differ */
    } cases[] = {
        { "app=a", "app=b", "app in (a,b)" },
        { "app=a,release=r", "app=b,release=r", "app in (a,b),release=r" },
        { "app=a", "app=a", "app=a" },
        { "app in (a,b)", "app in (a,b)", "app in (a,b)" },
        { "", "", "" },
        { "app=a", "name=a", NULL },
        { "app=a", "app=a,tier=web", NULL },
        { "app=a", "app", NULL },
        { "app=a", "app=", NULL },
        { "app=a", "app!=b", NULL },
        { "app=a,!canary", "app=b,!canary", NULL },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct selector a = selector_parse(*state, cases[i].a), b = selector_parse(*state, cases[i].b);
        if (string_equal(selector_shape(*state, &a), selector_shape(*state, &b)) != (cases[i].united != NULL))
            fail_msg("the shapes of \"%s\" and \"%s\"", cases[i].a, cases[i].b);
        if (cases[i].united)
            assert_string_equal(selector_unite(*state, (const struct selector *[]){ &a, &b }, 2), cases[i].united);
    }
}

static void test_claiming(void **state)
{
    struct selector selector = selector_parse(*state, "app=a,tier=web");
    assert_true(selector_claims(&selector, object_from_yaml(*state, "metadata: {labels: {app: a, tier: web, x: z}}")));
    assert_false(selector_claims(&selector, object_from_yaml(*state, "metadata: {labels: {app: a, tier: db}}")));
    assert_false(selector_claims(&selector, object_from_yaml(*state, "metadata: {}")));
}

static void test_labels_in_common(void **state)
{
    json_object *objects[] = {
        object_from_yaml(*state, "metadata: {labels: {app: a, release: r, empty: ''}}"),
        object_from_yaml(*state, "metadata: {labels: {app: b, release: r}}"),
        NULL,
    };
    assert_string_equal(selector_in_common(*state, objects, 2), "release=r");
    assert_null(selector_in_common(*state, objects, 3));
    assert_null(selector_in_common(*state, objects + 2, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_uniting),
        unit_test_with_arena(test_claiming),
        unit_test_with_arena(test_labels_in_common),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
