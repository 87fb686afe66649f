/* grace.h: how long the cluster is waited for after SIGINT or SIGTERM. Whoever sent that will soon send SIGKILL.
 *
 * Each request has a few seconds, and after six in all everything fails with ERROR_INTERRUPTED, watches too. Once the
 * loop has acknowledged the signal, as for a rollback, work goes on for as long as the cluster keeps answering.
 * Private to kube/. */
#pragma once

#include "kube/client.h"

/* Lives as long as the client. The other functions accept NULL. */
struct kube_grace *kube_grace_new(struct kube_client *client);

void kube_grace_note_answer(struct kube_grace *grace);
bool kube_grace_is_over(const struct kube_grace *grace);
