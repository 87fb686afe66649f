/* Adds up what a plan takes of each ResourceQuota. A dry run shows only that each object fits alone. */
#include "release/check/checker.h"

#include "release/check/usage.h"
#include "release/objects/hook.h"
#include "release/store/journal.h"
#include "value/quantity.h"

#include <math.h>

#define TOLERANCE 1e-6

static const struct kube_type quotas = { "v1", "ResourceQuota", "resourcequotas", true };

/* Counting again */

/* The release's journals give way when the room is needed. */
static bool is_going(const struct checker *checker, json_object *object, const char *counted)
{
    const struct revision *revision = checker->plan->revision;
    if (string_equal(object_get_string(object, "type", ""), JOURNAL_TYPE))
        return string_equal(object_label(object, JOURNAL_LABEL), revision->name) &&
               string_equal(object_namespace(object), revision->namespace);
    bool runs_to_an_end = object_is(object, "", "Pod") && !string_equal(counted, "count/pods") &&
                          !string_equal(object_get_string(object, "spec.restartPolicy", ""), "Always");
    return runs_to_an_end || object_is_being_deleted(object);
}

/* A quota learns of a deletion some time after it, and pods end by themselves. Returns how much of `used` is for
 * objects that are gone or going; 0 if they cannot be listed. */
static double overcount(struct checker *checker, struct kube_ref objects, const char *counted, double used)
{
    json_object *list = checker_read(checker, (struct kube_ref){ objects.type, objects.namespace });
    array_each(object, object_get(list, "items"))
        used -= is_going(checker, object, counted) ? 0 : usage_of(objects.type, object, counted);
    return list && used > TOLERANCE ? used : 0;
}

/* The server says: exceeded quota: NAME, requested: a=1,b=2, used: a=3,b=4, limited: a=3,b=5 */
static double amount_told(struct arena *arena, const struct refusal *refusal, const char *heading, const char *counted)
{
    const char *part = strstr(refusal->problem, heading);
    struct text key, rest = text_of(part ? part + strlen(heading) : ""), entries, entry;
    text_split(&entries, &rest, ' ');
    while (text_split(&entry, &entries, ',')) {
        if (!text_split(&key, &entry, '=') || !text_is(key, counted))
            continue;
        cleanup_object json_object *quantity = json_object_new_string(arena_string(arena, entry));
        double amount;
        return quantity_read(&amount, quantity) ? amount : 0;
    }
    return 0;
}

bool quota_was_behind(struct checker *checker, const struct refusal *refusal)
{
    struct arena *arena = checker->arena;
    const char *limited = strstr(refusal->problem, "limited: ");
    if (!limited)
        return false;
    for (struct text rest = text_of(limited + strlen("limited: ")), entry, key; text_split(&entry, &rest, ',');) {
        text_split(&key, &entry, '=');
        const char *counted = arena_string(arena, key);
        double used = amount_told(arena, refusal, "used: ", counted);
        double room = amount_told(arena, refusal, "limited: ", counted) - used +
                      overcount(checker, refusal->step->resource->ref, counted, used);
        if (amount_told(arena, refusal, "requested: ", counted) - room > TOLERANCE)
            return false;
    }
    return true;
}

/* Adding up */

/* One entry of one quota, followed through the plan. */
struct limit {
    struct checker *checker;
    json_object *quota;
    const char *counted;
    double room;          /* what is left of it at this step */
    bool is_recounted;    /* and `room` has what the quota counted too much */
    struct table present; /* by key: what the plan has made of an object */

    double pods;               /* how much more the workloads want in the end */
    bool pods_are_unsure;      /* they may want less */
    const struct step *grower; /* the last that wants more for its pods */
};

/* Whether `wanted` more does not fit, for objects of this type. They are listed only when it seems so. */
static bool exceeds(struct limit *limit, const struct kube_type *type, double wanted)
{
    if (wanted - limit->room > TOLERANCE && !limit->is_recounted) {
        limit->is_recounted = true;
        limit->room += overcount(limit->checker, (struct kube_ref){ type, object_namespace(limit->quota) },
                                 limit->counted, amount_at(object_get(limit->quota, "status.used"), limit->counted));
    }
    return wanted - limit->room > TOLERANCE;
}

/* In the unit that the quota is written in: 1536Mi more than 2Gi is 1.5Gi. */
static const char *describe_amount(struct arena *arena, double amount, const char *hard)
{
    const char *unit = hard + strspn(hard, ASCII_DIGITS ".");
    cleanup_object json_object *one = json_object_new_string(arena_printf(arena, "1%s", unit));
    double scale = 1;
    if (!quantity_read(&scale, one))
        unit = "";
    return arena_printf(arena, "%.15g%s", round(amount / scale * 1000) / 1000, unit);
}

static struct refusal excess_of(const struct limit *limit, const struct step *step, const char *what, double wanted)
{
    struct arena *arena = limit->checker->arena;
    const char *hard = json_object_get_string(object_member(object_get(limit->quota, "status.hard"), limit->counted));
    return (struct refusal){ step, CAUSE_QUOTA,
                             arena_printf(arena, "%s the quota %s: %s is limited to %s, and %s more is needed", what,
                                          object_name(limit->quota), limit->counted, hard,
                                          describe_amount(arena, wanted - limit->room, hard)) };
}

