/* standalone.c: part of the program only when it is linked statically. Its glibc and OpenSSL would read the settings of
 * whatever system it lands on, and load the modules that those name, which were built for other versions. */
#include <nss.h>
#include <openssl/crypto.h>

__attribute__((constructor)) static void load_no_modules(void)
{
    __nss_configure_lookup("hosts", "files dns"); /* the two that glibc has built in */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
}
