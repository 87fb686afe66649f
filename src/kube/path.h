/* path.h: where an object is in the API, and what to call it. Private to kube/. */
#pragma once

#include "kube/client.h"

/* Adds the path of the object or collection. Fails on a name or namespace that would make it some other path. */
int kube_path(struct buffer *out, const struct kube_ref *ref, struct error **error);
/* Adds "/api/v1" or "/apis/GROUP/VERSION". */
void kube_path_of_group(struct buffer *out, const char *api_version);
/* Adds ?key=value or &key=value, unless `value` is NULL or empty. */
void kube_path_add_query(struct buffer *path, const char *key, const char *value);

/* Copies the strings into `arena`, without a namespace if the type has none. */
struct kube_ref kube_ref_copy(struct arena *arena, const struct kube_ref *ref);
/* Puts before the error such as: creating Job "migrate" in namespace "shop". */
int kube_ref_wrap(struct error **error, const char *action, const struct kube_ref *ref);

/* The items of a list, and metadata alone, come without their own apiVersion and kind. */
void kube_type_stamp(json_object *object, const struct kube_type *type);
