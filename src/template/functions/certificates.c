/* Private keys and X.509 certificates, with the fields and in the PEM forms that Helm gives them. */
#include "base/encoding.h"
#include "base/libcrypto.h"
#include "base/memory.h"
#include "base/vector.h"
#include "gocompat/quote.h"
#include "template/functions/cast.h"
#include "template/functions/family.h"
#include "template/functions/rsa.h"

#include <arpa/inet.h>

DEFINE_CLEANUP(BIGNUM, BN_free)
DEFINE_CLEANUP(BIO, BIO_free)
DEFINE_CLEANUP(EVP_PKEY, EVP_PKEY_free)
DEFINE_CLEANUP(EVP_PKEY_CTX, EVP_PKEY_CTX_free)
DEFINE_CLEANUP(X509_EXTENSION, X509_EXTENSION_free)

enum {
    CERTIFICATE_KEY_BITS = 2048,
    RSA_KEY_BITS = 4096,
    DSA_KEY_BITS = 2048,
    DSA_SUBGROUP_BITS = 256,
    SERIAL_BITS = 128
};

enum certificate_field { FIELD_CERT, FIELD_KEY };

static const struct value_field certificate_fields[] = { { "Cert", "Cert" }, { "Key", "Key" }, { 0 } };
static int finish_certificate(struct value self, struct error **error);
static const struct value_type certificate_type = { "sprig.certificate", "struct", .fields = certificate_fields,
                                                    .finish = finish_certificate };

struct identity {
    X509 *certificate;
    EVP_PKEY *key;
};

/* OpenSSL's queue of errors is emptied too, or the next TLS connection would take them for its own. */
static void identity_free(struct identity *identity)
{
    X509_free(identity->certificate);
    EVP_PKEY_free(identity->key);
    ERR_clear_error();
}
#define cleanup_identity __attribute__((cleanup(identity_free)))

static int openssl_failure(const char *doing, struct error **error)
{
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    return error_set(error, "%s: %s", doing, reason ? reason : "OpenSSL failed");
}

static BIO *reader_of(struct text text)
{
    return must_allocate(BIO_new_mem_buf(text.data, (int)text.length));
}

static bool holds_pem(struct text text)
{
    return text_find(text, TEXT("-----BEGIN ")) != TEXT_NOT_FOUND &&
           text_find(text, TEXT("-----END ")) != TEXT_NOT_FOUND;
}

/* Without a passphrase, OpenSSL would ask for one on the terminal. */
#define NO_PASSPHRASE ((void *)"")

static int read_key(EVP_PKEY **out, struct text pem, struct error **error)
{
    if (!holds_pem(pem))
        return error_set(error, "no PEM data in input");
    CLEANUP(BIO_free) BIO *reader = reader_of(pem);
    *out = PEM_read_bio_PrivateKey(reader, NULL, NULL, NO_PASSPHRASE);
    return *out ? 0 : error_set(error, "the PEM data is not an unencrypted private key");
}

static int read_identity(struct identity *out, struct value pair, struct error **error)
{
    struct text pem = value_text(pair.structure->fields[FIELD_CERT]);
    if (!holds_pem(pem))
        return error_set(error, "unable to decode certificate");
    CLEANUP(BIO_free) BIO *reader = reader_of(pem);
    out->certificate = PEM_read_bio_X509(reader, NULL, NULL, NO_PASSPHRASE);
    if (!out->certificate)
        return openssl_failure("error parsing certificate", error);
    if (read_key(&out->key, value_text(pair.structure->fields[FIELD_KEY]), error) < 0)
        return error_wrap(error, "error parsing private key");
    return 0;
}

static struct value written_text(struct arena *arena, BIO *writer)
{
    char *data;
    size_t length = BIO_get_mem_data(writer, &data);
    return value_string(arena_text(arena, (struct text){ data, length }));
}

