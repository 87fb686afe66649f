#include "release/saved/envelope.h"

#include "base/encoding.h"
#include "base/libcrypto.h"

#include <limits.h>

#define MAGIC "hookrun-plan "
#define FORMAT 1
#define PLAIN "plain"
#define ENCRYPTED "aes-256-gcm"
#define DIGEST_DIGITS 64

/* All of these are part of the format. */
#define SALT_SIZE 16
#define NONCE_SIZE 12
#define TAG_SIZE 16
#define KEY_SIZE 32
#define KEY_ROUNDS 600000 /* the key may be a passphrase */

DEFINE_CLEANUP(EVP_CIPHER_CTX, EVP_CIPHER_CTX_free)

enum direction { DECRYPT, ENCRYPT };

/* What comes before the ciphertext. */
struct preamble {
    unsigned char salt[SALT_SIZE], nonce[NONCE_SIZE], tag[TAG_SIZE];
};

/* Encrypting fills in the tag, and decrypting checks it. `out` has room for as many bytes as `in`. */
static bool run_cipher(char *out, struct preamble *preamble, struct text in, const char *passphrase,
                       enum direction direction)
{
    const struct text heading = TEXT(MAGIC "1 " ENCRYPTED);
    CLEANUP(EVP_CIPHER_CTX_free) EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    unsigned char key[KEY_SIZE], nothing[1];
    int length;
    bool has_begun = cipher && in.length <= INT_MAX &&
                     PKCS5_PBKDF2_HMAC(passphrase, (int)strlen(passphrase), preamble->salt, SALT_SIZE, KEY_ROUNDS,
                                       EVP_sha256(), KEY_SIZE, key) &&
                     EVP_CipherInit_ex(cipher, EVP_aes_256_gcm(), NULL, key, preamble->nonce, direction == ENCRYPT);
    OPENSSL_cleanse(key, sizeof key);
    return has_begun &&
           EVP_CipherUpdate(cipher, NULL, &length, (const unsigned char *)heading.data, (int)heading.length) &&
           EVP_CipherUpdate(cipher, (unsigned char *)out, &length, (const unsigned char *)in.data, (int)in.length) &&
           (direction == ENCRYPT || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_SET_TAG, TAG_SIZE, preamble->tag) > 0) &&
           EVP_CipherFinal_ex(cipher, nothing, &length) &&
           (direction == DECRYPT || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_GET_TAG, TAG_SIZE, preamble->tag) > 0);
}

static int add_encrypted(struct buffer *out, struct text contents, const char *key, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    struct preamble preamble;
    char *sealed = arena_alloc(arena, sizeof preamble + contents.length);
    random_fill(&preamble, sizeof preamble);
    if (!run_cipher(sealed + sizeof preamble, &preamble, contents, key, ENCRYPT))
        return error_set(error, "libcrypto cannot encrypt with AES-256-GCM");
    memcpy(sealed, &preamble, sizeof preamble);
    base64_encode(out, (struct text){ sealed, sizeof preamble + contents.length });
    buffer_add_byte(out, '\n');
    return 0;
}

int envelope_seal(struct buffer *out, struct text contents, const char *key, struct error **error)
{
    cleanup_buffer struct buffer encrypted = { 0 };
    if (key && add_encrypted(&encrypted, contents, key, error) < 0)
        return -1;
    struct text body = key ? buffer_text(&encrypted) : contents;
    buffer_printf(out, MAGIC "%d %s %zu ", FORMAT, key ? ENCRYPTED : PLAIN, body.length);
    sha256_hex(out, body);
    buffer_add_byte(out, '\n');
    buffer_add(out, body);
    return 0;
}

static int refuse_damaged(const char *how, struct error **error)
{
    return error_set_code(error, ERROR_CORRUPT, "it has been %s; copy it again, or make a new plan", how);
}

static int decrypt(struct text *contents, struct arena *arena, struct text body, const char *key, struct error **error)
{
    cleanup_buffer struct buffer sealed = { 0 };
    struct preamble preamble;
    if (base64_decode(&sealed, body, NULL) < 0 || sealed.length < sizeof preamble)
        return refuse_damaged("altered", error);
    memcpy(&preamble, sealed.data, sizeof preamble);
    struct text ciphertext = text_from(buffer_text(&sealed), sizeof preamble);
    char *plain = arena_calloc(arena, ciphertext.length + 1, 1);
    if (!run_cipher(plain, &preamble, ciphertext, key, DECRYPT))
        return error_set(error, "it was encrypted with another " PLAN_KEY_VARIABLE ", or has been altered");
    *contents = (struct text){ plain, ciphertext.length };
    return 0;
}

/* Takes the first line off *rest, and checks what follows against it. */
static int take_heading(bool *is_encrypted, struct text *rest, struct error **error)
{
    int64_t format = 0, length;
    bool has_line = text_contains_byte(*rest, '\n');
    if (!text_take(rest, TEXT(MAGIC)))
        return text_has_prefix(TEXT(MAGIC), *rest)
                   ? refuse_damaged("truncated", error)
                   : error_set(error, "it is not a plan; make one with `hookrun plan --out FILE`");
    struct text digits = text_take_digits(rest);
    if (text_to_integer(&format, digits) && format > FORMAT)
        return error_set(error, "it has format %.*s, and this hookrun reads up to %d; apply it with a newer hookrun",
                         TEXT_ARG(digits), FORMAT);
    if (!has_line)
        return refuse_damaged("truncated", error);

    *is_encrypted = text_take(rest, TEXT(" " ENCRYPTED " "));
    if (format != FORMAT || !(*is_encrypted || text_take(rest, TEXT(" " PLAIN " "))) ||
        !text_to_integer(&length, text_take_digits(rest)) || !text_take_byte(rest, ' '))
        return refuse_damaged("altered", error);
    struct text stated = text_take_span(rest, TEXT(ASCII_DIGITS "abcdef"));
    if (stated.length != DIGEST_DIGITS || !text_take_byte(rest, '\n'))
        return refuse_damaged("altered", error);

    cleanup_buffer struct buffer digest = { 0 };
    sha256_hex(&digest, *rest);
    if (text_equal(stated, buffer_text(&digest)))
        return rest->length == (uint64_t)length ? 0 : refuse_damaged("altered", error);
    return refuse_damaged(rest->length < (uint64_t)length ? "truncated or altered" : "altered", error);
}

int envelope_open(struct text *contents, struct arena *arena, struct text file, const char *key, struct error **error)
{
    bool is_encrypted = false;
    if (take_heading(&is_encrypted, &file, error) < 0)
        return -1;
    if (is_encrypted && !key)
        return error_set(error, "it is encrypted; set " PLAN_KEY_VARIABLE " as it was for `hookrun plan`");
    if (!is_encrypted && key)
        return error_set(error, "it is not encrypted, so anyone could have made it, and " PLAN_KEY_VARIABLE
                                " is set; make the plan with that key too");
    *contents = file;
    return key ? decrypt(contents, arena, file, key, error) : 0;
}
