#include "source/provenance/gnupg.h"

#include "base/file.h"
#include "base/process.h"
#include "gocompat/uri.h"

#define KEYRING_LIMIT (256 * MIB)
#define MESSAGE_LIMIT (16 * MIB)

struct gnupg {
    struct arena *arena;
    const char *home;
    bool has_secrets;   /* only then is GnuPG's agent needed */
    struct text input;  /* for the next run */
    struct text output; /* of the latest, with its status lines */
};

static const char *in_home(const struct gnupg *gnupg, const char *name)
{
    return path_join(gnupg->arena, gnupg->home, name);
}

/* What follows the keyword on the first status line that has it. NULL if none does. */
static const char *find_status(const struct gnupg *gnupg, const char *keyword)
{
    const struct text prefix = text_of(arena_printf(gnupg->arena, "[GNUPG:] %s ", keyword));
    for (struct text rest = gnupg->output, line; text_split(&line, &rest, '\n');) {
        if (text_take(&line, prefix))
            return arena_string(gnupg->arena, line);
    }
    return NULL;
}

/* Each line of the log starts with "DATE TIME gpg[PID] ". */
static const char *last_complaint(const struct gnupg *gnupg)
{
    struct text log = TEXT(""), last = TEXT("it gives no reason");
    file_read(&log, gnupg->arena, in_home(gnupg, "log"), MESSAGE_LIMIT, NULL);
    for (struct text line, start; text_split(&line, &log, '\n');) {
        if (text_split(&start, &line, ']') && line.length)
            last = text_trim(line);
    }
    return arena_string(gnupg->arena, last);
}

/* `words` ends with NULL. */
static int run(struct gnupg *gnupg, const char *const *words, struct error **error)
{
    const char *places[] = { "gpg", "--homedir", gnupg->home, "--log-file", in_home(gnupg, "log"), "--status-fd=1" };
    const char *manners[] = { "--no-options", "--batch", "--with-colons", "--trust-model=always", "--disable-dirmngr" };
    struct process gpg = { .input = gnupg->input, .output_limit = MESSAGE_LIMIT };
    strings_add(gnupg->arena, &gpg.arguments, places, ARRAY_LENGTH(places));
    strings_add(gnupg->arena, &gpg.arguments, manners, ARRAY_LENGTH(manners));
    vector_push(gnupg->arena, &gpg.arguments, gnupg->has_secrets ? "--pinentry-mode=loopback" : "--no-autostart");
    for (; *words; words++)
        vector_push(gnupg->arena, &gpg.arguments, *words);

    cleanup_buffer struct buffer output = { 0 };
    cleanup_error struct error *failure = NULL;
    process_run(&output, &gpg, &failure);
    gnupg->output = buffer_finish(&output, gnupg->arena);
    if (error_is(failure, ERROR_NOT_FOUND))
        return error_set_code(error, ERROR_NOT_FOUND, "signatures need GnuPG: install it, so that gpg is on PATH");
    return failure ? error_set(error, "gpg failed: %s", last_complaint(gnupg)) : 0;
}
#define RUN(gnupg, error, ...) run(gnupg, (const char *const[]){ __VA_ARGS__, NULL }, error)

static bool is_keybox(struct text keyring)
{
    return keyring.length > 8 && text_has_prefix(text_from(keyring, 8), TEXT("KBXf"));
}

static int load_keyring(struct gnupg *gnupg, const char *path, struct error **error)
{
    struct text keyring;
    if (file_read(&keyring, gnupg->arena, path, KEYRING_LIMIT, error) < 0) {
        error_append(error, "; name a file of keys with --keyring");
        return error_wrap(error, "failed to load keyring");
    }
    if (is_keybox(keyring))
        return file_write(in_home(gnupg, "pubring.kbx"), keyring, 0600, error);

    /* gpg fails if it has to skip any key, but the others will do. */
    cleanup_error struct error *failure = NULL;
    gnupg->input = keyring;
    RUN(gnupg, &failure, "--import");
    if (find_status(gnupg, "IMPORT_OK"))
        return 0;
    if (error_is(failure, ERROR_NOT_FOUND))
        return error_take(error, &failure);
    return error_set(error, "%s holds no OpenPGP keys: write it with gpg --export%s", path,
                     gnupg->has_secrets ? "-secret-keys" : "");
}

/* Left alone, the agent would hold on to the keys where it cannot notice that its home is gone. */
static void stop_agent(void *context)
{
    const struct gnupg *gnupg = context;
    const char *words[] = { "gpgconf", "--homedir", gnupg->home, "--kill", "gpg-agent" };
    cleanup_buffer struct buffer output = { 0 };
    process_run(&output, &(struct process){ { words, ARRAY_LENGTH(words) } }, NULL);
}

/* The home lasts as long as `arena`. */
static int open_home(struct gnupg **out, struct arena *arena, const char *keyring, bool has_secrets,
                     struct error **error)
{
    *out = arena_make(arena, struct gnupg);
    **out = (struct gnupg){ arena, .has_secrets = has_secrets };
    if (folder_create_temporary(&(*out)->home, arena, error) < 0)
        return -1;
    if (has_secrets) {
        arena_defer(arena, stop_agent, *out);
        /* By default the agent spends seconds on encrypting its copy of a key, which is about to be removed. */
        if (file_write(in_home(*out, "gpg-agent.conf"), TEXT("s2k-count 65536\n"), 0600, error) < 0)
            return -1;
    }
    return load_keyring(*out, keyring, error);
}

static size_t count_secret_keys(struct gnupg *gnupg, const char *name)
{
    size_t count = 0;
    RUN(gnupg, NULL, "--list-secret-keys", "--", name);
    for (struct text rest = gnupg->output, line; text_split(&line, &rest, '\n');)
        count += text_has_prefix(line, TEXT("sec:"));
    return count;
}

