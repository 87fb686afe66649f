#include "http/trust.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/libcrypto.h"
#include "base/process.h"
#include "base/table.h"

#include <pthread.h>

#define FILE_LIMIT (16 * MIB)
#define BEGIN_MARK TEXT("-----BEGIN CERTIFICATE-----")
#define END_MARK TEXT("-----END CERTIFICATE-----")
#define USUAL_FOLDERS "/etc/ssl/certs:/etc/pki/tls/certs"

static const char *const usual_bundles[] = {
    "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Alpine, Arch */
    "/etc/pki/tls/certs/ca-bundle.crt",                  /* Fedora, Amazon Linux */
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* RHEL */
    "/etc/ssl/ca-bundle.pem",                            /* SUSE */
    "/etc/ssl/cert.pem",                                 /* macOS, BSD */
};

struct gathering {
    struct arena *arena;
    struct table seen; /* a folder repeats its bundle twice over, and each copy would slow every handshake */
    struct buffer *out;
};

/* libcurl gives up on all of a bundle for one damaged certificate. Parsing each in full would double its work. */
static bool is_whole(struct text base64)
{
    cleanup_buffer struct buffer bytes = { 0 };
    if (base64_decode(&bytes, text_trim(base64), NULL) < 0 || !bytes.length)
        return false;
    ASN1_SEQUENCE_ANY *parts =
        d2i_ASN1_SEQUENCE_ANY(NULL, &(const unsigned char *){ (unsigned char *)bytes.data }, (long)bytes.length);
    const bool has_all_parts = sk_ASN1_TYPE_num(parts) == 3; /* the contents, the algorithm and the signature */
    sk_ASN1_TYPE_pop_free(parts, ASN1_TYPE_free);
    return has_all_parts;
}

static void add_certificate(struct gathering *gathering, struct text base64)
{
    if (table_get(&gathering->seen, base64) || !is_whole(base64))
        return;
    table_set(gathering->arena, &gathering->seen, base64, gathering);
    buffer_printf(gathering->out, "%s\n%.*s\n%s\n", BEGIN_MARK.data, TEXT_ARG(text_trim(base64)), END_MARK.data);
}

static bool add_file(struct gathering *gathering, const char *path)
{
    struct text rest;
    if (file_read(&rest, gathering->arena, path, FILE_LIMIT, NULL) < 0)
        return false;
    for (size_t start; (start = text_find(rest, BEGIN_MARK)) != TEXT_NOT_FOUND;) {
        rest = text_from(rest, start + BEGIN_MARK.length);
        add_certificate(gathering, text_slice(rest, 0, MIN(text_find(rest, TEXT("-----")), rest.length)));
    }
    return true;
}

static void add_folder(struct gathering *gathering, const char *path)
{
    struct strings names = { 0 };
    folder_list(&names, gathering->arena, path, NULL);
    vector_each(name, &names)
        add_file(gathering, path_join(gathering->arena, path, *name));
}

static struct buffer authorities;

static void gather(void)
{
    cleanup_arena struct arena *arena = arena_new();
    struct gathering gathering = { arena, .out = &authorities };
    const char *file = environment_get("SSL_CERT_FILE"), *folders = environment_get("SSL_CERT_DIR");
    if (file)
        add_file(&gathering, file);
    for (size_t i = 0; !file && i < ARRAY_LENGTH(usual_bundles); i++) {
        if (add_file(&gathering, usual_bundles[i]))
            break;
    }
    for (struct text rest = text_of(folders ? folders : USUAL_FOLDERS), folder; text_split(&folder, &rest, ':');)
        add_folder(&gathering, arena_string(arena, folder));
}

bool trust_system_authorities(struct text *out)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, gather);
    *out = buffer_text(&authorities);
    return out->length || environment_get("SSL_CERT_FILE") || environment_get("SSL_CERT_DIR");
}
