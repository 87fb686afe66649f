#include "kube/interrupt.h"

#include <signal.h>

int interrupt_check(const struct loop *loop, struct error **error)
{
    int number = loop_signal(loop);
    return number
               ? error_set_code(error, ERROR_INTERRUPTED, "interrupted by %s", number == SIGINT ? "SIGINT" : "SIGTERM")
               : 0;
}

int interrupt_wait(struct kube_client *client, struct kube_batch *batch, struct error **error)
{
    struct loop *loop = kube_client_loop(client);
    while (batch->pending && !loop_signal(loop))
        loop_turn(loop, NEVER);
    if (batch->pending) {
        kube_batch_stop(client, batch);
        kube_batch_wait(client, batch);
    }
    return interrupt_check(loop, error);
}
