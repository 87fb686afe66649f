/* plugin.h: the ExecCredential protocol, by which a program named in a kubeconfig hands out credentials. */
#pragma once

#include "base/pipe.h"
#include "kube/config.h"
#include "kube/kubeconfig.h"

/* Who we say we are. */
struct kube_credential {
    const char *authorization; /* that header's value, or NULL */
    struct text certificate, key;
    struct timestamp expiry;
};

/* Checks the user's `exec`, and works out how it is to be run. `authorities` is the cluster's CA. */
int kube_plugin_prepare(struct kube_plugin *out, struct arena *arena, const struct kubeconfig *file,
                        struct text authorities, struct error **error);

/* Runs it and waits, or ends it when `dismissal` is rung. The result lives in `arena`. No error quotes what it printed.
 */
int kube_plugin_run(struct kube_credential *out, struct arena *arena, const struct kube_plugin *plugin,
                    const struct pipe *dismissal, struct error **error);
