/* exchange.h: one path asked of the API server until there is an answer that stands. An exchange waits for a free
 * slot, for the gate and for credentials, and goes through passing faults. Private to kube/. */
#pragma once

#include "kube/client_private.h"
#include "value/json_items.h"

/* Borrowed for the length of the callback, which may take `error`. */
struct kube_answer {
    int status;           /* 0 if no answer came */
    struct text body;     /* of a success */
    json_object *refusal; /* the Status object of a failure, if the server sent one */
    struct error *error;  /* set unless the answer is a whole 2xx */
    bool silent;          /* the failure is that nothing more was heard */
    bool repeated;        /* an earlier attempt may have taken effect */
};

/* What fault.c remembers of the attempts so far. */
struct kube_attempts {
    int64_t first, latest; /* when they were begun */
    int64_t first_failure;
    unsigned failures; /* of every kind */
    unsigned losses, refusals, rejections, silences;
    bool uncertain;
};

/* Embed one, zeroed, in whatever it serves. What it points to must last until it is done or cancelled. */
struct kube_exchange {
    const char *method; /* NULL for GET */
    const char *path;   /* with its query */
    const char *accept; /* NULL for plain JSON */
    const char *content_type;
    struct text body;
    bool gated;       /* a write that the client's gate may hold */
    bool secret;      /* the body is a Secret, whose values must not be quoted */
    bool dispensable; /* 5xx is retried only briefly */
    bool is_extra;    /* as in a kube_request */
    bool is_list;     /* may take as long as the server allows, on a healthy cluster too */
    int64_t silence;  /* of its first attempt; 0 leaves that to the client */
    struct kube_batch *batch;

    /* Makes it a stream, which takes no slot. It is not retried once it has begun, or when it has said nothing for
     * `silence`. If it is cut after it began, `done` gets status 200 and an error. */
    void (*receive)(struct text bytes, void *context);

    /* Makes the items of a list go there as they arrive, and the answer's body only what is left. Each attempt starts
     * from the first item again, after a call of `start_over`. */
    struct json_items *items;
    void (*start_over)(void *context);

    /* The exchange is idle again when this is called, and may be restarted or freed by it. */
    void (*done)(struct kube_answer *answer, void *context);
    void *context;

    /* private */
    struct kube_client *client; /* NULL while idle */
    struct http_transfer *transfer;
    const struct kube_credential *credential;
    struct kube_attempts attempts;
    struct error *failure; /* on its way to `done` */
    struct timer timer;
    bool queued, has_slot;
    LIST_ENTRY(kube_exchange) link;
    TAILQ_ENTRY(kube_exchange) queue_link;
};

void kube_exchange_start(struct kube_exchange *exchange, struct kube_client *client);
/* The same, after a pause in milliseconds. */
void kube_exchange_start_after(struct kube_exchange *exchange, struct kube_client *client, int64_t pause);
/* Sends nothing, and takes `failure` to `done` in the next turn. */
void kube_exchange_refuse(struct kube_exchange *exchange, struct kube_client *client, struct error *failure);
/* Fails it in the next turn, wherever it has got to. One that is failing already is left alone. */
void kube_exchange_abandon(struct kube_exchange *exchange, const char *why);
/* Ends it without calling `done`. An idle one is left alone. */
void kube_exchange_cancel(struct kube_exchange *exchange);
