/* The fields of Kubernetes 1.34 that a strategic merge patch treats specially, leaving out statuses. */
#include "kube/schema.h"

/* `path` leads from a type to the field, whose own fields are those of the type `holds`. */
static const struct row {
    const char *type, *path, *holds;
    struct kube_schema field;
} rows[] = {
    { "Object", "metadata.finalizers", .field = { .merges = true } },
    { "Object", "metadata.ownerReferences", .field = { .merges = true, .merge_key = "uid" } },

    { "Container", "env", .field = { .merges = true, .merge_key = "name" } },
    { "Container", "ports", .field = { .merges = true, .merge_key = "containerPort" } },
    { "Container", "volumeDevices", .field = { .merges = true, .merge_key = "devicePath" } },
    { "Container", "volumeMounts", .field = { .merges = true, .merge_key = "mountPath" } },

    { "Pod", "spec.containers", "Container", { .merges = true, .merge_key = "name" } },
    { "Pod", "spec.ephemeralContainers", "Container", { .merges = true, .merge_key = "name" } },
    { "Pod", "spec.initContainers", "Container", { .merges = true, .merge_key = "name" } },
    { "Pod", "spec.hostAliases", .field = { .merges = true, .merge_key = "ip" } },
    { "Pod", "spec.imagePullSecrets", .field = { .merges = true, .merge_key = "name" } },
    { "Pod", "spec.resourceClaims", .field = { .merges = true, .retains_keys = true, .merge_key = "name" } },
    { "Pod", "spec.schedulingGates", .field = { .merges = true, .merge_key = "name" } },
    { "Pod", "spec.topologySpreadConstraints", .field = { .merges = true, .merge_key = "topologyKey" } },
    { "Pod", "spec.volumes", .field = { .merges = true, .retains_keys = true, .merge_key = "name" } },

    { "CronJob", "spec.jobTemplate", "Job" },
    { "DaemonSet", "spec.template", "Pod" },
    { "Deployment", "spec.template", "Pod" },
    { "Deployment", "spec.strategy", .field = { .retains_keys = true } },
    { "Job", "spec.template", "Pod" },
    { "PodTemplate", "template", "Pod" },
    { "ReplicaSet", "spec.template", "Pod" },
    { "ReplicationController", "spec.template", "Pod" },
    { "StatefulSet", "spec.template", "Pod" },

    { "CSINode", "spec.drivers", .field = { .merges = true, .merge_key = "name" } },
    { "Node", "spec.podCIDRs", .field = { .merges = true } },
    { "PodDisruptionBudget", "spec.selector", .field = { .replaces = true } },
    { "Service", "spec.ports", .field = { .merges = true, .merge_key = "port" } },
    { "ServiceAccount", "secrets", .field = { .merges = true, .merge_key = "name" } },

    { "Webhook", "matchConditions", .field = { .merges = true, .merge_key = "name" } },
    { "MutatingWebhookConfiguration", "webhooks", "Webhook", { .merges = true, .merge_key = "name" } },
    { "ValidatingWebhookConfiguration", "webhooks", "Webhook", { .merges = true, .merge_key = "name" } },
    { "MutatingAdmissionPolicy", "spec.matchConditions", .field = { .merges = true, .merge_key = "name" } },
    { "ValidatingAdmissionPolicy", "spec.matchConditions", .field = { .merges = true, .merge_key = "name" } },
    { "ValidatingAdmissionPolicy", "spec.variables", .field = { .merges = true, .merge_key = "name" } },
};

/* A schema that is still being built. */
struct draft {
    struct kube_schema schema;
    struct table fields;
};

static struct draft *draft_at(struct arena *arena, struct draft *draft, struct text path)
{
    for (struct text name; text_split(&name, &path, '.');) {
        struct draft *field = table_get(&draft->fields, name);
        if (!field) {
            field = arena_make(arena, struct draft);
            table_set(arena, &draft->fields, name, field);
        }
        draft->schema.fields = &draft->fields;
        draft = field;
    }
    return draft;
}

static void add_fields(struct arena *arena, struct draft *draft, const char *type)
{
    for (const struct row *row = rows; row < rows + ARRAY_LENGTH(rows); row++) {
        if (!string_equal(row->type, type) && !string_equal(row->type, "Object"))
            continue;
        struct draft *field = draft_at(arena, draft, text_of(row->path));
        field->schema = row->field;
        if (row->holds)
            add_fields(arena, field, row->holds);
    }
}

const struct kube_schema *kube_schema_built_in(struct arena *arena, const char *kind)
{
    struct draft *draft = arena_make(arena, struct draft);
    add_fields(arena, draft, kind);
    return &draft->schema;
}
