#include "plugin/git.h"

#include "base/process.h"
#include "gocompat/semver.h"

#define git(out, folder, error, ...) run_git(out, folder, (const char *const[]){ __VA_ARGS__, NULL }, error)

/* `out` may be NULL. */
static int run_git(struct buffer *out, const char *folder, const char *const *words, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_buffer struct buffer dropped = { 0 };
    /* Inside a git hook of the user's, these variables would lead git to the user's own repository. */
    const char *const start[] = { "env", "-u", "GIT_DIR", "-u", "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE" };
    const char *const program[] = { "git", "-C", folder };
    struct process process = { 0 };
    if (environment_get("GIT_DIR") || environment_get("GIT_WORK_TREE") || environment_get("GIT_INDEX_FILE"))
        strings_add(arena, &process.arguments, start, ARRAY_LENGTH(start));
    strings_add(arena, &process.arguments, program, ARRAY_LENGTH(program));
    for (; *words; words++)
        vector_push(arena, &process.arguments, *words);
    return process_run(out ? out : &dropped, &process, error);
}

static bool is_reference(const char *folder, struct arena *arena, const char *name)
{
    return git(NULL, folder, NULL, "rev-parse", "--quiet", "--verify", arena_printf(arena, "%s^{commit}", name)) == 0;
}

static int find_highest_tag(const char **out, struct arena *arena, const char *folder, const char *range,
                            struct error **error)
{
    cleanup_buffer struct buffer tags = { 0 };
    if (git(&tags, folder, error, "tag", "--list") < 0)
        return -1;
    struct semver best = { 0 };
    for (struct text rest = buffer_text(&tags), tag; text_split(&tag, &rest, '\n');) {
        struct semver version;
        bool matches;
        if (semver_parse(&version, tag, NULL) == 0 && semver_matches(&matches, text_of(range), &version, NULL) == 0 &&
            matches && (!best.original.length || semver_compare(&version, &best) > 0))
            best = version;
    }
    if (!best.original.length)
        return error_set_code(error, ERROR_NOT_FOUND, "no tag, branch or commit fits version \"%s\"", range);
    *out = arena_string(arena, best.original);
    return 0;
}

int git_clone(const char *folder, const char *url, const char *version, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    if (version && version[0] == '-')
        return error_set_code(error, ERROR_USAGE, "\"%s\" is not a version", version);
    if (git(NULL, ".", error, "clone", "--quiet", "--recursive", "--", url, folder) < 0)
        return -1;
    if (!version || !*version)
        return 0;

    if (!is_reference(folder, arena, version) &&
        !is_reference(folder, arena, arena_printf(arena, "origin/%s", version)) &&
        find_highest_tag(&version, arena, folder, version, error) < 0)
        return -1;
    if (git(NULL, folder, error, "checkout", "--quiet", version, "--") < 0)
        return -1;
    return git(NULL, folder, error, "submodule", "--quiet", "update", "--init", "--recursive");
}

int git_update(const char *folder, struct error **error)
{
    cleanup_buffer struct buffer edits = { 0 };
    if (git(&edits, folder, error, "status", "--porcelain", "--untracked-files=no") < 0)
        return -1;
    if (edits.length)
        return error_set(error, "its files in %s were modified; commit or undo that first", folder);
    if (git(NULL, folder, error, "fetch", "--quiet", "--tags") < 0)
        return -1;
    if (git(NULL, folder, NULL, "symbolic-ref", "--quiet", "HEAD") < 0)
        return 0;
    return git(NULL, folder, error, "pull", "--quiet", "--ff-only", "--recurse-submodules");
}
