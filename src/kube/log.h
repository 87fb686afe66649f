/* log.h: streams the log of one run of one container, line by line. */
#pragma once

#include "kube/client.h"

struct kube_log_request {
    const char *namespace, *pod, *container;
    bool follow;   /* until kube_log_conclude(). A stream that stops is resumed with no line lost or doubled. */
    bool previous; /* the run before the present one */
    int tail;      /* only this many last lines; 0 for all */
    /* `line` has no newline. One that is very long arrives in pieces, all but the last with `partial` set. */
    void (*line)(struct text line, bool partial, void *context);
    /* Called once, with NULL if the log was read to its end. The stream is freed when this returns. */
    void (*done)(const struct error *error, void *context);
    void *context;
};

struct kube_log *kube_log_start(struct kube_client *client, const struct kube_log_request *request);
/* Says that the container of a followed log has ended, so that what is left is read. The end of a stream does not show
 * that: a kubelet that cannot watch the file ends it early. `previous` if the container has been started again. */
void kube_log_conclude(struct kube_log *log, bool previous);
/* Ends a stream early, without calling `done`. Not from the stream's own callbacks. */
void kube_log_stop(struct kube_log *log);
