/* index.h: finds an object's related objects in a set of any size, so that judging them all takes linear time. */
#pragma once

#include "base/table.h"
#include "ready/ready.h"

/* Set `arena` and zero the rest. The objects are borrowed. */
struct ready_index {
    struct arena *arena;
    struct table by_subject;
    VECTOR(json_object *) found;
    size_t loans;
};

void ready_index_add(struct ready_index *index, json_object *object);

/* Sets input->related for input->object. That is good until the next call. */
void ready_index_lend(struct ready_index *index, struct ready_input *input);
