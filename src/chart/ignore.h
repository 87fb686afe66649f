/* ignore.h: the rules of a .helmignore file. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

struct ignore_rule {
    struct text pattern;
    bool is_negated, only_folders;
    bool whole_path; /* otherwise the pattern is held against the last part of a path */
};

struct ignore_rules {
    struct ignore_rule *items;
    size_t count, capacity;
};

/* Adds the rules in `contents`, which they point into, and the one that every chart has. */
int ignore_parse(struct ignore_rules *out, struct arena *arena, struct text contents, struct error **error);

/* `path` is relative to the chart. */
bool ignore_matches(const struct ignore_rules *rules, struct text path, bool is_folder);
