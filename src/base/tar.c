#include "base/tar.h"

#include <inttypes.h>
#include <stdio.h>

#define BLOCK_SIZE 512

struct header {
    char name[100], mode[8], owner[8], group[8], size[12], modified[12], checksum[8];
    char type;
    char link[100], magic[6], version[2], owner_name[32], group_name[32], device[16], prefix[155], padding[12];
};
_Static_assert(sizeof(struct header) == BLOCK_SIZE, "a header is one block");

#define FIELD(header, field) ((struct text){ (header)->field, sizeof((header)->field) })

/* What a GNU or PAX entry says of the entry after it. */
struct overrides {
    struct text name;
    int64_t size, modified;
    bool has_size, has_modified;
};

static struct text until_nul(struct text field)
{
    return text_slice(field, 0, strnlen(field.data, field.length));
}

/* Octal digits, or GNU's big-endian binary for what those cannot hold. Times before 1970 read as 1970. */
static bool read_number(int64_t *out, struct text field)
{
    const unsigned char first = (unsigned char)field.data[0];
    const bool is_binary = first & 0x80;
    struct text digits = is_binary ? text_from(field, 1) : text_trim(until_nul(field));
    *out = 0;
    if (first == 0xFF)
        return true;
    for (size_t i = 0; i < digits.length; i++) {
        unsigned char digit = (unsigned char)digits.data[i];
        if (*out > INT64_MAX >> 8 || (!is_binary && ascii_digit_value(digit, 8) < 0))
            return false;
        *out = is_binary ? *out * 256 + digit : *out * 8 + (digit - '0');
    }
    return true;
}

/* Old archivers summed the bytes as signed, so either sum will do. */
static bool checksum_matches(const struct header *header)
{
    struct header blanked = *header;
    memset(blanked.checksum, ' ', sizeof(blanked.checksum));
    const unsigned char *bytes = (const unsigned char *)&blanked;
    int64_t stored, sum = 0, high_bytes = 0;
    for (size_t i = 0; i < BLOCK_SIZE; i++) {
        sum += bytes[i];
        high_bytes += bytes[i] >> 7;
    }
    return read_number(&stored, FIELD(header, checksum)) && (stored == sum || stored == sum - 256 * high_bytes);
}

static bool is_end_marker(const struct header *header)
{
    static const struct header zeros;
    return memcmp(header, &zeros, sizeof(zeros)) == 0;
}

static bool apply_pax_record(struct overrides *overrides, struct text key, struct text value)
{
    if (text_is(key, "path")) {
        overrides->name = value;
    } else if (text_is(key, "size")) {
        overrides->has_size = true;
        return text_to_integer(&overrides->size, value) && overrides->size >= 0;
    } else if (text_is(key, "mtime")) {
        struct text seconds;
        overrides->has_modified = text_split(&seconds, &value, '.') && text_to_integer(&overrides->modified, seconds);
    }
    return true;
}

/* Each record is "LENGTH KEY=VALUE\n", where LENGTH counts the whole record. */
static bool read_pax_records(struct overrides *overrides, struct text records)
{
    while (records.length) {
        size_t space = text_find(records, TEXT(" "));
        int64_t length;
        if (space == TEXT_NOT_FOUND || !text_to_integer(&length, text_slice(records, 0, space)) ||
            length < (int64_t)space + 3 || (uint64_t)length > records.length || records.data[length - 1] != '\n')
            return false;
        struct text record = text_slice(records, space + 1, (size_t)length - 1);
        size_t equals = text_find(record, TEXT("="));
        if (equals == TEXT_NOT_FOUND ||
            !apply_pax_record(overrides, text_slice(record, 0, equals), text_from(record, equals + 1)))
            return false;
        records = text_from(records, (size_t)length);
    }
    return true;
}

static struct text header_name(struct arena *arena, const struct header *header)
{
    struct text name = until_nul(FIELD(header, name)), prefix = until_nul(FIELD(header, prefix));
    /* GNU's magic ends in a space, and its headers keep times where the prefix would be. */
    if (memcmp(header->magic, "ustar", sizeof(header->magic)) != 0 || prefix.length == 0)
        return name;
    return text_of(arena_printf(arena, "%.*s/%.*s", TEXT_ARG(prefix), TEXT_ARG(name)));
}

