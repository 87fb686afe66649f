/* Semantic versions, and the methods of the object that `semver` gives. */
#include "gocompat/quote.h"
#include "gocompat/semver.h"
#include "template/functions/family.h"

#include <inttypes.h>

/* `semver` gives a pointer. The methods that make a new version give a plain struct, which has fewer methods. */
static const struct value_type version_pointer_type, version_type;

enum part { MAJOR, MINOR, PATCH, PRERELEASE, METADATA };

static const struct semver *version_of(struct value value)
{
    return value.structure->data;
}

static void version_format(struct buffer *out, struct value self)
{
    semver_format(out, version_of(self));
}

static void version_format_go(struct buffer *out, struct value self)
{
    const struct semver *version = version_of(self);
    buffer_printf(out, "%ssemver.Version{major:0x%" PRIx64 ", minor:0x%" PRIx64 ", patch:0x%" PRIx64 ", pre:",
                  self.structure->type == &version_pointer_type ? "&" : "", version->major, version->minor,
                  version->patch);
    quote_add(out, version->prerelease, '"');
    buffer_add_string(out, ", metadata:");
    quote_add(out, version->metadata, '"');
    buffer_add_string(out, ", original:");
    quote_add(out, version->original, '"');
    buffer_add_byte(out, '}');
}

static struct value version_marshal(struct arena *arena, struct value self)
{
    cleanup_buffer struct buffer out = { 0 };
    version_format(&out, self);
    return value_string(buffer_finish(&out, arena));
}

static int give_version(struct value *result, const struct template_call *call, const struct value_type *type,
                        struct semver version)
{
    struct semver *kept = arena_make(call->arena, struct semver);
    *kept = version;
    if (type == &version_type) {
        cleanup_buffer struct buffer original = { 0 };
        buffer_add_string(&original, text_has_prefix(version_of(call->self)->original, TEXT("v")) ? "v" : "");
        semver_format(&original, &version);
        kept->original = buffer_finish(&original, call->arena);
    }
    return give(result, value_struct_new(call->arena, type, kept));
}

FUNCTION(version_parse)
{
    struct semver version;
    if (semver_parse(&version, call_text(call, 0), error) < 0)
        return -1;
    return give_version(result, call, &version_pointer_type, version);
}

/* If both are malformed, the complaint is about the range. */
FUNCTION(version_in_range)
{
    struct semver version = { 0 };
    bool parsed = semver_parse(&version, call_text(call, 1), NULL) == 0;
    *result = value_bool(false);
    if (semver_matches(&result->boolean, call_text(call, 0), &version, error) < 0)
        return -1;
    return parsed ? 0 : semver_parse(&version, call_text(call, 1), error);
}

FUNCTION(version_original)
{
    return give_text(result, version_of(call->self)->original);
}

FUNCTION(version_part)
{
    const struct semver *version = version_of(call->self);
    enum part part = call->function->variant;
    if (part >= PRERELEASE)
        return give_text(result, part == PRERELEASE ? version->prerelease : version->metadata);
    const uint64_t numbers[] = { version->major, version->minor, version->patch };
    return give(result, (struct value){ .kind = VALUE_INT, .int_type = GO_UINT64, .integer = (int64_t)numbers[part] });
}

/* The next patch of a prerelease is its release. */
FUNCTION(version_increment)
{
    static const char *const names[] = { "major", "minor", "patch" };
    const struct semver *version = version_of(call->self);
    enum part part = call->function->variant;
    uint64_t numbers[] = { version->major, part >= MINOR ? version->minor : 0, part == PATCH ? version->patch : 0 };
    if ((part != PATCH || !version->prerelease.length) && ++numbers[part] == 0)
        return error_set(error, "%s version increment would overflow uint64", names[part]);
    return give_version(result, call, &version_type, (struct semver){ numbers[MAJOR], numbers[MINOR], numbers[PATCH] });
}

FUNCTION(version_set_suffix)
{
    struct semver version = *version_of(call->self);
    bool prerelease = call->function->variant == PRERELEASE;
    if ((prerelease ? semver_check_prerelease : semver_check_metadata)(call_text(call, 0), error) < 0)
        return -1;
    *(prerelease ? &version.prerelease : &version.metadata) = call_text(call, 0);
    return give_version(result, call, &version_type, version);
}

FUNCTION(version_compare)
{
    if (call->arguments[0].kind != VALUE_STRUCT)
        return error_set(error, NIL_DEREFERENCE);
    return give(result, value_int(semver_compare(version_of(call->self), version_of(call->arguments[0]))));
}

enum outcomes { LESS = 1 << 0, SAME = 1 << 1, GREATER = 1 << 2 };

FUNCTION(version_relates)
{
    if (version_compare(result, call, error) < 0)
        return -1;
    return give(result, value_bool(call->function->variant & 1 << (result->integer + 1)));
}

enum { POINTER_ONLY_METHODS = 7 };

static const struct template_function version_methods[] = {
    { "Compare", version_compare, { ARG_STRUCT }, 0, &version_pointer_type },
    { "Equal", version_relates, { ARG_STRUCT }, SAME, &version_pointer_type },
    { "GreaterThan", version_relates, { ARG_STRUCT }, GREATER, &version_pointer_type },
    { "GreaterThanEqual", version_relates, { ARG_STRUCT }, GREATER | SAME, &version_pointer_type },
    { "LessThan", version_relates, { ARG_STRUCT }, LESS, &version_pointer_type },
    { "LessThanEqual", version_relates, { ARG_STRUCT }, LESS | SAME, &version_pointer_type },
    { "Original", version_original },
    [POINTER_ONLY_METHODS] = { "IncMajor", version_increment, { 0 }, MAJOR },
    { "IncMinor", version_increment, { 0 }, MINOR },
    { "IncPatch", version_increment, { 0 }, PATCH },
    { "Major", version_part, { 0 }, MAJOR },
    { "Metadata", version_part, { 0 }, METADATA },
    { "Minor", version_part, { 0 }, MINOR },
    { "Patch", version_part, { 0 }, PATCH },
    { "Prerelease", version_part, { 0 }, PRERELEASE },
    { "SetMetadata", version_set_suffix, { ARG_STRING }, METADATA },
    { "SetPrerelease", version_set_suffix, { ARG_STRING }, PRERELEASE },
    { "String", method_string },
    { 0 },
};

static const struct value_type version_pointer_type = {
    .name = "*semver.Version",
    .kind = "ptr",
    .methods = version_methods,
    .format = version_format,
    .format_go = version_format_go,
    .marshal = version_marshal,
};

static const struct value_type version_type = {
    .name = "semver.Version",
    .kind = "struct",
    .methods = version_methods + POINTER_ONLY_METHODS,
    .format = version_format,
    .format_go = version_format_go,
    .marshal = version_marshal,
};

const struct template_function template_version_functions[] = {
    { "semver", version_parse, { ARG_STRING } },
    { "semverCompare", version_in_range, { ARG_STRING, ARG_STRING } },
    { 0 },
};