/* Each kind in its traditional form, such as RSA PRIVATE KEY, and in PKCS #8 if it has none. */
static int write_key(struct value *out, struct arena *arena, EVP_PKEY *key, struct error **error)
{
    CLEANUP(BIO_free) BIO *writer = must_allocate(BIO_new(BIO_s_mem()));
    bool traditional = EVP_PKEY_is_a(key, "RSA") || EVP_PKEY_is_a(key, "EC") || EVP_PKEY_is_a(key, "DSA");
    if (!(traditional ? PEM_write_bio_PrivateKey_traditional : PEM_write_bio_PrivateKey)(writer, key, NULL, NULL, 0,
                                                                                         NULL, NULL))
        return openssl_failure("error pem-encoding key", error);
    return give(out, written_text(arena, writer));
}

static int write_identity(struct value pair, struct arena *arena, const struct identity *identity, struct error **error)
{
    CLEANUP(BIO_free) BIO *writer = must_allocate(BIO_new(BIO_s_mem()));
    if (!PEM_write_bio_X509(writer, identity->certificate))
        return openssl_failure("error pem-encoding certificate", error);
    pair.structure->fields[FIELD_CERT] = written_text(arena, writer);
    return write_key(&pair.structure->fields[FIELD_KEY], arena, identity->key, error);
}

static EVP_PKEY *generate_dsa_key(void)
{
    CLEANUP(EVP_PKEY_CTX_free) EVP_PKEY_CTX *setup = EVP_PKEY_CTX_new_from_name(NULL, "DSA", NULL);
    CLEANUP(EVP_PKEY_free) EVP_PKEY *parameters = NULL;
    if (!setup || EVP_PKEY_paramgen_init(setup) <= 0 || EVP_PKEY_CTX_set_dsa_paramgen_bits(setup, DSA_KEY_BITS) <= 0 ||
        EVP_PKEY_CTX_set_dsa_paramgen_q_bits(setup, DSA_SUBGROUP_BITS) <= 0 ||
        EVP_PKEY_paramgen(setup, &parameters) <= 0)
        return NULL;
    CLEANUP(EVP_PKEY_CTX_free) EVP_PKEY_CTX *generator = EVP_PKEY_CTX_new_from_pkey(NULL, parameters, NULL);
    EVP_PKEY *key = NULL;
    return generator && EVP_PKEY_keygen_init(generator) > 0 && EVP_PKEY_keygen(generator, &key) > 0 ? key : NULL;
}

FUNCTION(certificate_private_key)
{
    struct text kind = call_text(call, 0);
    cleanup_identity struct identity identity = { 0 };
    if (text_is(kind, "rsa") || !kind.length)
        rsa_generate(&identity.key, 1, RSA_KEY_BITS);
    else if (text_is(kind, "dsa"))
        identity.key = generate_dsa_key();
    else if (text_is(kind, "ecdsa"))
        identity.key = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
    else if (text_is(kind, "ed25519"))
        identity.key = EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
    else
        return give(result, value_cstring(arena_printf(call->arena, "Unknown type %.*s", TEXT_ARG(kind))));
    if (!identity.key)
        return openssl_failure("failed to generate private key", error);
    return write_key(result, call->arena, identity.key, error);
}

/* buildCustomCert CERTIFICATE KEY, both in base64. */
FUNCTION(certificate_from_base64)
{
    static const char *const names[] = { [FIELD_CERT] = "certificate", [FIELD_KEY] = "private key" };
    *result = value_struct_new(call->arena, &certificate_type, NULL);
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        cleanup_buffer struct buffer pem = { 0 };
        if (base64_decode(&pem, call_text(call, i), NULL) < 0)
            return error_set(error, "unable to decode base64 %s", names[i]);
        give_buffer(&result->structure->fields[i], call, &pem);
    }
    cleanup_identity struct identity identity = { 0 };
    return read_identity(&identity, *result, error);
}

