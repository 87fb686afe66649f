/* client_private.h: the inside of a client, for the files of kube/ alone. */
#pragma once

#include "base/table.h"
#include "kube/client.h"
#include "kube/credentials.h"

#include <sys/queue.h>

/* Embedded in a piece of work that takes several turns, so that freeing the client can release it. */
struct kube_task {
    void (*release)(void *context); /* must call kube_task_end() */
    void *context;
    struct kube_batch *batch; /* counts the task as pending; may be NULL */
    LIST_ENTRY(kube_task) link;
};

struct kube_client {
    struct arena *arena;
    struct loop *loop;
    const struct kube_config *config;
    struct kube_credentials *credentials;
    bool is_shared; /* `config` and `credentials` belong to another client */

    struct warnings warnings;
    struct table warned;
    enum kube_gate (*gate)(void *context);
    void *gate_context;
    LIST_HEAD(, kube_task) tasks;

    /* exchange.c */
    LIST_HEAD(, kube_exchange) exchanges;
    TAILQ_HEAD(, kube_exchange) queue;
    size_t slots, slots_taken, open_streams;
    double spacing;   /* milliseconds between requests after a burst; 0 for none */
    double next_turn; /* when the next request would go if there were no bursts */

    /* fault.c */
    int64_t patience;
    int64_t timeout; /* the same, if the command has set it, and otherwise NEVER */
    int64_t latency;
    size_t window;                   /* how many of the slots may be used while connections keep being cut */
    bool has_answered, has_accepted; /* the server, ever: any request; our credentials */
    int64_t failing_since;           /* 0 unless every attempt since then has failed */
    int64_t last_unreachable, last_deletion;

    struct kube_grace *grace;    /* NULL for a shared client */
    LIST_HEAD(, stream) streams; /* watch.c */
    struct table schemas;        /* openapi.c */
};

void kube_task_begin(struct kube_client *client, struct kube_task *task);
void kube_task_end(struct kube_task *task);

/* Passes a warning on, unless it has been given before. */
void kube_warn(struct kube_client *client, const char *message);
