#include "chart/capabilities.h"

#include "chart/shape.h"
#include "gocompat/semver.h"
#include "template/function.h"

/* Those of Helm 4.2.0, since charts ask for them to learn which features they may use. */
#define HELM_GO_VERSION "go1.26.3"
#define DEFAULT_KUBE_RELEASE "v1.36"

/* clang-format off */
static const char *const default_api_versions[] = {
    "v1", "admissionregistration.k8s.io/v1", "admissionregistration.k8s.io/v1alpha1",
    "admissionregistration.k8s.io/v1beta1", "internal.apiserver.k8s.io/v1alpha1", "apps/v1", "apps/v1beta1",
    "apps/v1beta2", "authentication.k8s.io/v1", "authentication.k8s.io/v1alpha1", "authentication.k8s.io/v1beta1",
    "authorization.k8s.io/v1", "authorization.k8s.io/v1beta1", "autoscaling/v1", "autoscaling/v2", "batch/v1",
    "batch/v1beta1", "certificates.k8s.io/v1", "certificates.k8s.io/v1beta1", "certificates.k8s.io/v1alpha1",
    "coordination.k8s.io/v1alpha2", "coordination.k8s.io/v1beta1", "coordination.k8s.io/v1", "discovery.k8s.io/v1",
    "discovery.k8s.io/v1beta1", "events.k8s.io/v1", "events.k8s.io/v1beta1", "extensions/v1beta1",
    "flowcontrol.apiserver.k8s.io/v1", "flowcontrol.apiserver.k8s.io/v1beta1", "flowcontrol.apiserver.k8s.io/v1beta2",
    "flowcontrol.apiserver.k8s.io/v1beta3", "networking.k8s.io/v1", "networking.k8s.io/v1beta1", "node.k8s.io/v1",
    "node.k8s.io/v1alpha1", "node.k8s.io/v1beta1", "policy/v1", "policy/v1beta1", "rbac.authorization.k8s.io/v1",
    "rbac.authorization.k8s.io/v1beta1", "rbac.authorization.k8s.io/v1alpha1", "resource.k8s.io/v1",
    "resource.k8s.io/v1beta2", "resource.k8s.io/v1beta1", "resource.k8s.io/v1alpha3", "scheduling.k8s.io/v1alpha2",
    "scheduling.k8s.io/v1beta1", "scheduling.k8s.io/v1", "storage.k8s.io/v1beta1", "storage.k8s.io/v1",
    "storage.k8s.io/v1alpha1", "storagemigration.k8s.io/v1beta1", "apiextensions.k8s.io/v1beta1",
    "apiextensions.k8s.io/v1",
};
/* clang-format on */

int kube_version_parse(struct kube_version *out, struct arena *arena, const char *version, struct error **error)
{
    if (!version || !*version)
        version = DEFAULT_KUBE_RELEASE ".0";
    const char *start = version + (version[0] == 'v'), *end = start;
    struct strings parts = { 0 };
    for (const char *next = start; ascii_is_digit(*next); next = end + (*end == '.')) {
        end = next + strspn(next, ASCII_DIGITS);
        vector_push(arena, &parts, arena_string(arena, (struct text){ next, (size_t)(end - next) }));
    }
    if (parts.count < 2 || (parts.items[0][0] == '0' && parts.items[0][1]))
        return error_set(error, "invalid kube version '%s': write it as 1.34 or v1.34.3", version);
    *out = (struct kube_version){
        .full = arena_printf(arena, "v%s", start),
        .numbers = arena_printf(arena, "v%.*s", (int)(end - start), start),
        .major = parts.items[0],
        .minor = parts.items[1],
    };
    return 0;
}

enum { KUBE_VERSION_FULL, KUBE_VERSION_NUMBERS };
static const struct value_field kube_version_fields[] = {
    { "Version", "Version" }, { "normalizedVersion" }, { "Major", "Major" }, { "Minor", "Minor" }, { 0 },
};

static int return_field(struct value *result, const struct template_call *call, UNUSED struct error **error)
{
    *result = call->self.structure->fields[call->function->variant];
    return 0;
}

static int return_self(struct value *result, const struct template_call *call, UNUSED struct error **error)
{
    *result = call->self;
    return 0;
}

static int versions_have(struct value *result, const struct template_call *call, UNUSED struct error **error)
{
    *result = value_bool(false);
    vector_each(version, call->self.list)
        if (text_equal(value_text(*version), call_text(call, 0)))
            *result = value_bool(true);
    return 0;
}

