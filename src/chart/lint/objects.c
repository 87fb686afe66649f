/* The rules for each object that the templates render, or that crds/ holds. */
#include "chart/lint/rules.h"

#include "chart/names.h"
#include "gocompat/quote.h"
#include "value/yaml.h"
#include "value/yaml_split.h"

/* Kubernetes' lifecycle of its APIs, by minor version. */
static const struct deprecation {
    const char *api_version, *kinds;
    int deprecated, removed;
    const char *successor, *successor_kind;
} deprecations[] = {
    { "admissionregistration.k8s.io/v1alpha1", "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding", 35, 38 },
    { "admissionregistration.k8s.io/v1alpha1", "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding", 29, 32 },
    { "admissionregistration.k8s.io/v1beta1", "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding", 37, 40,
      "admissionregistration.k8s.io/v1" },
    { "admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration ValidatingWebhookConfiguration", 16, 22,
      "admissionregistration.k8s.io/v1" },
    { "admissionregistration.k8s.io/v1beta1", "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding", 31, 34 },
    { "apps/v1beta1", "ControllerRevision Deployment StatefulSet", 8, 16, "apps/v1" },
    { "apps/v1beta2", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", 9, 16, "apps/v1" },
    { "authentication.k8s.io/v1alpha1", "SelfSubjectReview", 29, 32 },
    { "authentication.k8s.io/v1beta1", "SelfSubjectReview", 30, 33 },
    { "authentication.k8s.io/v1beta1", "TokenReview", 19, 22, "authentication.k8s.io/v1" },
    { "authorization.k8s.io/v1beta1",
      "LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview", 19, 22,
      "authorization.k8s.io/v1" },
    { "batch/v1beta1", "CronJob", 21, 25, "batch/v1" },
    { "certificates.k8s.io/v1alpha1", "ClusterTrustBundle", 34, 37 },
    { "certificates.k8s.io/v1beta1", "CertificateSigningRequest", 19, 22, "certificates.k8s.io/v1" },
    { "certificates.k8s.io/v1beta1", "ClusterTrustBundle", 37, 40 },
    { "certificates.k8s.io/v1beta1", "PodCertificateRequest", 38, 41 },
    { "coordination.k8s.io/v1alpha2", "LeaseCandidate", 35, 38 },
    { "coordination.k8s.io/v1beta1", "Lease", 19, 22, "coordination.k8s.io/v1" },
    { "coordination.k8s.io/v1beta1", "LeaseCandidate", 36, 39 },
    { "discovery.k8s.io/v1beta1", "EndpointSlice", 21, 25, "discovery.k8s.io/v1" },
    { "events.k8s.io/v1beta1", "Event", 22, 25 },
    { "extensions/v1beta1", "DaemonSet Deployment ReplicaSet", 8, 16, "apps/v1" },
    { "extensions/v1beta1", "Ingress", 14, 22, "networking.k8s.io/v1" },
    { "extensions/v1beta1", "NetworkPolicy", 9, 16, "networking.k8s.io/v1" },
    { "flowcontrol.apiserver.k8s.io/v1beta1", "FlowSchema PriorityLevelConfiguration", 23, 26,
      "flowcontrol.apiserver.k8s.io/v1beta3" },
    { "flowcontrol.apiserver.k8s.io/v1beta2", "FlowSchema PriorityLevelConfiguration", 26, 29,
      "flowcontrol.apiserver.k8s.io/v1beta3" },
    { "flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema PriorityLevelConfiguration", 29, 32,
      "flowcontrol.apiserver.k8s.io/v1" },
    { "networking.k8s.io/v1beta1", "IPAddress ServiceCIDR", 34, 37 },
    { "networking.k8s.io/v1beta1", "Ingress IngressClass", 19, 22, "networking.k8s.io/v1" },
    { "node.k8s.io/v1beta1", "RuntimeClass", 22, 25 },
    { "policy/v1beta1", "Eviction", 22, 25 },
    { "policy/v1beta1", "PodDisruptionBudget", 21, 25, "policy/v1" },
    { "rbac.authorization.k8s.io/v1beta1", "ClusterRole ClusterRoleBinding Role RoleBinding", 17, 22,
      "rbac.authorization.k8s.io/v1" },
    { "resource.k8s.io/v1alpha3", "DeviceTaintRule", 36, 39 },
    { "resource.k8s.io/v1beta1", "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice", 35, 38 },
    { "resource.k8s.io/v1beta2", "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice", 36, 39 },
    { "resource.k8s.io/v1beta2", "DeviceTaintRule", 39, 42 },
    { "scheduling.k8s.io/v1beta1", "PriorityClass", 14, 22, "scheduling.k8s.io/v1" },
    { "storage.k8s.io/v1alpha1", "CSIStorageCapacity", 21, 24, "storage.k8s.io/v1beta1" },
    { "storage.k8s.io/v1alpha1", "VolumeAttachment", 21, 24, "storage.k8s.io/v1" },
    { "storage.k8s.io/v1alpha1", "VolumeAttributesClass", 32, 35, "storage.k8s.io/v1" },
    { "storage.k8s.io/v1beta1", "CSIDriver StorageClass VolumeAttachment", 19, 22, "storage.k8s.io/v1" },
    { "storage.k8s.io/v1beta1", "CSINode", 17, 22, "storage.k8s.io/v1" },
    { "storage.k8s.io/v1beta1", "CSIStorageCapacity", 24, 27, "storage.k8s.io/v1" },
    { "storage.k8s.io/v1beta1", "VolumeAttributesClass", 34, 37, "storage.k8s.io/v1" },
    { "storagemigration.k8s.io/v1beta1", "StorageVersionMigration", 38, 41 },
    { "v1", "ComponentStatus", 19, 0 },
    { "v1", "Endpoints", 33, 0, "discovery.k8s.io/v1", "EndpointSlice" },
};

static bool has_word(const char *words, const char *word)
{
    for (struct text rest = text_of(words), each; text_split(&each, &rest, ' ');)
        if (text_is(each, word))
            return true;
    return false;
}

static void check_deprecation(struct linter *linter, const struct manifest_head *head)
{
    for (const struct deprecation *row = deprecations; row < deprecations + ARRAY_LENGTH(deprecations); row++) {
        if (!string_equal(row->api_version, head->api_version) || !has_word(row->kinds, head->kind) ||
            linter->kube_minor < row->deprecated)
            continue;
        cleanup_buffer struct buffer fate = { 0 };
        if (row->removed)
            buffer_printf(&fate, ", unavailable in v1.%d+", row->removed);
        if (row->successor)
            buffer_printf(&fate, "; use %s %s", row->successor, row->successor_kind ? row->successor_kind : head->kind);
        lint_report(linter, LINT_WARNING, "%s %s is deprecated in v1.%d+%s", head->api_version, head->kind,
                    row->deprecated, buffer_string(&fate));
    }
}

/* The API server's complaints, which Helm passes on. */
static const char not_a_subdomain[] =
    "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', and must start and "
    "end with an alphanumeric character (e.g. 'example.com', regex used for validation is "
    "'[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*')";
static const char not_a_label[] =
    "a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', and must start and end with "
    "an alphanumeric character (e.g. 'my-name',  or '123-abc', regex used for validation is "
    "'[a-z0-9]([-a-z0-9]*[a-z0-9])?')";
static const char not_a_service_name[] =
    "a DNS-1035 label must consist of lower case alphanumeric characters or '-', start with an alphabetic character, "
    "and end with an alphanumeric character (e.g. 'my-name',  or 'abc-123', regex used for validation is "
    "'[a-z]([-a-z0-9]*[a-z0-9])?')";

static void find_path_segment_faults(struct strings *out, struct arena *arena, const char *name)
{
    if (string_equal(name, ".") || string_equal(name, ".."))
        vector_push(arena, out, arena_printf(arena, "may not be '%s'", name));
    for (const char *forbidden = "/%"; *forbidden; forbidden++)
        if (strchr(name, *forbidden))
            vector_push(arena, out, arena_printf(arena, "may not contain '%c'", *forbidden));
}

static void find_dns_faults(struct strings *out, struct arena *arena, const char *kind, struct text name)
{
    const bool is_service = string_equal(kind, "Service"), is_namespace = string_equal(kind, "Namespace");
    const size_t longest = is_service || is_namespace ? 63 : 253;
    if (name.length > longest)
        vector_push(arena, out, arena_printf(arena, "must be no more than %zu characters", longest));

    if (is_service && (!name_is_label(name) || ascii_is_digit(name.data[0])))
        vector_push(arena, out, not_a_service_name);
    else if (is_namespace && !name_is_label(name))
        vector_push(arena, out, name_is_subdomain(name) ? "must not contain dots" : not_a_label);
    else if (!name_is_subdomain(name))
        vector_push(arena, out, not_a_subdomain);
}

static void check_name(struct linter *linter, const struct manifest_head *head)
{
    struct arena *arena = linter->arena;
    struct strings faults = { 0 };
    if (has_word("Role RoleBinding ClusterRole ClusterRoleBinding", head->kind))
        find_path_segment_faults(&faults, arena, head->name);
    else if (!string_equal(head->kind, "CertificateSigningRequest"))
        find_dns_faults(&faults, arena, head->kind, text_of(head->name));
    if (faults.count == 0)
        return;

    const char *name = quote_text(arena, text_of(head->name));
    vector_each(fault, &faults)
        *fault = arena_printf(arena, "metadata.name: Invalid value: %s: %s", name, *fault);
    const char *all = strings_join(arena, &faults, ", ");
    lint_report(linter, LINT_WARNING, "object name does not conform to Kubernetes naming requirements: %s: %s", name,
                faults.count > 1 ? arena_printf(arena, "[%s]", all) : all);
}

static void check_selector(struct linter *linter, const struct manifest_head *head, struct text file)
{
    if (has_word("Deployment ReplicaSet DaemonSet StatefulSet", head->kind) &&
        text_find(file, TEXT("matchLabels")) == TEXT_NOT_FOUND &&
        text_find(file, TEXT("matchExpressions")) == TEXT_NOT_FOUND)
        lint_report(linter, LINT_ERROR, "a %s must contain matchLabels or matchExpressions, and \"%s\" does not",
                    head->kind, head->name);
}

static void check_list_items(struct linter *linter, struct value list)
{
    struct value items = value_at(list, "items");
    if (items.kind != VALUE_LIST)
        return;
    vector_each(item, items.list) {
        struct value annotations = value_at(*item, "metadata.annotations");
        if (annotations.kind == VALUE_MAP && map_find(annotations.map, TEXT("helm.sh/resource-policy"))) {
            lint_report(linter, LINT_ERROR, "annotation 'helm.sh/resource-policy' within List objects are ignored");
            return;
        }
    }
}

static const char *closest_word(const char *const *words, const char *word)
{
    const char *closest = words[0];
    for (; *words; words++)
        if (text_distance(text_of(*words), text_of(word)) < text_distance(text_of(closest), text_of(word)))
            closest = *words;
    return closest;
}

static const char *advise_word(struct arena *arena, const char *const *words, const char *word)
{
    if (words == manifest_hook_events && string_equal(word, "crd-install"))
        return "that is Helm 2's; move the definition to crds/, without templates and without this annotation";
    const char *closest = closest_word(words, word);
    if (text_distance(text_of(closest), text_of(word)) <= 3)
        return arena_printf(arena, "did you mean \"%s\"?", closest);
    struct strings all = { 0 };
    for (; *words; words++)
        vector_push(arena, &all, *words);
    return arena_printf(arena, "use one of %s", strings_join(arena, &all, ", "));
}

static void check_hook_words(struct linter *linter, const struct manifest_head *head, const struct strings *given,
                             const char *const *known, const char *what, const char *effect)
{
    vector_each(word, given)
        if (!string_equal(closest_word(known, *word), *word))
            lint_report(linter, LINT_ERROR, "%s/%s has the unknown %s \"%s\", %s: %s", head->kind, head->name, what,
                        *word, effect, advise_word(linter->arena, known, *word));
}

/* Helm says nothing of these, and deploys something other than what was meant. */
static void check_hook(struct linter *linter, const struct manifest_head *head)
{
    static const char *const delete_policies[] = { "before-hook-creation", "hook-succeeded", "hook-failed", NULL };
    static const char *const log_policies[] = { "hook-succeeded", "hook-failed", NULL };

    struct manifest_hook hook;
    manifest_read_hook(&hook, linter->arena, head);
    check_hook_words(linter, head, &hook.events, manifest_hook_events, "hook event",
                     "so it is left out of the release");
    /* An empty policy is the way to ask for none. */
    if (value_text(map_get(head->annotations, HOOK_DELETE_ANNOTATION)).length)
        check_hook_words(linter, head, &hook.delete_policies, delete_policies, "delete policy", "which is ignored");
    if (value_text(map_get(head->annotations, HOOK_LOG_ANNOTATION)).length)
        check_hook_words(linter, head, &hook.log_policies, log_policies, "log policy", "which is ignored");

    struct text weight = value_text(map_get(head->annotations, HOOK_WEIGHT_ANNOTATION));
    if (weight.length && !text_to_integer(&hook.weight, weight))
        lint_report(linter, LINT_ERROR, "%s/%s has the hook weight %s, which is not an integer and counts as 0",
                    head->kind, head->name, quote_text(linter->arena, weight));
}

static void check_indent(struct linter *linter, struct text file)
{
    struct text line = TEXT("");
    while (text_split(&line, &file, '\n') && !text_trim(line).length)
        continue;
    if (text_trim(line).length && (line.data[0] == ' ' || line.data[0] == '\t'))
        lint_report(linter, LINT_WARNING,
                    "document starts with an illegal indent: %s, which may cause parsing problems",
                    quote_text(linter->arena, line));
}

typedef void object_rule(struct linter *linter, const struct manifest_head *head, struct value whole, struct text file);

static int check_documents(struct linter *linter, struct text file, object_rule *rule, struct error **error)
{
    struct yaml_documents documents = { 0 };
    if (yaml_split(&documents, linter->arena, file, linter->subject, error) < 0)
        return -1;
    vector_each(document, &documents) {
        struct manifest_head head;
        struct value whole;
        if (manifest_read_head(&head, linter->arena, document->text, error) < 0 ||
            yaml_read(&whole, linter->arena, document->text, NULL, error) < 0)
            return -1;
        if (whole.kind != VALUE_NIL)
            rule(linter, &head, whole, file);
    }
    return 0;
}

static void check_file(struct linter *linter, struct text file, object_rule *rule)
{
    cleanup_error struct error *failure = NULL;
    if (check_documents(linter, file, rule, &failure) < 0)
        lint_report(linter, LINT_ERROR, "unable to parse YAML: %s", failure->message);
}

static void check_object(struct linter *linter, const struct manifest_head *head, struct value whole, struct text file)
{
    check_name(linter, head);
    check_deprecation(linter, head);
    check_selector(linter, head, file);
    if (string_equal(head->kind, "List"))
        check_list_items(linter, whole);
    if (manifest_is_hook(head))
        check_hook(linter, head);
}

void lint_objects(struct linter *linter, struct text file)
{
    check_indent(linter, file);
    check_file(linter, file, check_object);
}

static void check_definition(struct linter *linter, const struct manifest_head *head, UNUSED struct value whole,
                             UNUSED struct text file)
{
    if (!text_has_prefix(text_of(head->api_version), TEXT("apiextensions.k8s.io")))
        lint_report(linter, LINT_ERROR, "apiVersion is not in 'apiextensions.k8s.io'");
    if (!string_equal(head->kind, "CustomResourceDefinition"))
        lint_report(linter, LINT_ERROR, "object kind is not 'CustomResourceDefinition'");
}

void lint_definitions(struct linter *linter, struct text file)
{
    check_file(linter, file, check_definition);
}
