/* Judges the server's refusal of a dry run: whether the real write would meet it too, and what can be done about it. */
#include "release/check/checker.h"

#include "base/utf8.h"
#include "chart/annotations.h"
#include "release/objects/hook.h"

#define LONGEST_VALUE 80
#define LONGEST_PROBLEM 700

static bool says(const struct error *refusal, const char *words)
{
    return strstr(refusal->message, words) != NULL;
}

/* The length of the quoted or bracketed value that `text` starts with; all of it if that was cut short. */
static size_t value_length(struct text text)
{
    size_t depth = 0;
    bool in_string = false;
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.data[i];
        if (in_string && byte == '\\')
            i++;
        else if (byte == '"')
            in_string = !in_string;
        else if (!in_string && (byte == '{' || byte == '[' || byte == '('))
            depth++;
        else if (!in_string && depth && (byte == '}' || byte == ']' || byte == ')'))
            depth--;
        else if (!in_string && !depth && byte == ':')
            return i;
    }
    return text.length;
}

/* Without what we put before the server's words, and without the whole specs that it quotes. */
static const char *shorten(const struct checker *checker, const struct step *step, const struct error *refusal)
{
    const struct text marker = TEXT("Invalid value: ");
    cleanup_buffer struct buffer masked = { 0 }, out = { 0 };
    mask_apply(&masked, checker->plan->mask, text_of(refusal->message));
    struct text rest = buffer_text(&masked);
    const char *const lead_ins[] = { arena_printf(checker->arena, "\"%s\" is invalid: ", step->resource->ref.name),
                                     arena_printf(checker->arena, "\"%s\" is forbidden: ", step->resource->ref.name),
                                     "\": " };
    for (size_t i = 0, found; i < ARRAY_LENGTH(lead_ins); i++) {
        if ((found = text_find(rest, text_of(lead_ins[i]))) != TEXT_NOT_FOUND) {
            rest = text_from(rest, found + strlen(lead_ins[i]));
            break;
        }
    }
    for (size_t found; (found = text_find(rest, marker)) != TEXT_NOT_FOUND;) {
        size_t start = found + marker.length, length = value_length(text_from(rest, start));
        buffer_add_squeezed(&out, length > LONGEST_VALUE ? text_slice(rest, 0, start - 2)
                                                         : text_slice(rest, 0, start + length));
        rest = text_from(rest, start + length);
    }
    buffer_add_squeezed(&out, rest);
    struct text kept = utf8_cut(buffer_text(&out), LONGEST_PROBLEM);
    return arena_printf(checker->arena, "%.*s%s", TEXT_ARG(kept), kept.length < out.length ? "..." : "");
}

static enum cause cause_of(int status, const struct error *refusal, bool could_be_created)
{
    if (status == 409)
        return CAUSE_CONFLICT;
    if (says(refusal, "exceeded quota") || says(refusal, "failed quota"))
        return CAUSE_QUOTA;
    if (says(refusal, "denied the request") || says(refusal, "denied request") || says(refusal, "violates PodSecurity"))
        return CAUSE_POLICY;
    if (status == 403 &&
        (says(refusal, " cannot ") || says(refusal, "attempting to grant") || says(refusal, "answered HTTP")))
        return CAUSE_RIGHTS;
    if (status == 404 || says(refusal, " not found") || says(refusal, " was found") ||
        says(refusal, "already allocated") || says(refusal, "being terminated"))
        return CAUSE_MISSING;
    if (status == 403)
        return CAUSE_POLICY;
    return could_be_created ? CAUSE_IMMUTABLE : CAUSE_MANIFEST;
}

/* What the plan itself does first */

static bool is_kind_among(const struct resource *resource, const char *kinds)
{
    for (struct text rest = text_of(kinds), kind; text_split(&kind, &rest, ' ');) {
        if (text_is(kind, object_kind(resource->object)))
            return true;
    }
    return false;
}

static bool may_grant_to_user(const struct resource *earlier, const struct error *refusal)
{
    if (is_kind_among(earlier, "Role ClusterRole"))
        return earlier->live && says(refusal, "attempting to grant");
    if (!is_kind_among(earlier, "RoleBinding ClusterRoleBinding"))
        return false;
    array_each(subject, object_get(earlier->object, "subjects")) {
        cleanup_buffer struct buffer user = { 0 };
        buffer_printf(&user, "%s\"", object_get_string(subject, "name", ""));
        if (string_equal(object_kind(subject), "Group") || says(refusal, buffer_string(&user)))
            return true;
    }
    return false;
}

static bool is_named_missing(const struct resource *earlier, const struct error *refusal)
{
    cleanup_buffer struct buffer quoted = { 0 }, bare = { 0 };
    buffer_printf(&quoted, "\"%s\"", earlier->ref.name);
    buffer_printf(&bare, " %s ", earlier->ref.name);
    return strcasestr(refusal->message, object_kind(earlier->object)) &&
           (says(refusal, buffer_string(&quoted)) || says(refusal, buffer_string(&bare)));
}

