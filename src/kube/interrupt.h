/* interrupt.h: SIGINT and SIGTERM as errors, and waits that they cut short. */
#pragma once

#include "kube/client.h"

/* ERROR_INTERRUPTED if a signal has arrived and has not been acknowledged. */
int interrupt_check(const struct loop *loop, struct error **error);

/* As kube_batch_wait(), but a signal drops the requests that have not been sent. */
int interrupt_wait(struct kube_client *client, struct kube_batch *batch, struct error **error);