static void add_name(GENERAL_NAMES *names, int kind, struct text bytes)
{
    ASN1_STRING *string = must_allocate(ASN1_STRING_type_new(kind == GEN_DNS ? V_ASN1_IA5STRING : V_ASN1_OCTET_STRING));
    GENERAL_NAME *name = must_allocate(GENERAL_NAME_new());
    GENERAL_NAME_set0_value(name, kind, string);
    if (!ASN1_STRING_set(string, bytes.data, (int)bytes.length) || !sk_GENERAL_NAME_push(names, name))
        must_allocate(NULL);
}

static int check_is_string(struct value value, struct arena *arena, const char *doing, struct error **error)
{
    struct text text;
    if (value.kind == VALUE_STRING)
        return 0;
    if (cast_to_text(&text, arena, value, error) < 0)
        return -1;
    return error_set(error, "%s: %.*s is not a string", doing, TEXT_ARG(text));
}

static int add_host(GENERAL_NAMES *names, struct arena *arena, struct value value, struct error **error)
{
    if (check_is_string(value, arena, "error processing alternate dns name", error) < 0)
        return -1;
    for (size_t i = 0; i < value.length; i++)
        if (value.data[i] & 0x80)
            return error_set(error, "error creating certificate: x509: %s cannot be encoded as an IA5String",
                             quote_text(arena, value_text(value)));
    add_name(names, GEN_DNS, value_text(value));
    return 0;
}

static int add_address(GENERAL_NAMES *names, struct arena *arena, struct value value, struct error **error)
{
    if (check_is_string(value, arena, "error parsing ip", error) < 0)
        return -1;
    const char *written = arena_string(arena, value_text(value));
    struct in6_addr address;
    struct text bytes = { (const char *)&address, sizeof(address) };
    if (inet_pton(AF_INET, written, &address) == 1)
        bytes.length = sizeof(struct in_addr);
    else if (inet_pton(AF_INET6, written, &address) != 1)
        return error_set(error, "error parsing ip: %s", written);
    else if (IN6_IS_ADDR_V4MAPPED(&address))
        bytes = text_from(bytes, sizeof(address) - sizeof(struct in_addr));
    add_name(names, GEN_IPADD, bytes);
    return 0;
}

static int add_alternative_names(GENERAL_NAMES *names, const struct template_call *call, struct error **error)
{
    const struct list *addresses = call->arguments[1].list, *hosts = call->arguments[2].list;
    for (size_t i = 0; i < hosts->count; i++)
        if (add_host(names, call->arena, hosts->items[i], error) < 0)
            return -1;
    for (size_t i = 0; i < addresses->count; i++)
        if (add_address(names, call->arena, addresses->items[i], error) < 0)
            return -1;
    return 0;
}

/* What a certificate is to say. */
struct request {
    struct text common_name;
    int64_t days;
    bool is_authority;
    GENERAL_NAMES *names;
};

/* Naming the string type also lifts OpenSSL's limit of 64 characters, which the names of services often pass. */
static bool set_subject(X509 *certificate, struct text name)
{
    const unsigned char *bytes = (const unsigned char *)name.data;
    bool printable = ASN1_PRINTABLE_type(bytes, (int)name.length) == V_ASN1_PRINTABLESTRING;
    return !name.length || X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), NID_commonName,
                                                      printable ? V_ASN1_PRINTABLESTRING : V_ASN1_UTF8STRING, bytes,
                                                      (int)name.length, -1, 0);
}

/* Go counts the days in nanoseconds, which wrap around after 292 years. */
static bool set_validity(X509 *certificate, int64_t days)
{
    const int64_t nanoseconds_per_second = 1000 * 1000 * 1000;
    int64_t seconds = (int64_t)((uint64_t)days * 86400 * nanoseconds_per_second) / nanoseconds_per_second;
    time_t now = time(NULL);
    return ASN1_TIME_set(X509_getm_notBefore(certificate), now) &&
           ASN1_TIME_set(X509_getm_notAfter(certificate), now + seconds);
}

static bool set_random_serial(X509 *certificate)
{
    CLEANUP(BN_free) BIGNUM *serial = must_allocate(BN_new());
    return BN_rand(serial, SERIAL_BITS, BN_RAND_TOP_ANY, BN_RAND_BOTTOM_ANY) &&
           BN_to_ASN1_INTEGER(serial, X509_get_serialNumber(certificate));
}

