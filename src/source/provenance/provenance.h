/* provenance.h: Helm's provenance files. NAME.tgz.prov is a signed text that gives the digest of NAME.tgz. */
#pragma once

#include "chart/chart.h"
#include "source/archive.h"

struct signing_key {
    const char *keyring;    /* a file with secret keys */
    const char *name;       /* a part of the key's user ID, or its fingerprint */
    const char *passphrase; /* may be NULL */
};

struct verify_options {
    bool wanted;
    const char *keyring; /* NULL for GnuPG's own public keys */
};

struct verification {
    const char *signer, *fingerprint;
    const char *digest; /* of the archive */
};

/* The provenance file for `archive`, which holds `chart`. A missing or wrong passphrase is ERROR_FORBIDDEN. */
int provenance_sign(struct text *out, struct arena *arena, const struct chart *chart, struct text archive,
                    const struct signing_key *key, struct error **error);

/* Succeeds only if a key in the keyring has signed these very bytes, under the archive's file name. */
int provenance_verify(struct verification *out, struct arena *arena, const struct archive *archive, const char *keyring,
                      struct error **error);

/* The digest that a signed message gives for a file. NULL if it gives none. */
const char *provenance_find_digest(struct arena *arena, struct text message, const char *file_name);