static enum tar_type entry_type(char type, struct text name)
{
    if (type == '5' || (type == '\0' && text_has_suffix(name, TEXT("/"))))
        return TAR_FOLDER;
    return type == '0' || type == '7' || type == '\0' ? TAR_FILE : TAR_OTHER;
}

/* Takes `size` bytes and their padding off the archive. */
static int take_contents(struct text *out, struct text *archive, int64_t size, struct error **error)
{
    if ((uint64_t)size > archive->length)
        return error_set(error, "the tar archive is cut short");
    size_t padded = ((size_t)size + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE;
    *out = text_slice(*archive, 0, (size_t)size);
    *archive = text_from(*archive, MIN(padded, archive->length));
    return 0;
}

int tar_next(struct tar_entry *out, struct text *archive, struct arena *arena, struct error **error)
{
    struct overrides overrides = { 0 };
    while (archive->length) {
        struct text block;
        if (take_contents(&block, archive, BLOCK_SIZE, error) < 0)
            return -1;
        const struct header *header = (const struct header *)block.data;
        if (is_end_marker(header))
            break;

        int64_t size;
        if (!checksum_matches(header) || !read_number(&size, FIELD(header, size)) ||
            !read_number(&out->modified, FIELD(header, modified)))
            return error_set(error, "invalid tar header");
        const bool is_extension = header->type && strchr("xgLK", header->type);
        if (overrides.has_size && !is_extension)
            size = overrides.size;
        /* Links, devices, folders and pipes have no contents, whatever size they claim. */
        if (header->type >= '1' && header->type <= '6')
            size = 0;
        if (take_contents(&out->contents, archive, size, error) < 0)
            return -1;

        if (header->type == 'L')
            overrides.name = until_nul(out->contents);
        if (header->type == 'x' && !read_pax_records(&overrides, out->contents))
            return error_set(error, "invalid PAX record in a tar header");
        if (is_extension)
            continue;

        out->name = overrides.name.length ? overrides.name : header_name(arena, header);
        out->type = entry_type(header->type, out->name);
        int64_t mode;
        out->is_executable = read_number(&mode, FIELD(header, mode)) && (mode & 0111);
        if (overrides.has_modified)
            out->modified = overrides.modified;
        return 1;
    }
    return 0;
}

static void write_number(char *field, size_t width, int64_t number)
{
    const int64_t largest = (INT64_C(1) << 3 * (width - 1)) - 1;
    snprintf(field, width, "%0*" PRIo64, (int)width - 1, (uint64_t)MIN(MAX(number, 0), largest));
}

static void add_entry(struct buffer *archive, char type, const struct tar_entry *entry)
{
    struct header header = { .mode = "0000644", .type = type, .magic = "ustar", .version = { '0', '0' } };
    memcpy(header.name, entry->name.data, MIN(entry->name.length, sizeof(header.name)));
    write_number(header.size, sizeof(header.size), (int64_t)entry->contents.length);
    write_number(header.modified, sizeof(header.modified), entry->modified);

    int64_t sum = 0;
    memset(header.checksum, ' ', sizeof(header.checksum));
    for (size_t i = 0; i < BLOCK_SIZE; i++)
        sum += ((const unsigned char *)&header)[i];
    write_number(header.checksum, sizeof(header.checksum) - 1, sum);

    buffer_add(archive, (struct text){ (const char *)&header, BLOCK_SIZE });
    buffer_add(archive, entry->contents);
    buffer_add_repeated(archive, '\0', -entry->contents.length % BLOCK_SIZE);
}

void tar_add_file(struct buffer *archive, const struct tar_entry *entry)
{
    if (entry->name.length > sizeof(((struct header *)0)->name))
        add_entry(archive, 'L', &(struct tar_entry){ .name = TEXT("././@LongLink"), .contents = entry->name });
    add_entry(archive, '0', entry);
}

void tar_end(struct buffer *archive)
{
    buffer_add_repeated(archive, '\0', (size_t)2 * BLOCK_SIZE);
}
