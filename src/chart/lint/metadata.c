/* The rules for Chart.yaml. */
#include "chart/lint/rules.h"

#include "base/utf8.h"
#include "chart/metadata.h"
#include "gocompat/semver.h"
#include "gocompat/uri.h"
#include "value/yaml.h"

static bool has_blank(const char *string)
{
    return string[strcspn(string, " \t\r\n")] != '\0';
}

static bool is_absolute_url(struct arena *arena, const char *url)
{
    struct uri uri;
    return uri_parse(&uri, arena, text_of(url), NULL) == 0 && uri.scheme.data;
}

/* A maintainer's address may leave out its scheme. */
static bool is_web_address(struct arena *arena, const char *url)
{
    struct uri uri;
    const char *whole = strstr(url, "://") ? url : arena_printf(arena, "http://%s", url);
    return !has_blank(url) && url[0] != '.' && strpbrk(url, ".:") &&
           uri_parse(&uri, arena, text_of(whole), NULL) == 0 && (uri_is_web(uri) || text_is(uri.scheme, "ftp")) &&
           uri.hostname.length;
}

static bool is_email(const char *email)
{
    const char *at = strchr(email, '@');
    if (!at || at == email || strchr(at + 1, '@') || strpbrk(email, " \t\r\n<>()[],:;") || strstr(email, ".."))
        return false;
    struct text domain = text_of(at + 1);
    domain.length -= text_has_suffix(domain, TEXT("."));
    size_t dot = text_find(domain, TEXT("."));
    return dot != TEXT_NOT_FOUND && dot > 0 && !ascii_is_digit(domain.data[domain.length - 1]);
}

static bool is_strict_semver(struct arena *arena, const char *version)
{
    struct semver parsed;
    if (semver_parse(&parsed, text_of(version), NULL) < 0)
        return false;
    const char *numbers =
        arena_printf(arena, "%ju.%ju.%ju", (uintmax_t)parsed.major, (uintmax_t)parsed.minor, (uintmax_t)parsed.patch);
    return text_is((struct text){ version, strcspn(version, "-+") }, numbers);
}

static void check_strictly(struct linter *linter, struct text contents, struct value document)
{
    const char *const heading = "failed to strictly parse chart metadata file";
    cleanup_error struct error *failure = NULL;
    const char *unknown = shape_find_unknown_key(linter->arena, &metadata_shape, document);
    if (yaml_read(&document, linter->arena, contents, &(struct yaml_options){ .strict = true }, &failure) < 0)
        lint_report(linter, LINT_WARNING, "%s\n\t%s", heading, failure->message);
    else if (unknown)
        lint_report(linter, LINT_WARNING,
                    "%s\n\terror unmarshaling JSON: while decoding JSON: json: unknown field \"%s\"", heading, unknown);
}

static void check_identity(struct linter *linter, const char *name, const char *api_version)
{
    if (!*name)
        lint_report(linter, LINT_ERROR, "name is required");
    else if (strchr(name, '/'))
        lint_report(linter, LINT_ERROR, "chart name \"%s\" is invalid", name);

    const char *const choice = "The value must be either \"v1\" or \"v2\"";
    if (!*api_version)
        lint_report(linter, LINT_ERROR, "apiVersion is required. %s", choice);
    else if (!string_equal(api_version, "v1") && !string_equal(api_version, "v2"))
        lint_report(linter, LINT_ERROR, "apiVersion '%s' is not valid. %s", api_version, choice);
}

static void check_is_string(struct linter *linter, struct value document, const char *key)
{
    const struct value *value = document.kind == VALUE_MAP ? map_find(document.map, text_of(key)) : NULL;
    if (value && value->kind != VALUE_STRING)
        lint_report(linter, LINT_ERROR, "%s should be of type string but it's of type %s", key,
                    value_type_name(*value));
}

static void check_version(struct linter *linter, const char *version)
{
    if (!*version)
        lint_report(linter, LINT_ERROR, "version is required");
    else if (semver_parse(&(struct semver){ 0 }, text_of(version), NULL) < 0)
        lint_report(linter, LINT_ERROR, "version '%s' is not a valid SemVer", version);
}

static const char *maintainer_fault(struct arena *arena, struct value maintainer)
{
    if (maintainer.kind == VALUE_NIL)
        return "a maintainer entry is empty";
    const char *name = shape_string(maintainer.map, "name"), *email = shape_string(maintainer.map, "email");
    const char *url = shape_string(maintainer.map, "url");
    if (!*name)
        return "each maintainer requires a name";
    if (*email && !is_email(email))
        return arena_printf(arena, "invalid email '%s' for maintainer '%s'", email, name);
    if (*url && !is_web_address(arena, url))
        return arena_printf(arena, "invalid url '%s' for maintainer '%s'", url, name);
    return NULL;
}

/* Each list gets one finding at most. */
static void check_addresses(struct linter *linter, const struct map *metadata)
{
    vector_each(maintainer, shape_list(metadata, "maintainers")) {
        const char *fault = maintainer_fault(linter->arena, *maintainer);
        if (fault) {
            lint_report(linter, LINT_ERROR, "%s", fault);
            break;
        }
    }
    vector_each(source, shape_list(metadata, "sources")) {
        if (!is_absolute_url(linter->arena, source->data)) {
            lint_report(linter, LINT_ERROR, "invalid source URL '%s'", source->data);
            break;
        }
    }
    const char *icon = shape_string(metadata, "icon");
    if (!*icon)
        lint_report(linter, LINT_INFO, "icon is recommended");
    else if (!is_absolute_url(linter->arena, icon))
        lint_report(linter, LINT_ERROR, "invalid icon URL '%s'", icon);
}

static void check_newer_fields(struct linter *linter, const struct map *metadata, const char *api_version)
{
    if (string_equal(api_version, "v2"))
        return;
    if (*shape_string(metadata, "type"))
        lint_report(linter, LINT_ERROR, "chart type is not valid in apiVersion '%s'. It is valid in apiVersion 'v2'",
                    api_version);
    if (shape_list(metadata, "dependencies")->count)
        lint_report(
            linter, LINT_ERROR,
            "dependencies are not valid in the Chart file with apiVersion '%s'. They are valid in apiVersion 'v2'",
            api_version);
}

void lint_metadata(struct linter *linter, const struct chart_file *file)
{
    cleanup_error struct error *failure = NULL;
    struct text contents = utf8_from_file(linter->arena, file->contents);
    struct map *metadata;
    struct value document;
    if (metadata_read(&metadata, linter->arena, file, &failure) < 0 ||
        yaml_read(&document, linter->arena, contents, NULL, &failure) < 0) {
        lint_report(linter, LINT_ERROR, "unable to parse YAML\n\t%s", failure->message);
        return;
    }

    const char *api_version = shape_string(metadata, "apiVersion"), *version = shape_string(metadata, "version");
    check_strictly(linter, contents, document);
    check_identity(linter, shape_string(metadata, "name"), api_version);
    check_is_string(linter, document, "version");
    check_version(linter, version);
    check_is_string(linter, document, "appVersion");
    check_addresses(linter, metadata);
    check_newer_fields(linter, metadata, api_version);
    if (!is_strict_semver(linter->arena, version))
        lint_report(linter, LINT_WARNING, "version '%s' is not a valid SemVerV2", version);
}