static void format_kube_version(struct buffer *out, struct value self)
{
    buffer_add(out, value_text(self.structure->fields[KUBE_VERSION_NUMBERS]));
}

static const struct template_function kube_version_methods[] = {
    { "GitVersion", return_field, .variant = KUBE_VERSION_FULL },
    { "String", return_field, .variant = KUBE_VERSION_NUMBERS },
    { 0 },
};

static const struct value_type kube_version_type = {
    .name = "common.KubeVersion",
    .kind = "struct",
    .methods = kube_version_methods,
    .methods_need_address = true,
    .fields = kube_version_fields,
    .format = format_kube_version,
};

static const struct value_type version_set_type = {
    .name = "common.VersionSet",
    .kind = "slice",
    .methods = (const struct template_function[]){ { "Has", versions_have, { ARG_STRING } }, { 0 } },
    .zero = { .kind = VALUE_STRING, .data = "" },
};

static const struct value_field helm_version_fields[] = {
    { "Version", "version" },
    { "GitCommit", "git_commit", .omit_empty = true },
    { "GitTreeState", "git_tree_state" },
    { "GoVersion", "go_version" },
    { "KubeClientVersion", "kube_client_version" },
    { 0 },
};

static const struct value_type helm_version_type = {
    .name = "version.BuildInfo",
    .kind = "struct",
    .fields = helm_version_fields,
};

static const struct value_field capabilities_fields[] = {
    { "KubeVersion", "KubeVersion" },
    { "APIVersions", "APIVersions" },
    { "HelmVersion", "HelmVersion" },
    { 0 },
};

static const struct value_type capabilities_type = {
    .name = "*common.Capabilities",
    .kind = "ptr",
    .methods = (const struct template_function[]){ { "Copy", return_self }, { 0 } },
    .fields = capabilities_fields,
};

static struct value struct_of_strings(struct arena *arena, const struct value_type *type, const char *const *strings)
{
    struct value value = value_struct_new(arena, type, NULL);
    for (size_t i = 0; type->fields[i].name; i++)
        value.structure->fields[i] = value_cstring(strings[i]);
    return value;
}

struct value capabilities_build_info(struct arena *arena, const char *version)
{
    const char *const fields[] = { version, "", "clean", HELM_GO_VERSION, DEFAULT_KUBE_RELEASE };
    return struct_of_strings(arena, &helm_version_type, fields);
}

static struct value api_versions_value(struct arena *arena, const struct render_capabilities *capabilities)
{
    struct list *versions = list_new(arena, ARRAY_LENGTH(default_api_versions) + capabilities->api_versions.count);
    versions->type = &version_set_type;
    for (size_t i = 0; i < ARRAY_LENGTH(default_api_versions) && !capabilities->from_cluster; i++)
        list_push(arena, versions, value_cstring(default_api_versions[i]));
    vector_each(version, &capabilities->api_versions)
        list_push(arena, versions, value_cstring(*version));
    return value_list(versions);
}

static int check_kube_version(const struct chart *chart, const struct kube_version *version, struct error **error)
{
    const char *range = shape_string(chart->metadata, "kubeVersion");
    struct semver parsed;
    bool matches;
    if (*range && (semver_parse(&parsed, text_of(version->numbers), NULL) < 0 ||
                   semver_matches(&matches, text_of(range), &parsed, NULL) < 0 || !matches))
        return error_set(error, "chart requires kubeVersion: %s which is incompatible with Kubernetes %s", range,
                         version->full);
    return 0;
}

int capabilities_value(struct value *out, struct arena *arena, const struct render_capabilities *capabilities,
                       const struct chart *chart, struct error **error)
{
    /* A server's version is taken as it comes, so a suffix such as -gke.1 counts as a prerelease. */
    struct kube_version version = { capabilities->kube_version, capabilities->kube_version, capabilities->major,
                                    capabilities->minor };
    if (!version.major && kube_version_parse(&version, arena, capabilities->kube_version, error) < 0)
        return -1;
    if (chart && check_kube_version(chart, &version, error) < 0)
        return -1;

    const char *const kube[] = { version.full, version.numbers, version.major, version.minor };
    *out = value_struct_new(arena, &capabilities_type, NULL);
    out->structure->fields[0] = struct_of_strings(arena, &kube_version_type, kube);
    out->structure->fields[1] = api_versions_value(arena, capabilities);
    out->structure->fields[2] = capabilities_build_info(arena, HELM_VERSION);
    return 0;
}
