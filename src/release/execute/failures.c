#include "release/execute/execution.h"

#define MOST_SHOWN 10

void failures_add(struct failures *failures, struct error **error)
{
    if (failures->count++ < MOST_SHOWN)
        error_take(&failures->error, error);
    error_clear(error);
}

int failures_finish(struct failures *failures, struct error **error)
{
    if (failures->count > MOST_SHOWN)
        error_add(&failures->error, "\nand %zu more", failures->count - MOST_SHOWN);
    return failures->count ? error_take(error, &failures->error) : 0;
}
