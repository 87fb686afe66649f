/* credentials.h: logins to registries, kept as Docker keeps them: in a config.json, or by the helper that it names. */
#pragma once

#include "source/client.h"

/* A zeroed one is anonymous. A password without a username is a refresh token. */
struct credentials {
    const char *username, *password;
    const char *access_token; /* to be sent as it is */
};

/* Looks in Helm's file, and then in Docker's. */
int credentials_find(struct credentials *out, const struct source_client *client, const char *host,
                     struct error **error);

/* These change Helm's file, or what its helper keeps. Erasing what is not there is no error. */
int credentials_store(const struct source_client *client, const char *host, const struct credentials *credentials,
                      struct error **error);
int credentials_erase(const struct source_client *client, const char *host, struct error **error);
