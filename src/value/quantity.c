#include "value/quantity.h"

#include "value/compare.h"
#include "value/number.h"

#include <math.h>

/* More than rounding makes of one amount written in two ways, and less than a byte in a terabyte. */
#define TOLERANCE 1e-14

bool quantity_read(double *out, json_object *quantity)
{
    static const struct {
        const char *suffix;
        double factor;
    } units[] = {
        { "Ki", 0x1p10 }, { "Mi", 0x1p20 }, { "Gi", 0x1p30 }, { "Ti", 0x1p40 }, { "Pi", 0x1p50 }, { "Ei", 0x1p60 },
        { "n", 1e-9 },    { "u", 1e-6 },    { "m", 1e-3 },    { "k", 1e3 },     { "M", 1e6 },     { "G", 1e9 },
        { "T", 1e12 },    { "P", 1e15 },    { "E", 1e18 },    { "", 1 },
    };
    if (!quantity || object_is_map(quantity) || object_is_array(quantity))
        return false;
    struct text text = text_trim(text_of(json_object_get_string(quantity)));
    size_t unit = 0;
    while (!text_has_suffix(text, text_of(units[unit].suffix)))
        unit++;
    text.length -= strlen(units[unit].suffix);

    struct text number = text_take_span(&text, TEXT(ASCII_DIGITS "+-.eE"));
    if (text.length || number_parse_float(out, number) != NUMBER_OK)
        return false;
    *out *= units[unit].factor;
    return true;
}

int quantity_compare(json_object *a, json_object *b)
{
    double first, second;
    if (!quantity_read(&first, a) || !quantity_read(&second, b) || fabs(first - second) <= fabs(first) * TOLERANCE)
        return 0;
    return first < second ? -1 : 1;
}

bool quantity_alike(json_object *a, json_object *b)
{
    double amount;
    return compare_equal(a, b) || (quantity_read(&amount, a) && quantity_read(&amount, b) && !quantity_compare(a, b));
}
