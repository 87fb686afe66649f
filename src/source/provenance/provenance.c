#include "source/provenance/provenance.h"

#include "base/file.h"
#include "base/process.h"
#include "source/package.h"
#include "source/provenance/gnupg.h"
#include "value/yaml.h"

/* Between the chart's metadata and the digests. OpenPGP would escape YAML's usual three dashes. */
#define SEPARATOR TEXT("\n...\n")

/* Helm knows only pubring.gpg, which GnuPG has not written since 2.1. */
static const char *choose_keyring(struct arena *arena, const char *given)
{
    if (is_given(given))
        return given;
    const char *folder = environment_get("GNUPGHOME"), *home = environment_get("HOME");
    if (!folder)
        folder = path_join(arena, home ? home : ".", ".gnupg");
    const char *legacy = path_join(arena, folder, "pubring.gpg"), *keybox = path_join(arena, folder, "pubring.kbx");
    return !file_exists(legacy) && file_exists(keybox) ? keybox : legacy;
}

int provenance_sign(struct text *out, struct arena *arena, const struct chart *chart, struct text archive,
                    const struct signing_key *key, struct error **error)
{
    struct map *files = map_new(arena), *digests = map_new(arena);
    map_set(files, text_of(package_file_name(arena, chart)), value_cstring(digest_of(arena, archive)));
    map_set(digests, TEXT("files"), value_map(files));

    cleanup_buffer struct buffer message = { 0 };
    if (yaml_write(&message, value_map(chart->metadata), YAML_PLAIN, error) < 0)
        return -1;
    buffer_add(&message, SEPARATOR);
    if (yaml_write(&message, value_map(digests), YAML_PLAIN, error) < 0)
        return -1;

    struct signing_key chosen = *key;
    chosen.keyring = choose_keyring(arena, key->keyring);
    return gnupg_sign(out, arena, buffer_text(&message), &chosen, error);
}

const char *provenance_find_digest(struct arena *arena, struct text message, const char *file_name)
{
    cleanup_buffer struct buffer lines = { 0 };
    buffer_add_replacing(&lines, message, TEXT("\r\n"), TEXT("\n"));
    const size_t end_of_metadata = text_find(buffer_text(&lines), SEPARATOR);
    struct value digests;
    if (end_of_metadata == TEXT_NOT_FOUND ||
        yaml_read(&digests, arena, text_from(buffer_text(&lines), end_of_metadata + SEPARATOR.length), NULL, NULL) < 0)
        return NULL;
    struct value files = value_at(digests, "files");
    struct text digest = files.kind == VALUE_MAP ? value_text(map_get(files.map, file_name)) : TEXT("");
    return digest.length ? arena_string(arena, digest) : NULL;
}

static int verify(struct verification *out, struct arena *arena, const struct archive *archive, const char *keyring,
                  struct error **error)
{
    struct text message;
    if (archive->why_unsigned)
        return error_set(error, "it has no provenance file: %s", archive->why_unsigned);
    if (gnupg_verify(&message, out, arena, archive->provenance, choose_keyring(arena, keyring), error) < 0)
        return -1;

    const char *signed_digest = provenance_find_digest(arena, message, archive->file_name);
    out->digest = digest_of(arena, archive->bytes);
    if (!signed_digest)
        return error_set(error, "the signature is for another file: was the archive renamed?");
    if (!digest_equal(signed_digest, out->digest))
        return error_set_code(error, ERROR_CORRUPT, "sha256 sum does not match: %s was signed, but the archive is %s",
                              signed_digest, out->digest);
    return 0;
}

int provenance_verify(struct verification *out, struct arena *arena, const struct archive *archive, const char *keyring,
                      struct error **error)
{
    return verify(out, arena, archive, keyring, error) < 0 ? error_wrap(error, "verifying %s", archive->file_name) : 0;
}
