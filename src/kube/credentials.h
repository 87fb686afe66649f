/* credentials.h: keeps the credential of one user fresh, for any number of threads. A plugin runs on a thread of its
 * own, so that no event loop ever waits for one. */
#pragma once

#include "kube/plugin.h"

struct kube_credentials;

/* `config` must outlast the result. Fails if a token file is all there is and cannot be read. */
int kube_credentials_new(struct kube_credentials **out, const struct kube_config *config, struct error **error);
/* Waits for a plugin that is running. */
void kube_credentials_free(struct kube_credentials *credentials);

/* A loop that has joined is woken whenever a plugin ends. */
void kube_credentials_join(struct kube_credentials *credentials, struct loop *loop);
void kube_credentials_leave(struct kube_credentials *credentials, struct loop *loop);

/* *out lasts as long as `credentials`, and never changes. It is NULL while a plugin runs: ask again when woken.
 * With `even_expired`, the old credential is handed out meanwhile, unless the server has rejected it. */
int kube_credentials_get(const struct kube_credential **out, struct kube_credentials *credentials, bool even_expired,
                         struct error **error);

/* The server has answered `used` with 401. Returns whether asking again may give another. */
bool kube_credentials_reject(struct kube_credentials *credentials, const struct kube_credential *used);
