/* pool.h: the connections of one loop, and the libcurl handles that use them. Private to http/. */
#pragma once

#include "base/macros.h"
#include "http/libcurl.h"

#include <sys/queue.h>

/* Embedded in a transfer. Neither callback may call the pool back, except that `drop` must call pool_remove(). */
struct pool_member {
    CURL *handle;
    void (*ended)(void *context, CURLcode result);
    void (*drop)(void *context); /* the pool is being freed */
    void *context;
    int shortage; /* the errno if there was no descriptor for its connection */
    /* private */
    struct pool *pool;
    LIST_ENTRY(pool_member) link;
};

struct pool *pool_new(void);
void pool_free(struct pool *pool);

void pool_add(struct pool *pool, struct pool_member *member);
void pool_remove(struct pool *pool, struct pool_member *member);

/* Sleeps for at most `timeout` ms, until there is work or `descriptor` can be read. Returns whether it can. */
bool pool_wait(struct pool *pool, int descriptor, int timeout);
/* Reads and writes whatever can be without waiting. */
void pool_run(struct pool *pool);
/* The same, but only if a member has been added since. */
void pool_flush(struct pool *pool);

/* Records whether the latest response came by HTTP/2. */
void pool_note_protocol(struct pool *pool, bool multiplexes);
/* Records that bytes have arrived. */
void pool_note_life(struct pool *pool, int64_t now);
/* Part of a long body has come. libcurl 7.88 may have read the rest too, and would yet wait for the socket, so the next
 * pool_wait() does not sleep. */
void pool_note_flood(struct pool *pool);
/* If none have arrived since `moment`, breaks every connection. libcurl would go on using one that has died without
 * a word, as when a NAT forgets it. */
void pool_break_if_silent(struct pool *pool, int64_t moment);
