/* rerender.h: compares a revision with what its chart renders now. Pure.
 *
 * A chart with random values never renders the same twice. So it is rendered twice more, and only what those two
 * agree on counts. */
#pragma once

#include "chart/render.h"
#include "release/store/record.h"

/* A digest of which fields the post-renderer changed, though not of what to; NULL if there was no post-renderer. */
const char *rerender_digest(struct arena *arena, const struct rendering *rendering);

struct rerendering {
    bool post_render_changed; /* the post-renderer now does something else */
    struct strings differing; /* the objects that would now be different, as "Kind/name" */
};

struct rerendering rerender_compare(struct arena *arena, const struct revision *stored, const struct rendering *first,
                                    const struct rendering *second);
