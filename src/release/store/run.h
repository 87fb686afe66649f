/* run.h: a `struct run` as annotations on the object that holds a record. Private to the store. */
#pragma once

#include "release/store/record.h"
#include "value/object.h"

struct run run_from_annotations(struct arena *arena, json_object *stored);
void run_to_annotations(json_object *stored, const struct run *run);
