#include "http/pool.h"

#include "base/memory.h"
#include "base/pipe.h"
#include "base/vector.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

/* Only the server's limit should make a second HTTP/2 connection necessary. */
#define MAX_STREAMS 10000L
/* Enough to keep the HTTP/1.1 connections of one burst for the next. */
#define MAX_IDLE_CONNECTIONS 128L
/* Servers allow 100 streams or more. This leaves a margin, and room for connections that are being wound down. */
#define STREAMS_PER_CONNECTION 48
#define SPARE_CONNECTIONS 2
/* libcurl 7.88 now and then holds an HTTP/2 reply that no socket announces, until it is next run. */
#define LONGEST_SLEEP 1000

struct pool {
    CURLM *multi;
    LIST_HEAD(, pool_member) members;
    size_t member_count;
    VECTOR(curl_socket_t) sockets;
    int64_t last_life;
    bool has_newcomers, multiplexes, may_hold_data;
};

static void set_up_curl(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

/* Older libcurls make themselves a pair of sockets that other programs would inherit, and do not say which. They get
 * the lowest descriptors that are free. Should another thread take those first, the flag does no harm. */
static CURLM *new_multi(void)
{
    struct pipe probe = bell_open(), lowest = probe;
    pipe_close(&probe);
    CURLM *multi = must_allocate(curl_multi_init());
    fcntl(lowest.reader, F_SETFD, FD_CLOEXEC);
    fcntl(lowest.writer, F_SETFD, FD_CLOEXEC);
    return multi;
}

struct pool *pool_new(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up_curl);

    struct pool *pool = xcalloc(1, sizeof(*pool));
    pool->multi = new_multi();
    curl_multi_setopt(pool->multi, CURLMOPT_MAX_CONCURRENT_STREAMS, MAX_STREAMS);
    curl_multi_setopt(pool->multi, CURLMOPT_MAXCONNECTS, MAX_IDLE_CONNECTIONS);
    return pool;
}

void pool_free(struct pool *pool)
{
    if (!pool)
        return;
    for (struct pool_member *member; (member = LIST_FIRST(&pool->members));)
        member->drop(member->context);
    curl_multi_cleanup(pool->multi);
    free(pool->sockets.items);
    free(pool);
}

static curl_socket_t open_socket(void *context, UNUSED curlsocktype purpose, struct curl_sockaddr *address)
{
    struct pool_member *member = context;
#ifdef SOCK_CLOEXEC
    int opened = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
#else
    int opened = socket(address->family, address->socktype, address->protocol);
    fcntl(opened, F_SETFD, FD_CLOEXEC);
#endif
    member->shortage = opened < 0 && (errno == EMFILE || errno == ENFILE) ? errno : 0;
    if (opened < 0)
        return CURL_SOCKET_BAD;
    vector_push(NULL, &member->pool->sockets, opened);
    return opened;
}

static int close_socket(void *context, curl_socket_t socket)
{
    struct pool *pool = context;
    vector_each(each, &pool->sockets) {
        if (*each == socket)
            *each = pool->sockets.items[--pool->sockets.count];
    }
    return close(socket);
}

void pool_add(struct pool *pool, struct pool_member *member)
{
    curl_easy_setopt(member->handle, CURLOPT_PRIVATE, member);
    member->pool = pool;
    curl_easy_setopt(member->handle, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(member->handle, CURLOPT_OPENSOCKETDATA, member);
    curl_easy_setopt(member->handle, CURLOPT_CLOSESOCKETFUNCTION, close_socket);
    curl_easy_setopt(member->handle, CURLOPT_CLOSESOCKETDATA, pool);
    curl_multi_add_handle(pool->multi, member->handle);
    LIST_INSERT_HEAD(&pool->members, member, link);
    pool->member_count++;
    pool->has_newcomers = true;
}

void pool_remove(struct pool *pool, struct pool_member *member)
{
    LIST_REMOVE(member, link);
    pool->member_count--;
    curl_multi_remove_handle(pool->multi, member->handle);
}

bool pool_wait(struct pool *pool, int descriptor, int timeout)
{
    struct curl_waitfd extra = { .fd = descriptor, .events = CURL_WAIT_POLLIN };
    curl_multi_poll(pool->multi, &extra, 1, pool->may_hold_data ? 0 : MIN(timeout, LONGEST_SLEEP), NULL);
    return extra.revents != 0;
}

/* Once an HTTP/2 connection is full or lost, libcurl opens a new one for every transfer that comes along until the
 * first of them is ready: a hundred TLS handshakes where one would do. */
static void limit_connections(struct pool *pool)
{
    size_t limit = pool->multiplexes ? SPARE_CONNECTIONS + pool->member_count / STREAMS_PER_CONNECTION : 0;
    curl_multi_setopt(pool->multi, CURLMOPT_MAX_HOST_CONNECTIONS, (long)limit);
}

void pool_run(struct pool *pool)
{
    int count;
    pool->has_newcomers = pool->may_hold_data = false;
    limit_connections(pool);
    curl_multi_perform(pool->multi, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(pool->multi, &count));) {
        char *address = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &address);
        struct pool_member *member = (void *)address;
        member->ended(member->context, message->data.result);
    }
}

void pool_flush(struct pool *pool)
{
    if (pool->has_newcomers)
        pool_run(pool);
}

void pool_note_life(struct pool *pool, int64_t now)
{
    pool->last_life = now;
}

void pool_note_flood(struct pool *pool)
{
    pool->may_hold_data = true;
}

void pool_note_protocol(struct pool *pool, bool multiplexes)
{
    pool->multiplexes = multiplexes;
}

void pool_break_if_silent(struct pool *pool, int64_t moment)
{
    if (pool->last_life > moment)
        return;
    vector_each(socket, &pool->sockets)
        shutdown(*socket, SHUT_RDWR);
}
