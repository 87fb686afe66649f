/* viewing.h: what the commands that show one revision share. */
#pragma once

#include "cli/session.h"
#include "release/store/record.h"

struct viewing_options {
    int revision; /* 0 for the last */
    int output;   /* enum output_format */
};

/* FLAG_GROUPs: --revision, and that with -o. */
extern const struct flag viewing_flags[];
extern const struct flag viewing_output_flags[];

/* Loads the revision of the release that the first operand names. The session is connected, and its options are a
 * struct viewing_options, or start with one. */
int viewing_load(struct revision **out, struct session *session, struct error **error);
