#include "source/choice.h"

static int matches(bool *out, const struct semver *version, const char *wanted, struct error **error)
{
    return semver_matches(out, text_of(wanted && *wanted ? wanted : "*"), version, error);
}

int version_choice_start(struct version_choice *out, struct arena *arena, const char *wanted, struct error **error)
{
    *out = (struct version_choice){ arena, wanted ? wanted : "" };
    if (matches(&(bool){ false }, &(struct semver){ 0 }, wanted, error) < 0)
        return error_wrap(error, "\"%s\" is neither a version nor a range", wanted);
    return 0;
}

static bool is_higher(const struct semver *version, const struct semver *other)
{
    return !other->original.data || semver_compare(version, other) > 0;
}

static void keep(struct semver *out, struct arena *arena, struct text version)
{
    semver_parse(out, arena_text(arena, version), NULL);
}

bool version_choice_offer(struct version_choice *choice, struct text version)
{
    struct semver offered;
    if (semver_parse(&offered, version, NULL) < 0)
        return false;
    if (is_higher(&offered, &choice->newest))
        keep(&choice->newest, choice->arena, version);
    if (choice->best.original.data && text_is(choice->best.original, choice->wanted))
        return false;

    bool is_better = text_is(version, choice->wanted);
    if (!is_better && is_higher(&offered, &choice->best))
        matches(&is_better, &offered, choice->wanted, NULL);
    if (is_better)
        keep(&choice->best, choice->arena, version);
    return is_better;
}

int version_choice_finish(const struct version_choice *choice, const char *chart, struct error **error)
{
    const char *newest = choice->newest.original.data;
    if (choice->best.original.data)
        return 0;
    if (!newest)
        return error_set_code(error, ERROR_NOT_FOUND, "chart %s not found", chart);
    if (!*choice->wanted)
        return error_set_code(error, ERROR_NOT_FOUND,
                              "chart %s has only pre-releases, such as %s, which --devel allows", chart, newest);
    return error_set_code(error, ERROR_NOT_FOUND, "version \"%s\" of chart %s not found (the newest is %s)",
                          choice->wanted, chart, newest);
}

bool version_fits(const char *version, const char *wanted)
{
    struct semver parsed;
    bool fits;
    return semver_parse(&parsed, text_of(version), NULL) == 0 && matches(&fits, &parsed, wanted, NULL) == 0 && fits;
}

bool version_is_exact(const char *version)
{
    struct text rest = text_of(version);
    text_take(&rest, TEXT("v"));
    return semver_parse(&(struct semver){ 0 }, text_of(version), NULL) == 0 && text_take_digits(&rest).length &&
           text_take(&rest, TEXT(".")) && text_take_digits(&rest).length && text_take(&rest, TEXT("."));
}
