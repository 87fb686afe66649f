/* Hashing and deriving passwords, and encrypting with one. */
#include "base/encoding.h"
#include "base/libcrypto.h"
#include "base/memory.h"
#include "template/functions/family.h"

#ifdef HAVE_LIBCRYPT
#include <crypt.h>
#endif
#ifdef LIBCRYPT_NAME
#define crypt_gensalt_rn LATE(LIBCRYPT_NAME, crypt_gensalt_rn)
#define crypt_rn LATE(LIBCRYPT_NAME, crypt_rn)
#endif

enum { BCRYPT_COST = 10, BCRYPT_MAX_LENGTH = 72, AES_KEY_SIZE = 32, AES_BLOCK = 16 };

DEFINE_CLEANUP(EVP_CIPHER_CTX, EVP_CIPHER_CTX_free)

#ifdef HAVE_LIBCRYPT
static int add_hash(struct buffer *out, const char *password, struct error **error)
{
    char salt[16], setting[CRYPT_GENSALT_OUTPUT_SIZE];
    random_fill(salt, sizeof(salt));
    cleanup_free struct crypt_data *work = xcalloc(1, sizeof(*work));
    if (!crypt_gensalt_rn("$2b$", BCRYPT_COST, salt, sizeof(salt), setting, sizeof(setting)) ||
        !crypt_rn(password, setting, work, sizeof(*work)))
        return error_set_errno(error, "hashing with libcrypt");
    /* What Go labels 2a is libcrypt's 2b. Its own 2a treats some bytes that are not ASCII differently. */
    buffer_printf(out, "$2a$%s", work->output + strlen("$2b$"));
    return 0;
}
#else
static int add_hash(UNUSED struct buffer *out, UNUSED const char *password, struct error **error)
{
    return error_set(error, "this hookrun was built without bcrypt; install libxcrypt and build it again");
}
#endif

/* As in Helm, a password that is too long gives a complaint in place of the hash. */
static int add_bcrypt(struct buffer *out, struct arena *arena, struct text password, struct error **error)
{
    if (password.length > BCRYPT_MAX_LENGTH) {
        buffer_add(out, TEXT("failed to encrypt string with bcrypt: bcrypt: password length exceeds 72 bytes"));
        return 0;
    }
    if (text_contains_byte(password, '\0'))
        return error_set(error, "a password for bcrypt cannot hold a NUL byte");
    return add_hash(out, arena_string(arena, password), error);
}

FUNCTION(password_bcrypt)
{
    cleanup_buffer struct buffer out = { 0 };
    return add_bcrypt(&out, call->arena, call_text(call, 0), error) < 0 ? -1 : give_buffer(result, call, &out);
}

FUNCTION(password_htpasswd)
{
    cleanup_buffer struct buffer out = { 0 };
    struct text user = call_text(call, 0);
    if (text_contains_byte(user, ':')) {
        buffer_add(&out, TEXT("invalid username: "));
        buffer_add(&out, user);
        return give_buffer(result, call, &out);
    }
    buffer_add(&out, user);
    buffer_add_byte(&out, ':');
    return add_bcrypt(&out, call->arena, call_text(call, 1), error) < 0 ? -1 : give_buffer(result, call, &out);
}

/* The patterns and alphabets of the Master Password algorithm. The patterns of a kind are all of one length. */
static const struct password_kind {
    const char *name;
    size_t length;
    const char *patterns;
} password_kinds[] = {
    { "maximum", 20, "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno " },
    { "long", 14,
      "CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno CvcvnoCvccCvcv "
      "CvcvCvccnoCvcv CvcvCvccCvcvno CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno CvccnoCvccCvcv CvccCvccnoCvcv "
      "CvccCvccCvcvno CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno " },
    { "medium", 8, "CvcnoCvc CvcCvcno " },
    { "short", 4, "Cvcn " },
    { "basic", 8, "aaanaaan aannaaan aaannaaa " },
    { "pin", 4, "nnnn " },
    { 0 },
};

#define MASTER_LETTERS "AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz"

static const char *const alphabets[] = {
    ['C'] = "BCDFGHJKLMNPQRSTVWXYZ",
    ['a'] = MASTER_LETTERS,
    ['c'] = "bcdfghjklmnpqrstvwxyz",
    ['n'] = "0123456789",
    ['o'] = "@&%?,=[]_:-+*$#!'^~;()/.",
    ['v'] = "aeiou",
    ['x'] = (MASTER_LETTERS "0123456789!@#$%^&*()"),
};

static void add_big_endian(struct buffer *out, uint32_t number)
{
    for (int shift = 24; shift >= 0; shift -= 8)
        buffer_add_byte(out, (char)(number >> shift));
}

static void add_scoped_name(struct buffer *out, struct text name)
{
    buffer_add(out, TEXT("com.lyndir.masterpassword"));
    add_big_endian(out, name.length);
    buffer_add(out, name);
}

