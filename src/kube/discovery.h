/* discovery.h: what the server is and which kinds it serves. */
#pragma once

#include "kube/client.h"

struct kube_server_version {
    const char *git_version, *major, *minor;
};

struct kube_discovery;

/* Starts asking at once, so that the answers arrive while the caller waits for others. Each function below waits
 * for what it needs. Groups that fail to answer are left out, as Helm leaves them out. */
struct kube_discovery *kube_discovery_new(struct kube_client *client);
void kube_discovery_free(struct kube_discovery *discovery);

/* Asks again, as after creating a CRD. Types that were handed out stay good, and keep their addresses. */
void kube_discovery_refresh(struct kube_discovery *discovery);

/* Results last as long as `discovery`. */
int kube_discovery_version(struct kube_server_version *out, struct kube_discovery *discovery, struct error **error);
/* Every "group/version" and "group/version/Kind". */
int kube_discovery_api_versions(struct strings *out, struct kube_discovery *discovery, struct error **error);

/* ERROR_NOT_FOUND if the server does not serve the kind; another error if its group failed to answer. */
int kube_discovery_find(const struct kube_type **out, struct kube_discovery *discovery, const char *api_version,
                        const char *kind, struct error **error);
/* The same, in whichever version of the group ("" for the core group) the server prefers. */
int kube_discovery_find_preferred(const struct kube_type **out, struct kube_discovery *discovery, struct text group,
                                  const char *kind, struct error **error);
