#include "gocompat/unicode.h"

#include <stdlib.h>

/* Every `step`th code point from `first` to `last` changes case by adding `shift`. */
struct case_run {
    uint32_t first, last, step;
    int32_t shift;
};

#include "gocompat/unicode_tables.h"

/* An entry of class_runs is the first code point of a run, above the class of that run. */
enum { CLASS_BITS = 4 };

enum unicode_class unicode_class(uint32_t code_point)
{
    size_t low = 0;
    size_t high = ARRAY_LENGTH(class_runs);
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (class_runs[middle] >> CLASS_BITS <= code_point)
            low = middle;
        else
            high = middle;
    }
    return class_runs[low] & ((1U << CLASS_BITS) - 1);
}

static int compare_with_run(const void *key, const void *item)
{
    uint32_t code_point = *(const uint32_t *)key;
    const struct case_run *run = item;
    return code_point < run->first ? -1 : code_point > run->last;
}

static int32_t case_shift(uint32_t code_point, const struct case_run *runs, size_t count)
{
    const struct case_run *run = bsearch(&code_point, runs, count, sizeof(*runs), compare_with_run);
    return run && (code_point - run->first) % run->step == 0 ? run->shift : 0;
}

uint32_t unicode_to_upper(uint32_t code_point)
{
    if (code_point < 0x80)
        return ascii_is_letter(code_point) ? code_point & ~0x20U : code_point;
    return code_point + case_shift(code_point, upper_runs, ARRAY_LENGTH(upper_runs));
}

uint32_t unicode_to_lower(uint32_t code_point)
{
    if (code_point < 0x80)
        return ascii_is_letter(code_point) ? code_point | 0x20U : code_point;
    return code_point + case_shift(code_point, lower_runs, ARRAY_LENGTH(lower_runs));
}

uint32_t unicode_to_title(uint32_t code_point)
{
    return unicode_to_upper(code_point) +
           case_shift(code_point, title_from_upper_runs, ARRAY_LENGTH(title_from_upper_runs));
}
