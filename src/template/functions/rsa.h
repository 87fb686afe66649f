/* rsa.h: makes RSA keys from libcrypto's primes, with all the processors looking for them at once. */
#pragma once

#include "base/libcrypto.h"

#include <stdbool.h>

/* Fills keys[0] to keys[count - 1], which the caller frees even on failure. No two share a prime. */
bool rsa_generate(EVP_PKEY **keys, size_t count, int bits);
