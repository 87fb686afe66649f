/* inventory.h: what the cluster now has of a revision's objects, with the pods of its workloads. */
#pragma once

#include "release/store/cluster.h"
#include "release/store/record.h"

enum inventory_form {
    INVENTORY_OBJECTS, /* whole, but for the values of Secrets; the pods of each workload are one PodList */
    INVENTORY_TABLES,  /* as the server lays them out for people */
};

/* Gives arrays under headings such as "v1/Service" and "v1/Pod(related)", in the manifest's order. They belong to
 * `arena`. What does not exist is left out, and so is what cannot be read, with a warning. */
int inventory_take(json_object **out, struct arena *arena, struct cluster *cluster, const struct revision *revision,
                   enum inventory_form form, const struct warnings *warnings, struct error **error);
