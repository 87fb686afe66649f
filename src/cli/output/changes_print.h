/* changes_print.h: prints a comparison in the shapes of the helm-diff plugin, which people's scripts read. */
#pragma once

#include "release/diff/comparison.h"

enum changes_format { CHANGES_DIFF, CHANGES_SIMPLE, CHANGES_JSON, CHANGES_TEMPLATE };
extern const char *const changes_formats[];

struct changes_style {
    int format;                  /* enum changes_format */
    int context;                 /* lines around each change; all of them if it is negative */
    struct strings hidden_kinds; /* only their headings are printed */
    struct strings hidden_lines; /* regular expressions */
    const char *template_file;   /* for CHANGES_TEMPLATE; without one that is JSON */
    bool color;
};

int changes_print(const struct changes *changes, const struct changes_style *style, struct arena *arena,
                  struct error **error);
