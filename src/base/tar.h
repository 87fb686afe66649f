/* tar.h: tar archives in memory, in the ustar, GNU and PAX formats. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum tar_type { TAR_FILE, TAR_FOLDER, TAR_OTHER };

struct tar_entry {
    enum tar_type type;
    struct text name;     /* as the archive spells it: the caller decides whether it is safe */
    struct text contents; /* points into the archive */
    int64_t modified;     /* seconds since 1970 */
    bool is_executable;   /* when read */
};

/* Takes the next entry off the front of *archive. Returns 1, or 0 at the end, or -1 if the archive is damaged.
 * The name lives in `arena` or points into the archive. */
int tar_next(struct tar_entry *out, struct text *archive, struct arena *arena, struct error **error);

/* Adds a file to an archive that is being written. The entry's type is not used. tar_end() completes the archive. */
void tar_add_file(struct buffer *archive, const struct tar_entry *entry);
void tar_end(struct buffer *archive);
