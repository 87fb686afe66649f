/* Reads the server's refusal of a dry run: its cause, and the part of its words that a person needs. */
#include "release/check/checker.h"

#include "base/utf8.h"

#define LONGEST_VALUE 80
#define LONGEST_PROBLEM 700

/* What follows the first `marker`; all of it if there is none. */
static struct text after(struct text text, const char *marker)
{
    size_t found = text_find(text, text_of(marker));
    return found == TEXT_NOT_FOUND ? text : text_from(text, found + strlen(marker));
}

/* Our own message names the object, so neither the client's words nor the server's need to. */
static struct text without_lead_in(struct arena *arena, struct text message, const struct resource *resource)
{
    message = after(message, "\": ");
    if (text_has_prefix(message, TEXT("admission webhook")))
        return message;
    if (text_has_prefix(message, TEXT("failed to create typed patch object")))
        return after(after(message, "): "), "errors: ");
    if (text_has_prefix(message, TEXT("failed to convert new object")))
        return after(after(after(message, "unable to convert unstructured object"), ": "), "from json: ");
    message = after(message, arena_printf(arena, "\"%s\" is invalid: ", resource->ref.name));
    message = after(message, arena_printf(arena, "\"%s\" is forbidden: ", resource->ref.name));
    message = after(message, arena_printf(arena, "cannot be handled as a %s: ", object_kind(resource->object)));
    return after(message, "strict decoding error: ");
}

/* Without the whole specs that the server quotes, and the diff that it adds to the refusal of a Pod or a claim. */
static const char *shorten(const struct checker *checker, const struct resource *resource, const char *message)
{
    const struct text marker = TEXT("Invalid value: ");
    cleanup_buffer struct buffer masked = { 0 }, out = { 0 };
    mask_apply(&masked, checker->plan->mask, text_of(message));
    struct text rest = without_lead_in(checker->arena, buffer_text(&masked), resource);
    if (text_has_suffix(rest, TEXT("]")) && text_take_byte(&rest, '['))
        rest.length--;
    if (text_find(rest, TEXT("Forbidden: pod updates may not")) != TEXT_NOT_FOUND)
        return "spec: a Pod is immutable, except for its images";
    if (text_find(rest, TEXT("Forbidden: spec is immutable after creation")) != TEXT_NOT_FOUND)
        return "spec: a claim is immutable, except for its size once it is bound";
    for (size_t found; (found = text_find(rest, marker)) != TEXT_NOT_FOUND;) {
        size_t start = found + marker.length, end = start + text_value_length(text_from(rest, start), ":");
        bool is_long = end - start > LONGEST_VALUE && found >= strlen(": ");
        buffer_add_squeezed(&out, text_slice(rest, 0, is_long ? found - strlen(": ") : end));
        rest = text_from(rest, end);
    }
    buffer_add_squeezed(&out, rest);
    struct text kept = utf8_cut(buffer_text(&out), LONGEST_PROBLEM);
    return arena_printf(checker->arena, "%.*s%s", TEXT_ARG(kept), kept.length < out.length ? "..." : "");
}

/* The server tells causes apart by little but its words. The first row that matches wins. */
static const struct {
    int status; /* 0 for any that is not the server's own failure */
    const char *words;
    enum cause cause;
} causes[] = {
    { 0, "does not support dry run", CAUSE_UNKNOWN },
    { 0, "dryRun is not supported", CAUSE_UNKNOWN },
    { 429, "", CAUSE_UNKNOWN },
    { 0, "denied the request", CAUSE_POLICY },
    { 0, "denied request", CAUSE_POLICY },
    { 409, "", CAUSE_CONFLICT },
    { 422, "already allocated", CAUSE_TAKEN },
    { 403, "status unknown for quota", CAUSE_UNKNOWN },
    { 403, "exceeded quota", CAUSE_QUOTA },
    { 403, "failed quota", CAUSE_QUOTA },
    { 403, "violates PodSecurity", CAUSE_POLICY },
    { 403, " cannot ", CAUSE_RIGHTS },
    { 403, "attempting to grant", CAUSE_RIGHTS },
    { 403, "answered HTTP", CAUSE_RIGHTS },
    { 403, "serviceaccount \"default\" not found", CAUSE_UNKNOWN }, /* a controller is about to make it */
    { 403, " not found", CAUSE_MISSING },
    { 403, " was found", CAUSE_MISSING },
    { 403, "being terminated", CAUSE_MISSING },
    { 403, "", CAUSE_POLICY },
    { 404, "", CAUSE_MISSING },
    { 400, "", CAUSE_MANIFEST },
    { 413, "", CAUSE_MANIFEST },
    { 422, "", CAUSE_MANIFEST },
    { 500, "request is too large", CAUSE_MANIFEST },
};

static enum cause cause_of(const struct refusal *refusal, const struct kube_reply *reply)
{
    /* A server-side apply of what cannot be read as its kind gets a 500. */
    if (strstr(reply->error->message, "failed to create typed patch object") ||
        strstr(reply->error->message, "failed to convert new object"))
        return CAUSE_MANIFEST;
    for (size_t i = 0; i < ARRAY_LENGTH(causes); i++) {
        bool is_like = causes[i].status ? causes[i].status == reply->status : reply->status < 500;
        if (is_like && refusal_says(refusal, causes[i].words))
            return causes[i].cause;
    }
    return CAUSE_UNKNOWN;
}

struct refusal refusal_read(const struct checker *checker, const struct step *step, const struct kube_reply *reply)
{
    struct refusal refusal = { step, .problem = shorten(checker, step->resource, reply->error->message) };
    refusal.cause = cause_of(&refusal, reply);
    return refusal;
}
