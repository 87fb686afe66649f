/* preview_formats.h: the forms in which a plan is printed, and the words that they share. Private to preview_*.c.
 * All that is returned lives in `arena`. */
#pragma once

#include "release/preview/preview.h"

/* preview_print.c */

/* NULL for a kind that has none. */
const char *preview_namespace(const struct resource *resource);
/* "Kind/name", with its namespace if that is not the release's. */
const char *preview_label(struct arena *arena, const struct preview *preview, const struct resource *resource);
struct strings preview_delete_policies(struct arena *arena, const struct resource *resource);
struct strings preview_needs(struct arena *arena, const struct preview_step *step);

/* preview_text.c */

struct text preview_as_text(struct arena *arena, const struct preview *preview, bool color);
/* Only the phases and their steps. */
struct text preview_steps_as_text(struct arena *arena, const struct preview *preview);
/* A sentence each. The second is NULL if no hook differs from an earlier revision's. */
const char *preview_counts(struct arena *arena, const struct preview *preview);
const char *preview_hook_counts(struct arena *arena, const struct preview *preview);

/* preview_data.c, preview_markdown.c and preview_graph.c */

struct value preview_as_data(struct arena *arena, const struct preview *preview, const struct strings *warnings);
struct text preview_as_markdown(struct arena *arena, const struct preview *preview, const struct strings *warnings);
struct text preview_as_dot(struct arena *arena, const struct preview *preview);
struct text preview_as_mermaid(struct arena *arena, const struct preview *preview);
