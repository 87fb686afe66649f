/* drift_print.h: prints what an audit of a revision found. */
#pragma once

#include "cli/output/print.h"
#include "release/objects/audit.h"

int drift_print(const struct audit *audit, const struct revision *revision, enum output_format format, bool color,
                struct error **error);