/* A key with exactly that name comes before those that only hold it. */
static int choose_key(const char **out, struct gnupg *gnupg, const struct signing_key *key, struct error **error)
{
    *out = arena_printf(gnupg->arena, "=%s", key->name);
    size_t count = count_secret_keys(gnupg, *out);
    if (!count) {
        *out = key->name;
        count = count_secret_keys(gnupg, *out);
    }
    if (count > 1)
        return error_set(error, "more than one key in %s matches \"%s\": give its whole name, or its fingerprint",
                         key->keyring, key->name);
    if (!count)
        return error_set(error, "private key not found: %s has none for \"%s\"; write it with gpg --export-secret-keys",
                         key->keyring, key->name);
    return 0;
}

/* Status lines give libgpg-error's codes, in the low bits of a number. */
static bool lacked_passphrase(const struct gnupg *gnupg)
{
    enum { BAD_PASSPHRASE = 11, NO_PASSPHRASE = 177, CODE_MASK = 0xFFFF };
    int64_t code = 0;
    text_to_integer(&code, text_of(find_status(gnupg, "FAILURE sign")));
    return (code & CODE_MASK) == BAD_PASSPHRASE || (code & CODE_MASK) == NO_PASSPHRASE;
}

int gnupg_sign(struct text *out, struct arena *arena, struct text message, const struct signing_key *key,
               struct error **error)
{
    cleanup_arena struct arena *scratch = arena_new();
    struct gnupg *gnupg;
    const char *user;
    if (open_home(&gnupg, scratch, key->keyring, true, error) < 0 || choose_key(&user, gnupg, key, error) < 0 ||
        file_write(in_home(gnupg, "message"), message, 0600, error) < 0)
        return -1;

    cleanup_error struct error *failure = NULL;
    gnupg->input = text_of(key->passphrase);
    if (RUN(gnupg, &failure, "--passphrase-fd=0", "--digest-algo=SHA512", "--local-user", user, "--output",
            in_home(gnupg, "signed"), "--clearsign", in_home(gnupg, "message")) == 0)
        return file_read(out, arena, in_home(gnupg, "signed"), MESSAGE_LIMIT, error);
    if (lacked_passphrase(gnupg))
        return error_set_code(error, ERROR_FORBIDDEN, "the passphrase of key \"%s\" is %s", key->name,
                              gnupg->input.length ? "wrong" : "needed: give it with --passphrase-file");
    return error_take(error, &failure);
}

/* Each of these statuses goes on with the ID of the key. */
static const struct {
    const char *status, *problem;
} refusals[] = {
    { "NO_PUBKEY", "is not in the keyring: add it, or name another file with --keyring" },
    { "BADSIG", "did not sign this text: the provenance file has been changed" },
    { "REVKEYSIG", "has been revoked" },
    { "EXPKEYSIG", "has expired: get a newer copy of it" },
    { "EXPSIG", "made a signature that has expired" },
};

/* gpg is content with a key that has expired or been revoked, so its exit status is not enough. */
static int check_statuses(const struct gnupg *gnupg, struct error **error)
{
    for (size_t i = 0; i < ARRAY_LENGTH(refusals); i++) {
        const char *key = find_status(gnupg, refusals[i].status);
        if (key)
            return error_set(error, "the signing key %.*s %s", (int)strcspn(key, " "), key, refusals[i].problem);
    }
    return 0;
}

/* The checksum that ends an armor is optional, and Helm 4 leaves it out, but gpg 2.2 then reads past the end. So it
 * gets one to ignore. The signature covers all that a checksum would. */
static struct text with_checksum(struct arena *arena, struct text document)
{
    const size_t end = text_find(document, TEXT("\n-----END PGP SIGNATURE-----"));
    if (end == TEXT_NOT_FOUND)
        return document;
    const struct text before = text_trim_end(text_slice(document, 0, end));
    if (text_has_prefix(text_from(before, before.length - MIN(before.length, strlen("\n=AAAA"))), TEXT("\n=")))
        return document;

    cleanup_buffer struct buffer mended = { 0 };
    buffer_add(&mended, before);
    buffer_add_string(&mended, "\n=AAAA");
    buffer_add(&mended, text_from(document, end));
    return buffer_finish(&mended, arena);
}

int gnupg_verify(struct text *message, struct verification *verification, struct arena *arena, struct text document,
                 const char *keyring, struct error **error)
{
    cleanup_arena struct arena *scratch = arena_new();
    cleanup_error struct error *failure = NULL;
    struct gnupg *gnupg;
    if (open_home(&gnupg, scratch, keyring, false, error) < 0)
        return -1;

    gnupg->input = with_checksum(scratch, document);
    RUN(gnupg, &failure, "--ignore-crc-error", arena_printf(scratch, "--max-output=%zu", MESSAGE_LIMIT), "--output",
        in_home(gnupg, "message"), "--verify");
    if (check_statuses(gnupg, error) < 0)
        return -1;

    /* "GOODSIG ID NAME", and "VALIDSIG ... FINGERPRINT" of the primary key. */
    const char *good = find_status(gnupg, "GOODSIG"), *valid = find_status(gnupg, "VALIDSIG");
    if (failure || !good || !valid || !strchr(good, ' ') || !strchr(valid, ' '))
        return error_set(error, "the provenance file is damaged: gpg finds no sound signature in it");
    verification->signer = uri_decode(arena, text_of(strchr(good, ' ') + 1)).data;
    verification->fingerprint = arena_strdup(arena, strrchr(valid, ' ') + 1);
    return file_read(message, arena, in_home(gnupg, "message"), MESSAGE_LIMIT, error);
}
