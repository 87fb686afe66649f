/* repository_list.h: Helm's repositories.yaml. */
#pragma once

#include "source/repo/repository.h"

/* A missing file is an empty list. */
int repository_list_read(struct repositories *out, const struct source_client *client, struct error **error);

/* The same, for a caller that will write it: other writers, Helm included, wait until the client's arena is freed. */
int repository_list_edit(struct repositories *out, const struct source_client *client, struct error **error);
int repository_list_write(const struct source_client *client, const struct repositories *list, struct error **error);

/* Fails with ERROR_NOT_FOUND. */
int repository_list_find(struct repository **out, const struct repositories *list, const char *name,
                         struct error **error);

/* The one that is at `url`, and the innermost one that `url` is inside of. NULL if there is none. */
struct repository *repository_list_at(const struct repositories *list, const char *url);
struct repository *repository_list_around(const struct repositories *list, const char *url);

/* Whether both would be stored alike. */
bool repository_same_settings(const struct repository *a, const struct repository *b);