/* derivePassword COUNTER KIND PASSWORD USER SITE */
FUNCTION(password_derive)
{
    const struct password_kind *kind = password_kinds;
    while (kind->name && !text_is(call_text(call, 1), kind->name))
        kind++;
    if (!kind->name)
        return give(result, value_cstring(arena_printf(call->arena, "cannot find password template %.*s",
                                                       TEXT_ARG(call_text(call, 1)))));

    cleanup_buffer struct buffer user = { 0 }, site = { 0 }, out = { 0 };
    add_scoped_name(&user, call_text(call, 3));
    add_scoped_name(&site, call_text(call, 4));
    add_big_endian(&site, call_integer(call, 0));
    struct text password = call_text(call, 2);
    unsigned char key[64], seed[EVP_MAX_MD_SIZE];
    if (!EVP_PBE_scrypt(password.data, password.length, (unsigned char *)user.data, user.length, 32768, 8, 2, 64 * MIB,
                        key, sizeof(key)) ||
        !HMAC(EVP_sha256(), key, sizeof(key), (unsigned char *)site.data, site.length, seed, NULL))
        return error_set(error, "OpenSSL could not run scrypt");

    size_t stride = kind->length + 1;
    const char *pattern = kind->patterns + seed[0] % (strlen(kind->patterns) / stride) * stride;
    for (size_t i = 0; i < kind->length; i++) {
        const char *alphabet = alphabets[(size_t)pattern[i]];
        buffer_add_byte(&out, alphabet[seed[i + 1] % strlen(alphabet)]);
    }
    return give_buffer(result, call, &out);
}

enum direction { DECRYPT, ENCRYPT };

/* AES-256-CBC in place, on whole blocks of which the first is the IV. The key is the password, cut or filled with
 * zeros. */
static int run_cipher(struct buffer *message, struct text password, enum direction direction, struct error **error)
{
    unsigned char key[AES_KEY_SIZE] = { 0 };
    memcpy(key, password.data, MIN(password.length, sizeof(key)));
    unsigned char *iv = (unsigned char *)message->data;
    int length = (int)message->length - AES_BLOCK;
    CLEANUP(EVP_CIPHER_CTX_free) EVP_CIPHER_CTX *cipher = must_allocate(EVP_CIPHER_CTX_new());
    if (!EVP_CipherInit_ex(cipher, EVP_aes_256_cbc(), NULL, key, iv, direction) ||
        !EVP_CIPHER_CTX_set_padding(cipher, 0) ||
        !EVP_CipherUpdate(cipher, iv + AES_BLOCK, &length, iv + AES_BLOCK, length))
        return error_set(error, "OpenSSL could not run AES");
    return 0;
}

FUNCTION(password_encrypt)
{
    struct text plain = call_text(call, 1);
    if (!plain.length)
        return give_text(result, plain);
    cleanup_buffer struct buffer message = { 0 }, out = { 0 };
    buffer_add_repeated(&message, 0, AES_BLOCK);
    random_fill(message.data, AES_BLOCK);
    buffer_add(&message, plain);
    size_t padding = AES_BLOCK - plain.length % AES_BLOCK;
    buffer_add_repeated(&message, (char)padding, padding);
    if (run_cipher(&message, call_text(call, 0), ENCRYPT, error) < 0)
        return -1;
    base64_encode(&out, buffer_text(&message));
    return give_buffer(result, call, &out);
}

/* Sprig trusts the last byte to tell the padding, so a wrong password may give noise and no error. */
FUNCTION(password_decrypt)
{
    if (!call_text(call, 1).length)
        return give_text(result, TEXT(""));
    cleanup_buffer struct buffer message = { 0 };
    if (base64_decode(&message, call_text(call, 1), error) < 0)
        return -1;
    if (message.length <= AES_BLOCK || message.length % AES_BLOCK)
        return error_set(error, "crypto/cipher: input not full blocks");
    if (run_cipher(&message, call_text(call, 0), DECRYPT, error) < 0)
        return -1;
    buffer_consume(&message, AES_BLOCK);
    size_t padding = (uint8_t)message.data[message.length - 1];
    if (padding > message.length)
        return error_set(error, "runtime error: slice bounds out of range [:-%zu]", padding - message.length);
    message.length -= padding;
    return give_buffer(result, call, &message);
}

const struct template_function template_password_functions[] = {
    { "bcrypt", password_bcrypt, { ARG_STRING } },
    { "decryptAES", password_decrypt, { ARG_STRING, ARG_STRING } },
    { "derivePassword", password_derive, { ARG_UINT32, ARG_STRING, ARG_STRING, ARG_STRING, ARG_STRING } },
    { "encryptAES", password_encrypt, { ARG_STRING, ARG_STRING } },
    { "htpasswd", password_htpasswd, { ARG_STRING, ARG_STRING } },
    { 0 },
};
