#include "base/parallel.h"

#include "base/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

/* As much as a main thread has, since work may recurse MAX_DEPTH deep. macOS and musl give far less by default. */
#define STACK_SIZE (8 * MIB)

struct share {
    atomic_size_t next;
    size_t count;
    parallel_work *work;
    void *context;
    struct error **errors; /* one for each index */
};

struct worker {
    struct share *share;
    struct arena *arena;
    pthread_t thread;
};

static void *run_worker(void *argument)
{
    const struct worker *worker = argument;
    struct share *share = worker->share;
    for (size_t index; (index = atomic_fetch_add(&share->next, 1)) < share->count;)
        share->work(index, worker->arena, share->context, &share->errors[index]);
    return NULL;
}

static bool start_worker(struct worker *worker, struct share *share)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    *worker = (struct worker){ share, arena_new() };
    bool started = pthread_attr_setstacksize(&attributes, STACK_SIZE) == 0 &&
                   pthread_create(&worker->thread, &attributes, run_worker, worker) == 0;
    pthread_attr_destroy(&attributes);
    if (!started)
        arena_free(worker->arena);
    return started;
}

int parallel_each(struct arena *arena, size_t count, parallel_work *work, void *context, struct error **error)
{
    cleanup_free struct error **errors = xcalloc(count, sizeof(*errors));
    struct share share = { .count = count, .work = work, .context = context, .errors = errors };
    const long processors = sysconf(_SC_NPROCESSORS_ONLN);
    const size_t threads = MIN(count, (size_t)MIN(MAX(processors, 1), PARALLEL_MAX_THREADS));

    struct worker helpers[PARALLEL_MAX_THREADS - 1];
    size_t started = 0;
    while (started + 1 < threads && start_worker(&helpers[started], &share))
        started++;
    run_worker(&(struct worker){ &share, arena });
    for (size_t i = 0; i < started; i++) {
        pthread_join(helpers[i].thread, NULL);
        arena_adopt_arena(arena, helpers[i].arena);
    }

    int result = 0;
    for (size_t i = 0; i < count; i++) {
        if (errors[i] && result == 0)
            result = error_take(error, &errors[i]);
        error_clear(&errors[i]);
    }
    return result;
}