/* Whether the refusal of `step` may come from `earlier` not having been taken. */
static bool explains(const struct checker *checker, const struct step *earlier, const struct step *step,
                     enum cause cause, const struct error *refusal)
{
    bool deletes = step_deletes(checker, earlier) || earlier->action == ACTION_DISCARD;
    if (!deletes && !step_changes(checker, earlier))
        return false;
    const struct resource *resource = earlier->resource;
    if (string_equal(resource->key, step->resource->key))
        return cause != CAUSE_MANIFEST && cause != CAUSE_RIGHTS && (cause == CAUSE_QUOTA || resource != step->resource);
    if (resource_is_definition(resource) && resource_is_instance_of(step->resource, resource))
        return cause != CAUSE_CONFLICT && cause != CAUSE_RIGHTS;

    bool is_same_kind = text_equal(resource_group_and_kind(resource), resource_group_and_kind(step->resource));
    bool may_free = is_same_kind && (deletes || resource->live);
    switch (cause) {
    case CAUSE_RIGHTS:
        return may_grant_to_user(resource, refusal);
    case CAUSE_QUOTA:
        return may_free || is_kind_among(resource, "ResourceQuota LimitRange") ||
               (resource_pod_spec(resource) && resource->live && resource_pod_spec(step->resource) && !resource->hook);
    case CAUSE_MISSING:
        return says(refusal, "already allocated") ? may_free : is_named_missing(resource, refusal);
    case CAUSE_POLICY:
        /* A webhook may look at any object: a custom resource's at those of its group, above all. */
        return is_kind_among(resource,
                             "Namespace LimitRange MutatingWebhookConfiguration ValidatingWebhookConfiguration "
                             "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding") ||
               (says(refusal, "denied") &&
                (strstr(strstr(refusal->message, "denied"), resource->ref.name) || (deletes && is_same_kind) ||
                 (!group_is_built_in(object_group(resource->object)) && !is_same_kind)));
    default:
        return false;
    }
}

static const struct step *find_explanation(const struct checker *checker, const struct step *step, enum cause cause,
                                           const struct error *refusal)
{
    for (size_t i = 0; i < step->index; i++) {
        const struct step *earlier = checker->plan->steps.items[i];
        if (earlier->resource && explains(checker, earlier, step, cause, refusal))
            return earlier;
    }
    return NULL;
}

/* Verdicts */

static const char *way_out(const struct checker *checker, const struct step *step, enum cause cause)
{
    if (cause == CAUSE_MANIFEST)
        return "; correct the template or its values";
    if (cause == CAUSE_QUOTA)
        return "; raise the quota, or ask for less";
    if (cause != CAUSE_IMMUTABLE)
        return "";
    const char *obstacle = recreation_obstacle(step->resource);
    if (step->resource->hook)
        return "; that cannot be changed in place: give the hook the delete policy before-hook-creation";
    if (obstacle)
        return arena_printf(checker->arena,
                            "; that cannot be changed in place, and the object is never recreated, since %s: keep the "
                            "old value, or give it a new name",
                            obstacle);
    return "; that cannot be changed in place: --recreate, or the annotation " RECREATE_ANNOTATION
           ": \"true\", deletes the object and creates it again";
}

void refuse_unless_mended(struct checker *checker, const struct step *step, enum cause cause, const char *problem)
{
    const struct step *mender = find_mender(checker, step, cause);
    if (mender)
        checker_find(checker, step, CHECK_DOUBTFUL, "%s; going on, since the %s hook %s may mend that", problem,
                     mender->phase->name, resource_label(mender->resource).text);
    else if (step->phase->follows_failure)
        checker_find(checker, step, CHECK_DOUBTFUL, "this " HOOK_EVENT_FAILURE " hook could not run: %s", problem);
    else
        checker_find(checker, step, CHECK_REFUSED, "%s%s", problem, way_out(checker, step, cause));
}

/* Whether the server gave no verdict on the object. It calls an unknown field of a server-side apply a 500. */
static bool is_no_answer(int status, const struct error *refusal)
{
    return status == 429 || says(refusal, "does not support dry run") || says(refusal, "failed calling webhook") ||
           (status >= 500 && !says(refusal, "failed to create typed"));
}

void judge_refusal(struct checker *checker, const struct step *step, int status, const struct error *refusal,
                   bool could_be_created)
{
    const struct operation_options *options = checker->plan->options;
    struct finding *finding = finding_of(checker, step);
    const char *problem = shorten(checker, step, refusal);
    enum cause cause = cause_of(status, refusal, could_be_created);
    const struct step *explanation = find_explanation(checker, step, cause, refusal);
    if (explanation) {
        finding->reason = arena_printf(checker->arena, "%s is not %s yet", resource_label(explanation->resource).text,
                                       step_changes(checker, explanation) ? "applied" : "deleted");
        checker_find(checker, step, CHECK_NOT_CHECKED, "%s", finding->reason);
    } else if (is_no_answer(status, refusal)) {
        checker_find(checker, step, CHECK_DOUBTFUL, "not checked: %s", problem);
    } else if (cause == CAUSE_RIGHTS && options->dry_run != DRY_RUN_NONE && !options->previews) {
        checker_find(checker, step, CHECK_DOUBTFUL, "not checked, since a dry run needs the right to write: %s",
                     problem);
    } else if (cause == CAUSE_IMMUTABLE && step->action == ACTION_APPLY &&
               check_may_recreate(options, step->resource)) {
        finding->wants_recreation = true;
    } else {
        finding->is_conflict = says(refusal, "Apply failed with");
        refuse_unless_mended(checker, step, cause, problem);
    }
}
