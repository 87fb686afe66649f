/* The files in data/saved/ were written by `hookrun plan --out`, and stand for those that users have kept. They are
 * never made again: a new format gets new files. */
#include "unit.h"

#include "base/encoding.h"
#include "cli/deployment.h"
#include "release/saved/envelope.h"
#include "release/saved/options.h"
#include "release/saved/saved.h"

#define KEY "format-1"
#define SETTINGS(color) "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {color: " color "}}"

static void assert_is_the_fixture(const struct saved_plan *plan)
{
    const struct revision *revision = &plan->revision;
    assert_string_equal(revision->name, "web");
    assert_string_equal(revision->namespace, "shop");
    assert_int_equal(revision->number, 2);
    assert_int_equal(revision->run.operation, OPERATION_UPGRADE);
    assert_contains(revision->manifest.data, "color: blue");
    assert_text_is(value_text(map_get(revision->config, "color")), "blue");
    assert_text_is(revision_chart_field(revision, "version"), "1.0.0");
    assert_int_equal(revision->hooks.count, 1);
    assert_int_equal(plan->crds.count, 1);
    assert_contains(plan->crds.items[0].contents.data, "kind: CustomResourceDefinition");

    assert_int_equal(plan->options.wait, WAIT_WATCHER);
    assert_int_equal(plan->options.timeout, SECONDS(90));
    assert_true(plan->options.rollback_on_failure && !plan->options.force_conflicts);
    assert_text_is(value_text(map_get(plan->options.labels, "team")), "shop");
    assert_int_equal(plan->assumed.last.number, 1);
    assert_int_equal(plan->assumed.last.status, STATUS_DEPLOYED);
    assert_int_equal(strlen(plan->assumed.cluster.marks[MARK_KUBE_SYSTEM]), 36);
    assert_int_equal(plan->assumed.steps.count, 2);
}

static void test_format_1_stays_readable(void **state)
{
    struct saved_plan plan;
    assert_succeeds(saved_plan_read(&plan, *state, fixture_read(*state, "saved/format-1.plan"), NULL, error));
    assert_is_the_fixture(&plan);
    assert_succeeds(saved_plan_read(&plan, *state, fixture_read(*state, "saved/format-1-encrypted.plan"), KEY, error));
    assert_is_the_fixture(&plan);
}

/* Were ids or digests made otherwise, every file that users have kept would be refused. */
static void test_steps_are_known_as_in_format_1(void **state)
{
    struct saved_plan plan;
    assert_succeeds(saved_plan_read(&plan, *state, fixture_read(*state, "saved/format-1.plan"), NULL, error));
    plan.assumed.steps = (struct assumed_steps){ &plan.assumed.steps.items[1], 1 };

    json_object *blue = object_from_yaml(*state, SETTINGS("blue"));
    const struct resource resource = { blue, .ref = { &kube_config_maps, "shop", "settings" } };
    const struct step step = { .phase = &(struct phase){ "apply" }, .action = ACTION_APPLY, .resource = &resource };
    struct preview_step shown = { PREVIEW_UPDATE, &step, &resource, .after = blue,
                                  .before = object_from_yaml(*state, SETTINGS("red")) };
    const struct preview preview = { .phases = { &(struct preview_phase){ step.phase, { &shown, 1 } }, 1 } };
    struct assumed_steps now = assume_steps(*state, &preview);
    assert_succeeds(assumptions_check_steps(&plan.assumed, &now, error));

    /* What a webhook adds is a change, but its value is not. */
    shown.after = object_keep(*state, object_copy(blue));
    object_set_annotation(shown.after, "stamp", "noon");
    const struct assumptions stamped = { .steps = assume_steps(*state, &preview) };
    assert_fails(assumptions_check_steps(&plan.assumed, &stamped.steps, error), "its diff");
    object_set_annotation(shown.after, "stamp", "midnight");
    now = assume_steps(*state, &preview);
    assert_succeeds(assumptions_check_steps(&stamped, &now, error));

    /* Unless it says what runs. */
    object_set_string(shown.after, "sidecar.image", "proxy:1");
    const struct assumptions injected = { .steps = assume_steps(*state, &preview) };
    object_set_string(shown.after, "sidecar.image", "proxy:2");
    now = assume_steps(*state, &preview);
    assert_fails(assumptions_check_steps(&injected, &now, error), "its diff");

    shown.after = blue;
    object_set_string(shown.before, "data.color", "green");
    now = assume_steps(*state, &preview);
    assert_fails(assumptions_check_steps(&plan.assumed, &now, error), "ConfigMap/settings (apply): its diff");
}

static void test_any_damage_is_found(void **state)
{
    struct text whole = fixture_read(*state, "saved/format-1.plan"), contents;
    char *copy = arena_string(*state, whole);
    for (size_t i = 0; i < whole.length; i++) {
        assert_fails(envelope_open(&contents, *state, text_slice(whole, 0, i), NULL, error), "truncated");
        copy[i] ^= 1;
        assert_int_equal(envelope_open(&contents, *state, (struct text){ copy, whole.length }, NULL, NULL), -1);
        copy[i] ^= 1;
    }
}

static void test_encryption_needs_its_key_and_finds_forgery(void **state)
{
    struct text whole = fixture_read(*state, "saved/format-1-encrypted.plan"), contents;
    assert_fails(envelope_open(&contents, *state, whole, NULL, error), "it is encrypted");
    assert_fails(envelope_open(&contents, *state, whole, "other", error), "another HOOKRUN_PLAN_KEY");

    char *body = arena_strdup(*state, strchr(whole.data, '\n') + 1);
    body[100] = body[100] == 'A' ? 'B' : 'A';
    cleanup_buffer struct buffer forged = { 0 };
    buffer_printf(&forged, "hookrun-plan 1 aes-256-gcm %zu ", strlen(body));
    sha256_hex(&forged, text_of(body));
    buffer_printf(&forged, "\n%s", body);
    assert_fails(envelope_open(&contents, *state, buffer_text(&forged), KEY, error), "or has been altered");
}

static void test_each_flag_that_sets_an_option_is_saved(void **state)
{
    struct deployment_options given = { 0 };
    struct operation_options *options = &given.release.operation, read;
    struct flag_set flags = { 0 };
    struct strings names = { 0 };
    flag_set_add(*state, &flags, upgrading_flags, &given);
    vector_each(bound, &flags) {
        enum flag_type type = bound->flag->type;
        if ((char *)bound->field < (char *)options || (char *)bound->field >= (char *)(options + 1) ||
            type == FLAG_UNSUPPORTED)
            continue;
        assert_succeeds(flag_store(*state, bound,
                                   type == FLAG_BOOL       ? "true"
                                   : type == FLAG_DURATION ? "7s"
                                                           : "7",
                                   error));
        vector_push(*state, &names, bound->flag->name);
    }
    assert_true(names.count > 0);

    struct map *written = saved_options_write(*state, options);
    vector_each(name, &names) {
        if (!map_find(written, text_of(*name)))
            fail_msg("--%s is not saved with a plan", *name);
    }
    assert_succeeds(saved_options_read(&read, &(struct fields_reader){ *state }, written, error));
    assert_true(value_equal_as_json(value_map(saved_options_write(*state, &read)), value_map(written), NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_format_1_stays_readable),
        unit_test_with_arena(test_steps_are_known_as_in_format_1),
        unit_test_with_arena(test_any_damage_is_found),
        unit_test_with_arena(test_encryption_needs_its_key_and_finds_forgery),
        unit_test_with_arena(test_each_flag_that_sets_an_option_is_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