static bool add_extension(X509V3_CTX *context, int id, const char *setting)
{
    CLEANUP(X509_EXTENSION_free) X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, context, id, setting);
    return extension && X509_add_ext(context->subject_cert, extension, -1);
}

static bool add_extensions(X509 *certificate, X509 *issuer, const struct request *request)
{
    X509V3_CTX context = { 0 };
    X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
    bool authority = request->is_authority;
    bool names_issuer = X509_NAME_cmp(X509_get_subject_name(certificate), X509_get_subject_name(issuer)) != 0 &&
                        X509_get0_subject_key_id(issuer);
    bool critical_names = !request->common_name.length;
    return add_extension(&context, NID_key_usage,
                         authority ? "critical,digitalSignature,keyEncipherment,keyCertSign"
                                   : "critical,digitalSignature,keyEncipherment") &&
           add_extension(&context, NID_ext_key_usage, "serverAuth,clientAuth") &&
           add_extension(&context, NID_basic_constraints, authority ? "critical,CA:TRUE" : "critical,CA:FALSE") &&
           (!authority || add_extension(&context, NID_subject_key_identifier, "hash")) &&
           (!names_issuer || add_extension(&context, NID_authority_key_identifier, "keyid")) &&
           (!sk_GENERAL_NAME_num(request->names) ||
            X509_add1_ext_i2d(certificate, NID_subject_alt_name, request->names, critical_names, 0) > 0);
}

static const EVP_MD *digest_for(const EVP_PKEY *key)
{
    int bits = EVP_PKEY_is_a(key, "EC") ? EVP_PKEY_get_bits(key) : 0;
    if (bits > 256)
        return bits > 384 ? EVP_sha512() : EVP_sha384();
    return EVP_PKEY_is_a(key, "ED25519") ? NULL : EVP_sha256();
}

/* A certificate that a template has asked for. Charts often ask at the top of a file and use the answer only under a
 * condition, so the slow part waits until something looks inside. */
struct order {
    struct arena *arena;
    struct request request;
    struct identity subject, given_issuer;
    struct order *issuer_order; /* if the issuer is generated too */
};

static void release_order(void *resource)
{
    struct order *order = resource;
    GENERAL_NAMES_free(order->request.names);
    identity_free(&order->subject);
    identity_free(&order->given_issuer);
}

/* The subject itself, if there is no other. */
static const struct identity *issuer_of(const struct order *order)
{
    if (order->issuer_order)
        return &order->issuer_order->subject;
    return order->given_issuer.key ? &order->given_issuer : &order->subject;
}

static int check_issuer(const struct order *order, struct error **error)
{
    const EVP_PKEY *key = issuer_of(order)->key;
    if (key && EVP_PKEY_is_a(key, "DSA"))
        return error_set(error,
                         "error creating certificate: x509: certificate private key does not implement crypto.Signer");
    if (order->given_issuer.key && !X509_check_private_key(order->given_issuer.certificate, key))
        return error_set(error,
                         "error creating certificate: x509: provided PrivateKey doesn't match parent's PublicKey");
    return 0;
}

static int issue(struct order *order, struct error **error)
{
    struct identity *subject = &order->subject;
    const struct identity *issuer = issuer_of(order);
    const struct request *request = &order->request;
    X509 *certificate = subject->certificate = must_allocate(X509_new());
    if (!X509_set_version(certificate, X509_VERSION_3) || !set_random_serial(certificate) ||
        !set_subject(certificate, request->common_name) || !set_validity(certificate, request->days) ||
        !X509_set_issuer_name(certificate, X509_get_subject_name(issuer->certificate)) ||
        !X509_set_pubkey(certificate, subject->key) || !add_extensions(certificate, issuer->certificate, request) ||
        !X509_sign(certificate, issuer->key, digest_for(issuer->key)))
        return openssl_failure("error creating certificate", error);
    return 0;
}

