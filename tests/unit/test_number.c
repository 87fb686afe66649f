#include "unit.h"

#include "value/number.h"

#include <math.h>

static void test_floats_are_formatted_as_in_go(UNUSED void **state)
{
    static const struct {
        double number;
        char format;
        int precision;
        const char *expected;
    } cases[] = {
        { 0, 'g', -1, "0" },
        { -0.0, 'g', -1, "-0" },
        { 0, 'e', -1, "0e+00" },
        { 100000, 'g', -1, "100000" },
        { 1e6, 'g', -1, "1e+06" },
        { 0.0001, 'g', -1, "0.0001" },
        { 0.00001234, 'G', -1, "1.234E-05" },
        { 0.1 + 0.2, 'f', -1, "0.30000000000000004" },
        { 1e23, 'f', -1, "100000000000000000000000" },
        { 5e-324, 'g', -1, "5e-324" },
        { 0x1p-44, 'g', -1, "5.684341886080802e-14" },
        { 2.5, 'f', 0, "2" },
        { 1234.5678, 'e', 2, "1.23e+03" },
        { 1234.5678, 'g', 6, "1234.57" },
        { INFINITY, 'f', 2, "+Inf" },
        { -INFINITY, 'g', -1, "-Inf" },
        { NAN, 'g', -1, "NaN" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        cleanup_buffer struct buffer out = { 0 };
        number_format_float(&out, cases[i].number, cases[i].format, cases[i].precision);
        assert_text_is(buffer_text(&out), cases[i].expected);
    }
}

static void test_floats_are_parsed_as_in_go(UNUSED void **state)
{
    static const struct {
        const char *text;
        enum number_result result;
        double expected;
    } cases[] = {
        { "-12", NUMBER_OK, -12 },    { "+.5E1", NUMBER_OK, 5 },
        { "5.", NUMBER_OK, 5 },       { "0x1.8p1", NUMBER_OK, 3 },
        { "0x_1p0", NUMBER_OK, 1 },   { "-Infinity", NUMBER_OK, -INFINITY },
        { "1e-999", NUMBER_OK, 0 },   { "1e999", NUMBER_OUT_OF_RANGE, INFINITY },
        { "", NUMBER_MALFORMED },     { ".", NUMBER_MALFORMED },
        { "1e", NUMBER_MALFORMED },   { "0x1", NUMBER_MALFORMED },
        { " 1", NUMBER_MALFORMED },   { "1_.0", NUMBER_MALFORMED },
        { "+nan", NUMBER_MALFORMED }, { "--1", NUMBER_MALFORMED },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        double number;
        if (number_parse_float(&number, text_of(cases[i].text)) != cases[i].result || number != cases[i].expected)
            fail_msg("%s: got %g", cases[i].text, number);
    }
}

static void test_integers_are_parsed_as_in_go(UNUSED void **state)
{
    static const struct {
        const char *text;
        int base;
        enum number_result result;
        int64_t expected;
    } cases[] = {
        { "010", 10, NUMBER_OK, 10 },
        { "010", 0, NUMBER_OK, 8 },
        { "-0X_fF", 0, NUMBER_OK, -255 },
        { "0b1_0", 0, NUMBER_OK, 2 },
        { "z", 36, NUMBER_OK, 35 },
        { "-9223372036854775808", 10, NUMBER_OK, INT64_MIN },
        { "9223372036854775808", 10, NUMBER_OUT_OF_RANGE, INT64_MAX },
        { "-99999999999999999999", 10, NUMBER_OUT_OF_RANGE, INT64_MIN },
        { "1_0", 10, NUMBER_MALFORMED },
        { "1__0", 0, NUMBER_MALFORMED },
        { "08", 0, NUMBER_MALFORMED },
        { "0x", 0, NUMBER_MALFORMED },
        { "-", 10, NUMBER_MALFORMED },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        int64_t number;
        if (number_parse_int(&number, text_of(cases[i].text), cases[i].base) != cases[i].result ||
            number != cases[i].expected)
            fail_msg("%s: got %lld", cases[i].text, (long long)number);
    }
}

static void test_any_float_reads_back(UNUSED void **state)
{
    uint64_t bits = 1;
    for (int i = 0; i < 5000; i++) {
        bits = bits * 6364136223846793005U + 1442695040888963407U;
        double number, reread;
        memcpy(&number, &bits, sizeof(number));
        cleanup_buffer struct buffer text = { 0 };
        number_format_float(&text, number, "efg"[i % 3], -1);
        assert_int_equal(number_parse_float(&reread, buffer_text(&text)), NUMBER_OK);
        if (isnan(number) ? !isnan(reread) : reread != number)
            fail_msg("%a was written %s", number, buffer_string(&text));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_floats_are_formatted_as_in_go),
        cmocka_unit_test(test_floats_are_parsed_as_in_go),
        cmocka_unit_test(test_integers_are_parsed_as_in_go),
        cmocka_unit_test(test_any_float_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
