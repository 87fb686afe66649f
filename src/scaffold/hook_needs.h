/* hook_needs.h: writes the hookrun/needs annotation into the template of a ready-made hook. */
#pragma once

#include "chart/chart.h"

/* Each of `needs` is an entry, or several with commas between, and may hold templates. Refuses what cannot render to
 * an entry, and warns of a subchart that `chart` lacks. With no needs, *template stays as it is. */
int hook_needs_write(struct text *template, struct arena *arena, const struct strings *needs, const struct chart *chart,
                     const struct warnings *warnings, struct error **error);
