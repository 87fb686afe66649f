#include "unit.h"

#include "release/objects/difference.h"

#define SECRET "{apiVersion: v1, kind: Secret, "
#define KNOWN \
    SECRET "stringData: {a: old-secret, b: new-secret, c: '12345678', d: 'say \"this\"', e: \"x\\nreplicas: 2\"}}"

static void test_changed_lines(void **state)
{
    static const struct {
        const char *before, *after, *expected;
    } cases[] = {
        { "{metadata: {uid: a, generation: 1, annotations: {deployment.kubernetes.io/revision: '1'}}, status: {a: 1}}",
          "{metadata: {uid: b, managedFields: [{}], resourceVersion: '9'}}", "" },
        { SECRET "data: {same: YQ==, changed: Yg==, gone: Yw==}}",
          SECRET "data: {same: YQ==, changed: eA==, new: Yw==}}",
          "-  changed: '*** (before)'\n-  gone: '***'\n+  changed: '*** (after)'\n+  new: '***'\n" },
        { NULL, "{kind: Secret, stringData: {old-secret: 7}}", "+kind: Secret\n+stringData:\n+  old-secret: '***'\n" },
        { "{kind: Secret, data: pin}", NULL, "-data: '***'\n-kind: Secret\n" },
        { "{apiVersion: a.io/v1, kind: Secret, data: a}", "{apiVersion: a.io/v1, kind: Secret, data: b}",
          "-data: a\n+data: b\n" },
        { "{objects: []}", "{objects: [{kind: Secret, data: {k: YQ==}}]}",
          "-objects: []\n+objects:\n+- data:\n+    k: '***'\n+  kind: Secret\n" },
        { "{args: [u:old-secret@db]}", "{args: [u:new-secret@db]}", "-- u:***@db (before)\n+- u:***@db (after)\n" },
        { "{a: forgotten, b: 'u:forgotten@db'}", "{a: new-secret, b: 'u:new-secret@db'}",
          "-a: '*** (before)'\n-b: u:***@db (before)\n+a: '*** (after)'\n+b: u:***@db (after)\n" },
        { "{f: \"pw=forgotten\\nhost=example\\n\"}", "{f: \"a=b\\npw=new-secret\\nhost=another\\n\"}",
          "+  a=b\n-  host=example\n+  host=another\n" },
        { "{pin: 1}", "{pin: 12345678}", "-pin: 1\n+pin: '***'\n" },
        { NULL, "{json: '[\"say \\\"this\\\"\"]'}", "+json: '[\"***\"]'\n" },
        { "{users: {old-secret: a}}", "{users: {new-secret: a}}", "-  '*** (before)': a\n+  '*** (after)': a\n" },
        { NULL, "{users: {old-secret: a, new-secret: b}}", "+users:\n+  '***': a\n+  '****': b\n" },
        { "{replicas: 1}", "{replicas: 2}", "-replicas: 1\n+replicas: 2\n" },
        { "{kubectl.kubernetes.io/last-applied-configuration: a}", NULL,
          "-kubectl.kubernetes.io/last-applied-configuration: '***'\n" },
    };
    struct mask *mask = mask_new(*state);
    mask_add_secret(mask, object_from_yaml(*state, KNOWN));
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        cleanup_buffer struct buffer diff = { 0 }, changed = { 0 };
        json_object *before = cases[i].before ? object_from_yaml(*state, cases[i].before) : NULL;
        json_object *after = cases[i].after ? object_from_yaml(*state, cases[i].after) : NULL;
        assert_succeeds(difference_add(&diff, before, after, mask, error));
        for (struct text rest = buffer_text(&diff), line; rest.length && text_split(&line, &rest, '\n');) {
            if (line.data[0] == '+' || line.data[0] == '-')
                buffer_printf(&changed, "%.*s\n", TEXT_ARG(line));
        }
        if (!text_is(buffer_text(&changed), cases[i].expected))
            fail_msg("case %zu gives\n%s", i, buffer_string(&diff));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { unit_test_with_arena(test_changed_lines) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
