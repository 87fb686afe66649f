/* manifest.h: rendered YAML as documents and hooks, in Helm's order. */
#pragma once

#include "base/vector.h"
#include "value/value.h"

struct manifest_document {
    const char *path; /* from its "# Source:" line; "" if it has none */
    struct text contents;
};

struct manifest_documents {
    struct manifest_document *items;
    size_t count, capacity;
};

/* Splits a manifest at its "---" lines, by Helm's textual rule. The documents point into `manifest`, and keep their
 * "# Source:" lines. They lose the white space at their ends, so objects are read with yaml_split() instead. */
void manifest_split(struct manifest_documents *out, struct arena *arena, struct text manifest);

/* The path in the "# Source:" line that a document starts with; "" if it has none. */
const char *manifest_source_path(struct arena *arena, struct text document);

/* The most documents that splitting could give, found without using memory. */
size_t manifest_count(struct text manifest);

/* Adds a document as a manifest holds it: after a "---" line and a "# Source:" line. */
void manifest_add(struct buffer *manifest, const char *path, struct text contents);
/* How many bytes that adds. */
size_t manifest_size(const char *path, struct text contents);

/* What Helm reads of a document to sort it. A string that is absent is "". */
struct manifest_head {
    const char *api_version, *kind, *name;
    struct map *annotations; /* of strings that are followed by a NUL; NULL if there are none */
    bool lacks_items;        /* it is a List, and its `items` is not a list */
};

/* Checks that the whole document is YAML. Errors are worded as Helm's. */
int manifest_read_head(struct manifest_head *out, struct arena *arena, struct text document, struct error **error);

#define HOOK_ANNOTATION "helm.sh/hook"
#define HOOK_WEIGHT_ANNOTATION "helm.sh/hook-weight"
#define HOOK_DELETE_ANNOTATION "helm.sh/hook-delete-policy"
#define HOOK_LOG_ANNOTATION "helm.sh/hook-output-log-policy"

#define HOOK_EVENT_FAILURE "on-failure"

/* The words that a helm.sh/hook annotation may hold. Ends with NULL. "on-failure" is ours: Helm drops such a document
 * from a chart, and passes over the hook in a record, where an event is any string. */
extern const char *const manifest_hook_events[];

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

bool manifest_is_hook(const struct manifest_head *head);

/* Fills in all of *out but its path and contents. Its name and kind are borrowed from `head`. */
void manifest_read_hook(struct manifest_hook *out, struct arena *arena, const struct manifest_head *head);

/* The first of its events that is not known, for which the hook is left out of the release; or NULL. */
const char *manifest_unknown_event(const struct manifest_hook *hook);

/* Compare two kinds, as strcmp does, by the order in which Helm installs or uninstalls them. */
int manifest_compare_install(const char *kind, const char *other);
int manifest_compare_uninstall(const char *kind, const char *other);
