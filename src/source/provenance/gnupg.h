/* gnupg.h: OpenPGP's cleartext signatures, made and checked by the gpg program. Private to provenance.c.
 *
 * Each call gives gpg a temporary home that holds the one keyring, so the user's own keys, trust and settings have no
 * say and are not changed. A keyring may be binary, armored or a keybox. */
#pragma once

#include "source/provenance/provenance.h"

/* A missing or wrong passphrase is ERROR_FORBIDDEN. */
int gnupg_sign(struct text *out, struct arena *arena, struct text message, const struct signing_key *key,
               struct error **error);

/* Gives the text that the signature covers, which may be less than `document` shows. Fills in the signer. */
int gnupg_verify(struct text *message, struct verification *verification, struct arena *arena, struct text document,
                 const char *keyring, struct error **error);
