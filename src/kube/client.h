/* client.h: requests to the Kubernetes API, many at a time, retried through passing faults. */
#pragma once

#include "http/loop.h"
#include "kube/config.h"
#include "value/object.h"

/* A kind as the server serves it. */
struct kube_type {
    const char *api_version; /* "apps/v1" */
    const char *kind;
    const char *plural;
    bool namespaced;
};

/* Types that every server has, which need no discovery. */
extern const struct kube_type kube_secrets, kube_config_maps, kube_namespaces, kube_pods, kube_events, kube_leases,
    kube_definitions /* CRDs */;

/* An object, or with a NULL name a collection. The namespace is ignored for a type that has none; for a collection,
 * NULL means every namespace. */
struct kube_ref {
    const struct kube_type *type;
    const char *namespace, *name;
};

struct kube_client;

/* Reads the configuration, but sends nothing. The server's Warning headers go to `warnings`, each text once. */
int kube_client_open(struct kube_client **out, struct loop *loop, const struct kube_options *options,
                     const struct warnings *warnings, struct error **error);
/* A client with the same server and credentials, for a loop on another thread, once the original has been answered.
 * It drops warnings, and goes on with an expired credential while a plugin renews it. Free it before the original. */
struct kube_client *kube_client_share(struct kube_client *client, struct loop *loop);
/* Requests that are left are dropped without their callbacks. Stop watches and log streams first. */
void kube_client_free(struct kube_client *client);

struct loop *kube_client_loop(const struct kube_client *client);
const struct kube_config *kube_client_config(const struct kube_client *client);

/* For how long a request is retried, with backoff and jitter, after cut connections, 429 and 5xx; 30 s at first.
 * A server that has never answered this client is not waited for: that is a wrong address, not a fault.
 * A request or watch that hears nothing is made again in time, so set this to the command's timeout. After a signal,
 * patience is short: see grace.h. */
void kube_client_set_patience(struct kube_client *client, int64_t patience);

/* The longest that the server has taken to answer a request for one object. */
int64_t kube_client_latency(const struct kube_client *client);

/* Asked just before each attempt at a write. While it says WAIT the write is held, and asked about again whenever the
 * loop is woken; SHUT fails it. */
enum kube_gate { KUBE_GATE_OPEN, KUBE_GATE_WAIT, KUBE_GATE_SHUT };
void kube_client_set_gate(struct kube_client *client, enum kube_gate (*gate)(void *context), void *context);

enum kube_verb {
    KUBE_GET,
    KUBE_LIST, /* follows pages, and gives each item its apiVersion and kind */
    KUBE_CREATE,
    KUBE_UPDATE,
    KUBE_APPLY,
    KUBE_MERGE_PATCH,
    KUBE_STRATEGIC_PATCH,
    KUBE_JSON_PATCH,
    KUBE_DELETE,
};

/* Borrowed for the length of the callback, which may take `error` or another reference to `object`.
 * The error names the verb and the object; 404, 403 and 409 have their error codes. What validation or admission turns
 * down with another status is ERROR_REJECTED, and so is a write whose webhook cannot be called. */
struct kube_reply {
    int status; /* HTTP; 0 if no answer came */
    json_object *object;
    struct error *error;
};

/* Whether the cluster's rights or policies stand against a request, so that sending it again is of no use. */
static inline bool kube_is_refusal(const struct error *error)
{
    return error_is(error, ERROR_FORBIDDEN) || error_is(error, ERROR_REJECTED);
}

typedef void kube_callback(struct kube_reply *reply, void *context);

/* More pending requests than this only take memory. */
#define KUBE_ENOUGH_REQUESTS 512

/* Requests that are waited for, or given up, together. A zeroed one is empty. */
struct kube_batch {
    size_t pending;
    bool stopped;
};

/* Everything in it is copied by kube_send(). Writes carry Helm's field manager, "helm".
 *
 * When the reply to a CREATE or UPDATE is lost and the retry meets 409, the object is fetched: if it holds the labels,
 * annotations and data that were sent (for an UPDATE, everything), the write was ours and succeeds. So nothing that has
 * a name is created twice. A DELETE that finds its own work done succeeds too, with no object. */
struct kube_request {
    enum kube_verb verb;
    struct kube_ref ref; /* for CREATE too, the name is the object's */
    json_object *body;

    const char *labels, *fields; /* LIST: selectors */
    size_t limit;                /* LIST: stop at this many; metadata.continue then tells whether there are more */
    bool metadata_only;          /* GET, LIST */
    bool as_table;               /* GET, LIST: the reply is a Table, with columnDefinitions and rows */
    /* LIST: borrows each item as it arrives, and the reply has none. Items come again if the list has to start over.
     * It may not start or end requests. */
    void (*each)(json_object *item, void *context);

    bool force;         /* APPLY: take fields from other managers */
    bool strict;        /* writes: refuse unknown fields */
    bool dry_run;       /* writes */
    bool discard_reply; /* a success needs no object: ask for little and do not parse it */

    bool is_extra;   /* the release can do without it, so a webhook that is down is not waited for */
    int64_t silence; /* how soon to suspect the connection, if that is to be sooner than the client would */

    const char *propagation;            /* DELETE: "Background" if NULL */
    const char *uid, *resource_version; /* DELETE: only if it is still this one */

    struct kube_batch *batch;
    kube_callback *done; /* may be NULL */
    void *context;
};

void kube_send(struct kube_client *client, const struct kube_request *request);

/* Turns the loop until nothing in the batch is pending. */
void kube_batch_wait(struct kube_client *client, struct kube_batch *batch);
/* The batch's requests that are not on the wire fail with ERROR_INTERRUPTED, and the others are not retried. */
void kube_batch_stop(struct kube_client *client, struct kube_batch *batch);
/* Forgets the batch's requests, even those on the wire, without their callbacks. Not from one of those callbacks. */
void kube_batch_drop(struct kube_client *client, struct kube_batch *batch);

/* Sends one request and waits for it. The caller owns *out; `out` may be NULL. */
int kube_call(json_object **out, struct kube_client *client, const struct kube_request *request, struct error **error);
