#include "ready/ready.h"

#include "ready/checkers.h"
#include "ready/generic.h"
#include "ready/related.h"
#include "ready/rules.h"
#include "ready/status.h"

/* What a checker may want to see besides the object, and how it differs from the usual. */
enum checker_trait {
    WANTS_PODS = 1 << 0,
    WANTS_REPLICA_SETS = 1 << 1,
    WANTS_EVENTS = 1 << 2,
    WANTS_STORAGE = 1 << 3,
    IN_HELM_3 = 1 << 4, /* --wait=legacy waits for it too */
    OWN_GENERATIONS = 1 << 5,

    WORKLOAD = WANTS_PODS | WANTS_EVENTS | IN_HELM_3,
};

struct checker {
    const char *group, *kind;
    struct ready_verdict (*check)(const struct ready_input *input);
    const char *field; /* what it goes by, where its verdict names no other */
    unsigned traits;
};

static const struct checker checkers[] = {
    { "", "Namespace", check_namespace, "status.phase" },
    { "", "Node", check_node, "status.conditions[Ready]" },
    { "", "PersistentVolumeClaim", check_volume_claim, "status.phase", WANTS_EVENTS | WANTS_STORAGE | IN_HELM_3 },
    { "", "Pod", check_pod, "status.phase", WANTS_EVENTS | IN_HELM_3 },
    { "", "ReplicationController", check_replica_set, "status.readyReplicas", WORKLOAD },
    { "", "Service", check_service, "spec.type", WANTS_EVENTS | IN_HELM_3 },
    { "apiextensions.k8s.io", "CustomResourceDefinition", check_definition, "status.conditions[Established]",
      IN_HELM_3 },
    { "apiregistration.k8s.io", "APIService", check_api_service, "status.conditions[Available]" },
    { "apps", "DaemonSet", check_daemon_set, "status.numberReady", WORKLOAD },
    { "apps", "Deployment", check_deployment, "status.readyReplicas", WORKLOAD | WANTS_REPLICA_SETS },
    { "apps", "ReplicaSet", check_replica_set, "status.readyReplicas", WORKLOAD },
    { "apps", "StatefulSet", check_stateful_set, "status.readyReplicas", WORKLOAD },
    { "batch", "Job", check_job, "status.conditions", WORKLOAD },
    { "extensions", "DaemonSet", check_daemon_set, "status.numberReady", WORKLOAD },
    { "extensions", "Deployment", check_deployment, "status.readyReplicas", WORKLOAD | WANTS_REPLICA_SETS },
    { "extensions", "ReplicaSet", check_replica_set, "status.readyReplicas", WORKLOAD },
    { "policy", "PodDisruptionBudget", check_disruption_budget, "status.observedGeneration" },
};

static struct ready_verdict check_existence(const struct ready_input *input UNUSED)
{
    return verdict_current("Exists", "exists");
}

static struct ready_verdict check_custom_resource(const struct ready_input *input)
{
    struct ready_verdict verdict;
    if (generic_check_stalled(&verdict, input->object))
        return verdict_from("generic", NULL, verdict);
    const struct rule *rule = rules_find_built_in(input->rules, input->object);
    return rule && rule_check(&verdict, rule, input) ? verdict
                                                     : verdict_from("generic", "status", generic_check(input));
}

static const struct checker existence = { .check = check_existence, .traits = OWN_GENERATIONS };
static const struct checker config_connector = { .check = check_config_connector,
                                                 .field = "status.conditions[Ready]",
                                                 .traits = OWN_GENERATIONS };
static const struct checker route = { .check = check_route, .field = "status.parents" };
static const struct checker custom_resource = { .check = check_custom_resource };

static const struct checker *checker_of_kind(json_object *object)
{
    struct text group = object_group(object);
    const char *kind = object_kind(object);
    for (size_t i = 0; i < ARRAY_LENGTH(checkers); i++)
        if (string_equal(kind, checkers[i].kind) && text_is(group, checkers[i].group))
            return &checkers[i];
    /* The rest of Kubernetes's own kinds have no status, or one that says nothing of readiness: an autoscaler without
     * metrics and an Ingress without an address hold up no install. */
    if (group_is_built_in(group))
        return &existence;
    if (text_is(group, "gateway.networking.k8s.io") && text_has_suffix(text_of(kind), TEXT("Route")))
        return &route;
    return text_has_suffix(group, TEXT("cnrm.cloud.google.com")) ? &config_connector : &custom_resource;
}

static const struct checker *choose_checker(const struct ready_input *input)
{
    const struct checker *checker = checker_of_kind(input->object);
    return input->legacy && !(checker->traits & IN_HELM_3) ? &existence : checker;
}

/* Hooks are judged alike whatever --wait says. */
static struct ready_input settle_options(const struct ready_input *input)
{
    struct ready_input settled = *input;
    if (input->hook)
        settled.legacy = settled.started_jobs = false;
    return settled;
}

