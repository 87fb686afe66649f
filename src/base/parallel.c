#include "base/parallel.h"

#include "base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

/* As much as a main thread has, since work may recurse MAX_DEPTH deep. macOS and musl give far less by default. */
#define STACK_SIZE (8 * MIB)

#ifdef __GLIBC__
typedef cpu_set_t processor_set;

/* Finds those that we may use, and returns how many they are. */
static size_t find_processors(processor_set *out)
{
    return sched_getaffinity(0, sizeof *out, out) == 0 ? (size_t)CPU_COUNT(out) : 1;
}

/* Linux may leave a new thread waiting on its parent's processor for milliseconds, which is as long as the work takes.
 * So each helper starts on its own part of the other processors, and is then free to move. */
static void start_elsewhere(pthread_attr_t *attributes, const processor_set *all, size_t helper, size_t helpers)
{
    processor_set part = { 0 };
    for (size_t each = 0, others = 0, own = (size_t)sched_getcpu(); each < CPU_SETSIZE; each++) {
        if (each != own && CPU_ISSET(each, all) && others++ % helpers == helper)
            CPU_SET(each, &part);
    }
    pthread_attr_setaffinity_np(attributes, sizeof part, &part);
}

static void move_freely(const processor_set *all)
{
    sched_setaffinity(0, sizeof *all, all);
}
#else
typedef char processor_set;
#define find_processors(out) ((size_t)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1))
#define start_elsewhere(attributes, all, helper, helpers) ((void)(helper))
#define move_freely(all) ((void)(all))
#endif

struct share {
    atomic_size_t next;
    size_t count;
    parallel_work *work;
    void *context;
    struct error **errors; /* one for each index */
    processor_set processors;
    size_t helpers;
};

struct helper {
    struct share *share;
    struct arena *arena;
    pthread_t thread;
};

static void take_part(struct share *share, struct arena *arena)
{
    for (size_t index; (index = atomic_fetch_add(&share->next, 1)) < share->count;)
        share->work(index, arena, share->context, &share->errors[index]);
}

static void *run_helper(void *argument)
{
    const struct helper *helper = argument;
    move_freely(&helper->share->processors);
    take_part(helper->share, helper->arena);
    return NULL;
}

static bool start_helper(struct helper *helper, struct share *share, size_t number)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    *helper = (struct helper){ share, arena_new() };
    start_elsewhere(&attributes, &share->processors, number, share->helpers);
    bool started = pthread_attr_setstacksize(&attributes, STACK_SIZE) == 0 &&
                   pthread_create(&helper->thread, &attributes, run_helper, helper) == 0;
    pthread_attr_destroy(&attributes);
    if (!started)
        arena_free(helper->arena);
    return started;
}

int parallel_each(struct arena *arena, size_t count, parallel_work *work, void *context, struct error **error)
{
    cleanup_free struct error **errors = xcalloc(count, sizeof(*errors));
    struct share share = { .count = count, .work = work, .context = context, .errors = errors };
    if (count > 1) {
        const size_t processors = find_processors(&share.processors);
        share.helpers = MIN(MIN(count, processors), PARALLEL_MAX_THREADS) - 1;
    }

    struct helper helpers[PARALLEL_MAX_THREADS - 1];
    size_t started = 0;
    while (started < share.helpers && start_helper(&helpers[started], &share, started))
        started++;
    take_part(&share, arena);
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