/* Returns how much more the step's object takes after it than before. */
static double growth_by(struct limit *limit, const struct step *step, json_object *after)
{
    const struct resource *resource = step->resource;
    const char *counted = limit->counted;
    json_object **present = table_get(&limit->present, text_of(resource->key));
    if (!present) {
        present = arena_make(limit->checker->arena, json_object *);
        *present = resource->live;
        table_set(limit->checker->arena, &limit->present, text_of(resource->key), (void *)present);
    }
    json_object *before = *present;
    *present = after;

    double pods = usage_of_pods(after, resource->live, counted) - usage_of_pods(before, before, counted);
    limit->pods += pods;
    limit->pods_are_unsure |= before && !resource_is_task(resource) && !usage_of_pods_is_known(before, counted);
    limit->grower = pods > 0 ? step : limit->grower;
    return usage_of(resource->ref.type, after, counted) - usage_of(resource->ref.type, before, counted);
}

static double growth_of_history(const struct limit *limit, const struct step *step)
{
    const struct cluster *cluster = limit->checker->cluster;
    if (!string_equal(object_namespace(limit->quota), cluster->namespace) ||
        !counts_type(cluster->record_type, limit->counted))
        return 0;
    if (step->action == ACTION_FORGET)
        return -1;
    return !step->record.revision->uid && step->record.state == RUN_UNDER_WAY && step->record.kind == SAVE_PLAIN;
}

static double growth_of_step(struct limit *limit, const struct step *step)
{
    const struct resource *resource = step->resource;
    if (step->phase->follows_failure)
        return 0;
    if (step->action == ACTION_SAVE || step->action == ACTION_FORGET)
        return growth_of_history(limit, step);
    if (!resource || !resource->ref.type || !string_equal(resource->ref.namespace, object_namespace(limit->quota)))
        return 0;
    if (step_changes(limit->checker, step))
        return growth_by(limit, step, resource->object);
    return step_deletes(limit->checker, step) || step_discards(step) ? growth_by(limit, step, NULL) : 0;
}

/* False if the step does not fit. */
static bool charge(struct limit *limit, const struct step *step)
{
    struct checker *checker = limit->checker;
    const struct resource *resource = step->resource;
    double growth = growth_of_step(limit, step);
    if (growth > 0 && exceeds(limit, resource ? resource->ref.type : checker->cluster->record_type, growth)) {
        const char *what =
            resource ? "with the rest of the release, it exceeds" : "the record of the new revision exceeds";
        struct refusal refusal = excess_of(limit, step, what, growth);
        refuse_unless_mended(checker, &refusal);
        return false;
    }
    /* A Pod that has run to its end takes nothing but its name. */
    if (resource && step->action == ACTION_RUN && object_is(resource->object, "", "Pod") &&
        !string_equal(limit->counted, "count/pods"))
        growth += growth_by(limit, step, NULL);
    limit->room -= growth;
    return true;
}

/* The workloads are written all the same, and their pods come when there is room. Only a wait for them fails. */
static void charge_pods(struct limit *limit)
{
    const struct step *step = limit->grower;
    if (!step || !exceeds(limit, &kube_pods, limit->pods))
        return;
    struct refusal refusal = excess_of(limit, step, "with the rest of the release, its pods exceed", limit->pods);
    if (limit->checker->plan->options->wait == WAIT_WATCHER && resource_is_awaited(step->resource) &&
        !limit->pods_are_unsure)
        refuse_unless_mended(limit->checker, &refusal);
    else
        checker_find(limit->checker, step, CHECK_DOUBTFUL, "%s", refusal.problem);
}

static void add_up(struct limit *limit)
{
    vector_each(step, &limit->checker->plan->steps) {
        if (!charge(limit, *step))
            return;
    }
    charge_pods(limit);
}

/* One that the plan changes, or that counts only some pods, is left to the server. */
static void check_quota(struct checker *checker, json_object *quota)
{
    json_object *hard = object_get_map(quota, "status.hard");
    if (!hard || object_get(quota, "spec.scopes") || object_get(quota, "spec.scopeSelector"))
        return;
    const char *key = resource_key(checker->arena, TEXT(""), quotas.kind, object_namespace(quota), object_name(quota));
    vector_each(step, &checker->plan->steps) {
        if ((step_changes(checker, *step) || step_deletes(checker, *step)) && string_equal((*step)->resource->key, key))
            return;
    }
    json_object_object_foreach(hard, counted, most) {
        (void)most;
        add_up(&(struct limit){ checker, quota, counted,
                                amount_at(hard, counted) - amount_at(object_get(quota, "status.used"), counted) });
    }
}

void check_quotas(struct checker *checker)
{
    struct strings namespaces = { 0 };
    vector_each(each, &checker->plan->steps) {
        const struct step *step = *each;
        if (!step_changes(checker, step) || !step->resource->ref.namespace)
            continue;
        json_object *object = step->resource->object;
        bool may_grow = !step->resource->live || resource_pod_spec(step->resource) ||
                        object_is(object, "", "Service") || object_is(object, "", "PersistentVolumeClaim");
        if (may_grow && !strings_contain(&namespaces, step->resource->ref.namespace))
            vector_push(checker->arena, &namespaces, step->resource->ref.namespace);
    }
    /* A user who may not list them is left with what the dry runs have shown. */
    vector_each(namespace, &namespaces) {
        json_object *list = checker_read(checker, (struct kube_ref){ &quotas, *namespace });
        array_each(quota, object_get(list, "items"))
            check_quota(checker, quota);
    }
}