/* A Job with a time to live is deleted as soon as it ends, and how it ended is still what matters. */
static bool outlives_deletion(const struct ready_input *input)
{
    return (input->hook || object_get(input->object, "spec.ttlSecondsAfterFinished")) &&
           ready_has_finished(input->object);
}

static struct ready_verdict terminating(json_object *object)
{
    struct ready_verdict verdict = verdict_new(READY_TERMINATING, TROUBLE_NONE, "Terminating", "being deleted");
    const char *separator = ", held by the finalizer";
    array_each(finalizer, object_get(object, "metadata.finalizers")) {
        verdict_add(&verdict, "%s %s", separator, object_get_string(finalizer, "", ""));
        separator = " and";
    }
    return verdict;
}

/* No change to a Job or Pod alters how it ended. */
static bool awaits_controller(const struct ready_input *input, const struct checker *checker)
{
    json_object *object = input->object;
    return !(checker->traits & OWN_GENERATIONS) && status_is_behind(object) && !ready_has_finished(object);
}

/* False if the user has left the verdict to the object's kind. */
static bool check_by_user(struct ready_verdict *out, const struct ready_input *input)
{
    if (!rules_user_speaks_of(input->rules, input->object))
        return false;

    cleanup_arena struct arena *arena = arena_new();
    cleanup_error struct error *error = NULL;
    struct rule rule;
    if (rules_settle_users(&rule, arena, input->rules, input->object, &error) < 0)
        *out = verdict_from("annotation", "metadata.annotations", verdict_failed("InvalidRule", "%s", error->message));
    else if (status_is_behind(input->object))
        *out = verdict_from("kubernetes", NULL, status_unobserved());
    else
        return rule_check(out, &rule, input);
    return true;
}

struct ready_verdict ready_check(const struct ready_input *input)
{
    struct ready_input settled = settle_options(input);
    if (!settled.object)
        return verdict_from("kubernetes", NULL,
                            verdict_new(READY_NOT_FOUND, TROUBLE_NONE, "NotFound", "does not exist"));
    if (object_is_being_deleted(settled.object) && !outlives_deletion(&settled))
        return verdict_from("kubernetes", "metadata.deletionTimestamp", terminating(settled.object));

    struct ready_verdict verdict;
    if (check_by_user(&verdict, &settled))
        return verdict;
    const struct checker *checker = choose_checker(&settled);
    const char *rule = checker == &route || checker == &config_connector ? "built-in" : "kubernetes";
    if (!awaits_controller(&settled, checker))
        return verdict_from(rule, checker->field, checker->check(&settled));
    /* An operator that is told to leave an object alone does not record having seen that. */
    const char *pause = checker == &custom_resource ? generic_pause_flag(settled.object) : NULL;
    return pause ? verdict_from("generic", NULL, status_paused(pause)) : verdict_from(rule, NULL, status_unobserved());
}

struct ready_needs ready_needs(struct arena *arena, const struct ready_input *input)
{
    struct ready_input settled = settle_options(input);
    json_object *object = settled.object;
    if (!object)
        return (struct ready_needs){ 0 };

    const struct checker *checker = choose_checker(&settled);
    bool wants_storage =
        (checker->traits & WANTS_STORAGE) && !string_equal(object_get_string(object, "status.phase", ""), "Bound");
    return (struct ready_needs){
        .pod_selector = checker->traits & WANTS_PODS ? related_pod_selector(arena, object) : NULL,
        .replica_sets = checker->traits & WANTS_REPLICA_SETS,
        .events = checker->traits & WANTS_EVENTS,
        .storage_class = wants_storage ? arena_strdup(arena, check_claim_class(object)) : NULL,
        .claim_users = wants_storage,
        .definition =
            checker == &custom_resource && generic_is_silent(&settled) && !rules_find_built_in(settled.rules, object),
    };
}

bool ready_on_creation(json_object *manifest, const struct ready_rules *rules)
{
    return checker_of_kind(manifest) == &existence && !rules_user_speaks_of(rules, manifest);
}

const char *ready_status_name(enum ready_status status)
{
    static const char *const names[] = {
        [READY_CURRENT] = "Current",         [READY_IN_PROGRESS] = "InProgress", [READY_FAILED] = "Failed",
        [READY_TERMINATING] = "Terminating", [READY_NOT_FOUND] = "NotFound",     [READY_UNKNOWN] = "Unknown",
    };
    return names[status];
}

enum ready_status ready_aggregate(enum ready_status set, enum ready_status member)
{
    if (set == READY_FAILED || member == READY_FAILED)
        return READY_FAILED;
    if (set == READY_UNKNOWN || member == READY_UNKNOWN)
        return READY_UNKNOWN;
    return set == READY_CURRENT && member == READY_CURRENT ? READY_CURRENT : READY_IN_PROGRESS;
}
