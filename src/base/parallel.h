/* parallel.h: spreads independent pieces of pure computation over the processors. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#define PARALLEL_MAX_THREADS 4

/* `arena` is the calling thread's own, and lasts as long as the one given to parallel_each(). */
typedef int parallel_work(size_t index, struct arena *arena, void *context, struct error **error);

/* Calls `work` once for each index below `count`, in no set order, and returns when all calls have. Where threads
 * cannot be had, the caller's does all the work. Fails as the call with the lowest index did, of those that failed. */
int parallel_each(struct arena *arena, size_t count, parallel_work *work, void *context, struct error **error);
