/* source_options.h: what the commands that download charts share: their flags, their client, and asking for a login. */
#pragma once

#include "cli/command.h"
#include "source/fetch.h"

/* FLAG_GROUPs for a struct access: the certificates alone, and those with the login and --plain-http. */
extern const struct flag certificate_flags[], access_flags[];

/* A FLAG_GROUP for a struct fetch_options. It includes access_flags. */
extern const struct flag fetch_flags[];

/* A FLAG_GROUP for a struct verify_options. */
extern const struct flag verify_flags[];

#define KEYRING_FLAG                                                                         \
    {                                                                                        \
        "keyring", FLAG_STRING, offsetof(struct verify_options, keyring),                    \
            "the public keys to trust, in place of those in ~/.gnupg", .placeholder = "FILE" \
    }

#define PASS_CREDENTIALS_FLAG(type, field)                                     \
    {                                                                          \
        "pass-credentials", FLAG_BOOL, offsetof(type, field.pass_credentials), \
            "send the credentials to other hosts that the index names"         \
    }

#define PASSWORD_STDIN_FLAG(type, field)                                                            \
    {                                                                                               \
        "password-stdin", FLAG_BOOL, offsetof(type, field), "read the password from standard input" \
    }

/* It lives in the invocation's arena, and shows progress on standard error. */
struct source_client *source_client_open(const struct invocation *invocation);

/* Fills in the password: from standard input if told to, or else at the terminal if there is none yet. */
int source_read_password(struct access *access, struct arena *arena, bool from_input, struct error **error);

void source_print_verification(const struct verification *verification);
