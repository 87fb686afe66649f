/* trust.h: the certificate authorities that the system trusts, found as Go programs find them. Private to http/. */
#pragma once

#include "base/text.h"

/* In PEM: those in SSL_CERT_FILE, or else the distribution's bundle, and in every file of the folders in SSL_CERT_DIR,
 * or else of the usual ones. What cannot be read is passed over. Read once, and kept until the program ends.
 * False if there are none, and no variable says where to look. */
bool trust_system_authorities(struct text *out);
