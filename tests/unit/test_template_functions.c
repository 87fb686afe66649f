/* What the cases in data/template cannot hold, because Helm has no answer to compare with: limits, cycles and order. */
#include "unit.h"

#include "gocompat/regex.h"
#include "gocompat/zone.h"
#include "template/template.h"

#define CYCLE "{{ $a := dict }}{{ $_ := set $a `k` $a }}{{ $b := dict }}{{ $_ := set $b `k` $b }}"
#define SHARED_MAPS                                \
    "{{ $a := dict `x` 1 }}{{ $b := dict `x` 1 }}" \
    "{{ range 60 }}{{ $a = dict `l` $a `r` $a }}{{ $b = dict `l` $b `r` $b }}{{ end }}"
#define MEGABYTE "{{ $m := repeat 1000000 `a` }}"

struct row {
    const char *source, *expected;
};

static int render(struct text *out, struct arena *arena, const char *source, struct error **error)
{
    struct template_set *set = template_set_new(arena, &(struct template_options){ 0 });
    cleanup_buffer struct buffer output = { 0 };
    if (template_parse(set, "test", text_of(source), error) < 0 ||
        template_execute(&output, set, "test", VALUE_NONE, error) < 0)
        return -1;
    *out = buffer_finish(&output, arena);
    return 0;
}

static void test_outputs(void **state)
{
    static const struct row rows[] = {
        { "{{ keys (dict `b` 1 `c` 2 `a` 3) }} {{ values (dict `b` 1 `c` 2 `a` 3) }}", "[a b c] [3 1 2]" },
        { CYCLE "{{ toYaml $a }}{{ toJson $a }}{{ deepEqual $a $a }} {{ merge $a $a | len }}", "true 1" },
        { "{{ untilStep 9223372036854775806 9223372036854775807 5 }}", "[9223372036854775806]" },
        { "{{ date `2006` 9223372036854775807 | empty }}", "false" },
        { "{{ range until 600 }}{{ if not (regexMatch (print `^` . `$`) (print .)) }}x{{ end }}{{ end }}", "" },
        { SHARED_MAPS "{{ deepEqual $a $b }} {{ deepEqual (list $a 1) (list $b 2) }}", "true false" },
        /* Each key that is left must still be found, and no removal may cost as much as the whole map. */
        { "{{ $m := dict }}{{ range 60000 }}{{ $_ := set $m (print .) . }}{{ end }}"
          "{{ range 60000 }}{{ if mod . 3 }}{{ $_ := unset $m (print .) }}{{ end }}{{ end }}"
          "{{ range 60000 }}{{ if ne (print (get $m (print .))) (ternary (print .) `` (eq (mod . 3) 0)) }}x{{ end }}"
          "{{ end }}{{ len $m }}",
          "20000" },
        /* Copying the list at each step would take more than a render may use. */
        { "{{ $l := list }}{{ range until 20000 }}{{ $l = concat $l (list . .) }}{{ end }}{{ uniq $l | len }}",
          "20000" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct text output = { 0 };
        assert_succeeds(render(&output, *state, rows[i].source, error));
        assert_text_is(output, rows[i].expected);
    }
}

static void test_refusals(void **state)
{
    static const struct row rows[] = {
        { "{{ repeat 9223372036854775807 `ab` }}", "more than the limit" },
        { "{{ indent 600000000 \"a\\nb\" }}", "more than the limit" },
        { "{{ until 100000000 }}", "more than the limit" },
        { "{{ seq -9223372036854775808 9223372036854775806 }}", "more than the limit" },
        { "{{ randAlpha 2000000000 }}", "more than the limit" },
        { "{{ randBytes 2000000000 }}", "more than the limit" },
        { MEGABYTE "{{ replace `a` $m $m }}", "more than the limit" },
        { MEGABYTE "{{ join $m (until 2000) }}", "more than the limit" },
        { MEGABYTE "{{ regexFind $m `` }}", "expression too large" },
        { "{{ regexFind (print (repeat 300 `(`) (repeat 300 `)`)) `` }}", "nests too deeply" },
        { "{{ regexFind \"\\xff\" `` }}", "invalid UTF-8" },
        { CYCLE "{{ merge $a $b }}", "contain itself" },
        { SHARED_MAPS "{{ merge $a $b }}", "more than the limit" },
        { CYCLE "{{ deepCopy $a }}", "itself" },
        { CYCLE "{{ quote $a }}", "itself" },
        { CYCLE "{{ mustToJson $a }}", "itself" },
        { "{{ now.AddDate 9223372036854775807 0 0 }}", "out of range" },
        { "{{ bcrypt \"a\\x00b\" }}", "NUL" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        assert_fails(render(&(struct text){ 0 }, *state, rows[i].source, error), rows[i].expected);
}

/* Each turn of the group is remembered, and a few megabytes of them are more than a search may keep. */
static void test_regex_memory_is_bounded(void **state)
{
    cleanup_buffer struct buffer subject = { 0 };
    buffer_add_repeated(&subject, 'a', 4 * MIB);
    struct regex_scan scan = { .subject = buffer_text(&subject) };
    assert_succeeds(regex_compile(&scan.regex, *state, TEXT("(a|b)*"), error));
    assert_fails(regex_next(&scan, error), "too much work");
}

static void test_zone_names_stay_in_the_folder(void **state)
{
    assert_non_null(zone_load(*state, TEXT("Europe/Paris")));
    assert_null(zone_load(*state, TEXT("../zoneinfo/Europe/Paris")));
    assert_null(zone_load(*state, TEXT("/usr/share/zoneinfo/Europe/Paris")));
    assert_null(zone_load(*state, TEXT("Europe")));
    assert_null(zone_load(*state, TEXT("zone.tab")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_outputs),
        unit_test_with_arena(test_refusals),
        unit_test_with_arena(test_regex_memory_is_bounded),
        unit_test_with_arena(test_zone_names_stay_in_the_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