/* Issues the certificate, after those above it that still wait. Their keys are made together. */
static int fill_order(struct order *order, struct error **error)
{
    struct arena *arena = order->arena;
    VECTOR(struct order *) chain = { 0 };
    size_t keyless = 0;
    for (struct order *link = order; link && !link->subject.certificate; link = link->issuer_order) {
        vector_push(arena, &chain, link);
        keyless += !link->subject.key;
    }
    EVP_PKEY **keys = arena_calloc(arena, keyless, sizeof(EVP_PKEY *));
    bool has_keys = !keyless || rsa_generate(keys, keyless, CERTIFICATE_KEY_BITS);
    vector_each(link, &chain)
        if (!(*link)->subject.key)
            (*link)->subject.key = *keys++;
    if (!has_keys)
        return openssl_failure("error generating rsa key", error);
    while (chain.count)
        if (issue(chain.items[--chain.count], error) < 0)
            return -1;
    return 0;
}

static int finish_certificate(struct value self, struct error **error)
{
    struct order *order = self.structure->data;
    if (self.structure->fields[FIELD_KEY].kind != VALUE_NIL)
        return 0;
    return fill_order(order, error) < 0 ? -1 : write_identity(self, order->arena, &order->subject, error);
}

enum variant_flags { AUTHORITY = 1 << 0, SIGNED = 1 << 1, WITH_KEY = 1 << 2 };

/* NAME [ADDRESSES HOSTS] DAYS [ISSUER] [KEY]. Whatever is wrong with these is found at once, as Helm finds it. */
FUNCTION(certificate_generate)
{
    int flags = call->function->variant;
    struct order *order = arena_make(call->arena, struct order);
    *order = (struct order){
        .arena = call->arena,
        .request = { call_text(call, 0), call_integer(call, flags & AUTHORITY ? 1 : 3), flags & AUTHORITY,
                     must_allocate(GENERAL_NAMES_new()) },
        .issuer_order = flags & SIGNED ? call->arguments[4].structure->data : NULL,
    };
    arena_defer(call->arena, release_order, order);
    if (flags & WITH_KEY && read_key(&order->subject.key, call_text(call, call->count - 1), error) < 0)
        return error_wrap(error, "parsing private key");
    if (flags & SIGNED && !order->issuer_order && read_identity(&order->given_issuer, call->arguments[4], error) < 0)
        return -1;
    if ((!(flags & AUTHORITY) && add_alternative_names(order->request.names, call, error) < 0) ||
        check_issuer(order, error) < 0)
        return -1;
    *result = value_struct_new(call->arena, &certificate_type, order);
    /* A key that was given may be one that cannot sign. */
    return flags & WITH_KEY && !(flags & SIGNED) ? finish_certificate(*result, error) : 0;
}

#define SUBJECT_ARGUMENTS ARG_STRING, ARG_LIST, ARG_LIST, ARG_INT

const struct template_function template_certificate_functions[] = {
    { "buildCustomCert", certificate_from_base64, { ARG_STRING, ARG_STRING } },
    { "genCA", certificate_generate, { ARG_STRING, ARG_INT }, AUTHORITY },
    { "genCAWithKey", certificate_generate, { ARG_STRING, ARG_INT, ARG_STRING }, AUTHORITY | WITH_KEY },
    { "genPrivateKey", certificate_private_key, { ARG_STRING } },
    { "genSelfSignedCert", certificate_generate, { SUBJECT_ARGUMENTS } },
    { "genSelfSignedCertWithKey", certificate_generate, { SUBJECT_ARGUMENTS, ARG_STRING }, WITH_KEY },
    { "genSignedCert", certificate_generate, { SUBJECT_ARGUMENTS, ARG_STRUCT }, SIGNED, &certificate_type },
    { "genSignedCertWithKey",
      certificate_generate,
      { SUBJECT_ARGUMENTS, ARG_STRUCT, ARG_STRING },
      SIGNED | WITH_KEY,
      &certificate_type },
    { 0 },
};
