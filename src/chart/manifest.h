/* manifest.h: rendered YAML as documents and hooks, in Helm's order. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

struct manifest_document {
    const char *path; /* from its "# Source:" line; "" if it has none */
    struct text contents;
};

struct manifest_documents {
    struct manifest_document *items;
    size_t count, capacity;
};

/* Splits a manifest at its "---" lines, by Helm's textual rule. The documents point into `manifest`. */
void manifest_split(struct manifest_documents *out, struct arena *arena, struct text manifest);

/* A document with a helm.sh/hook annotation. The lists hold Helm's words, such as "pre-install". */
struct manifest_hook {
    const char *name, *kind, *path;
    struct text contents;
    int64_t weight;
    struct strings events, delete_policies, log_policies;
};

struct manifest_hooks {
    struct manifest_hook *items;
    size_t count, capacity;
};

/* Compare two kinds, as strcmp does, by the order in which Helm installs or uninstalls them. */
int manifest_compare_install(const char *kind, const char *other);
int manifest_compare_uninstall(const char *kind, const char *other);
