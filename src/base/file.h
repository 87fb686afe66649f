/* file.h: whole files and folders. Every error names the path. */
#pragma once

#include "base/error.h"
#include "base/path.h"
#include "base/vector.h"

#include <stdio.h>
#include <sys/types.h>

DEFINE_CLEANUP(FILE, fclose)
#define cleanup_file CLEANUP(fclose)

/* Reads the file into `arena`, followed by a NUL. "-" is standard input. More than `limit` bytes is an error. */
int file_read(struct text *out, struct arena *arena, const char *path, size_t limit, struct error **error);

/* Replaces the file in one step: a failure leaves the old one whole. Creates missing parent folders. */
int file_write(const char *path, struct text contents, mode_t mode, struct error **error);

struct file_change {
    const char *path;
    struct text contents;
    mode_t mode;    /* 0 edits a user's file: it keeps its mode, and a link to it is followed */
    FILE *original; /* if set, copied from its start in place of `contents` */
};

struct file_changes {
    struct file_change *items;
    size_t count, capacity;
};

/* The same for several files. None is replaced until all have been written out. */
int file_write_together(const struct file_changes *changes, struct error **error);

/* Opens a file that has no name, and so is gone however the program ends. */
int file_open_temporary(FILE **out, struct error **error);

/* Waits for an exclusive flock(2) on the file, creating it if need be. It is held until `arena` is freed. */
int file_lock(struct arena *arena, const char *path, struct error **error);

/* Writes all of `bytes`, whatever the interruptions. On failure returns -1 with errno set. */
int file_write_all(int descriptor, struct text bytes);

/* These follow symbolic links. */
bool file_exists(const char *path);
bool folder_exists(const char *path);

/* The absolute path, with no symbolic link in it. If nothing is there, `path` as it is. */
const char *path_real(struct arena *arena, const char *path);

/* Adds the names in the folder, sorted bytewise, without "." and "..". */
int folder_list(struct strings *out, struct arena *arena, const char *path, struct error **error);
/* Creates the folder and its missing parents. */
int folder_create(const char *path, struct error **error);
/* Makes a folder that only we can enter, and that is removed with all in it when `arena` is freed. */
int folder_create_temporary(const char **out, struct arena *arena, struct error **error);
/* Removes a file, or a folder with all in it, without following links. A missing one is no error. */
int file_remove_tree(const char *path, struct error **error);
