/* record.h: one revision of a release, and its JSON, which is exactly Helm's. */
#pragma once

#include "base/clock.h"
#include "chart/chart.h"
#include "chart/manifest.h"
#include "value/value.h"

enum revision_status {
    STATUS_UNKNOWN,
    STATUS_DEPLOYED,
    STATUS_UNINSTALLED,
    STATUS_SUPERSEDED,
    STATUS_FAILED,
    STATUS_UNINSTALLING,
    STATUS_PENDING_INSTALL,
    STATUS_PENDING_UPGRADE,
    STATUS_PENDING_ROLLBACK,
};

const char *revision_status_name(enum revision_status status);
enum revision_status revision_status_named(struct text name);

static inline bool revision_status_is_pending(enum revision_status status)
{
    return status >= STATUS_PENDING_INSTALL;
}

enum hook_state { HOOK_NEVER_RUN, HOOK_UNKNOWN, HOOK_RUNNING, HOOK_SUCCEEDED, HOOK_FAILED };

const char *hook_state_name(enum hook_state state);
enum hook_state hook_state_named(struct text name);

struct hook_outcome {
    enum hook_state state;
    struct timestamp started, completed;
};

struct hook {
    struct manifest_hook definition;
    struct hook_outcome last_run;
};

enum operation_kind {
    OPERATION_NONE,
    OPERATION_INSTALL,
    OPERATION_UPGRADE,
    OPERATION_ROLLBACK,
    OPERATION_UNINSTALL,
    OPERATION_TEST,
};

const char *operation_name(enum operation_kind kind);
enum operation_kind operation_named(struct text name);

/* Whether it makes a revision. */
static inline bool operation_deploys(enum operation_kind kind)
{
    return kind == OPERATION_INSTALL || kind == OPERATION_UPGRADE || kind == OPERATION_ROLLBACK;
}

enum run_state {
    RUN_ENDED,
    RUN_UNDER_WAY,
    RUN_INTERRUPTED,
    RUN_FAILING, /* its failure is on record, but what follows a failure is still to be done */
};

/* The run of hookrun that last worked on a revision. It is kept in annotations of the stored object, so it is written
 * together with the status, and it is gone as soon as Helm rewrites the record. Any of the strings may be NULL. */
struct run {
    const char *id; /* NULL if there was none. A run that resumes another has the same one. */
    enum operation_kind operation;
    enum run_state state;
    const char *inputs;       /* a digest of the chart and values, or the revision that a rollback returns to */
    const char *post_render;  /* a digest of the fields that the post-renderer changed: see recovery/rerender.h */
    const char *undoes;       /* the `inputs` of the failed run that this one is undoing */
    const char *failed_phase; /* with RUN_FAILING, unless a signal was the cause */
    const char *holder;       /* how it signed the lock */
    bool unlocked;            /* it could not take the lock, so a free lock does not prove it dead */
    bool journaled;           /* the revision's journal has been created */
    int round;                /* how often it has gone back to apply and to run its last hooks again */
    const char *adopted;      /* the objects that existed before it began: see objects/ownership.h */
    const char *once;         /* what the hooks that run once have run for: see objects/once.h */
    const char *subcharts;    /* the names of the chart's dependencies: see objects/needs.h */
};

struct revision {
    /* Known from the stored object's metadata, without downloading the record. */
    const char *name, *namespace;
    int number;
    enum revision_status status;
    struct map *labels;                   /* the user's own; NULL if there are none */
    const char *created_at, *modified_at; /* Helm's labels of those names; either may be NULL */
    struct run run;
    const char *uid, *resource_version; /* of the stored object; NULL until there is one */

    bool loaded; /* whether the rest is filled in */
    const char *description;
    struct timestamp first_deployed, last_deployed, deleted;
    struct text notes, manifest;
    struct value chart;
    struct map *config; /* the user's values; may be NULL */
    VECTOR(struct hook) hooks;
    const char *apply_method; /* "ssa" or "csa"; NULL in a record that Helm 3 wrote */
};

/* A copy whose fields and hooks can be changed. */
struct revision *revision_copy(struct arena *arena, const struct revision *revision);

/* Whether its last run was in this revision. A rollback copies hooks together with when they last ran. */
bool hook_ran_in(const struct hook *hook, const struct revision *revision);

/* Refuses a name that no release can have, and that could mean something else in a selector. */
int release_name_check(const char *name, struct error **error);

struct revisions {
    struct revision **items;
    size_t count, capacity;
};

/* The last of them, or NULL. */
static inline struct revision *revisions_last(const struct revisions *revisions)
{
    return revisions->count ? revisions->items[revisions->count - 1] : NULL;
}

/* The one with this revision number, or NULL. */
struct revision *revisions_find(const struct revisions *revisions, int number);

static inline bool revision_succeeded(const struct revision *revision)
{
    return revision->status == STATUS_DEPLOYED || revision->status == STATUS_SUPERSEDED;
}

static inline bool revision_is_server_side(const struct revision *revision)
{
    return string_equal(revision->apply_method, "ssa");
}

/* A field of the chart's metadata, such as "appVersion"; empty if it is absent. */
struct text revision_chart_field(const struct revision *revision, const char *field);

/* As much of the chart as coalescing values needs. A record has no subcharts. */
struct chart revision_stored_chart(struct arena *arena, const struct revision *revision);

/* The record, with Helm's fields in Helm's order. It points into `revision`. */
struct map *record_to_value(struct arena *arena, const struct revision *revision);

/* Adds the stored form: JSON, gzipped, in base64. It is packed harder if it would not fit in RECORD_LIMIT. */
#define RECORD_LIMIT MIB
int record_encode(struct buffer *out, const struct revision *revision, struct error **error);

enum record_depth {
    RECORD_WHOLE,
    RECORD_SUMMARY, /* only the status, description, times and chart metadata: `loaded` stays false */
};

/* Fills in `revision` from the stored form. Everything is copied into `arena`. */
int record_decode(struct revision *revision, struct arena *arena, struct text stored, enum record_depth depth,
                  struct error **error);
