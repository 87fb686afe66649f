/* executor.h: carries out a plan, phase by phase, and tells the reporter what happens. */
#pragma once

#include "release/plan.h"

/* A failure or a signal ends the plan there, and is recorded in the revision, whose status is then `failed` unless it
 * was being uninstalled or tested. If a record cannot be written the revision stays pending, for the next run to
 * resume. */
int executor_run(struct plan *plan, struct arena *arena, struct cluster *cluster, struct reporter *reporter,
                 struct error **error);
