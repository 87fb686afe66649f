#include "chart/manifest.h"

#include "chart/shape.h"
#include "value/yaml.h"

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r' || byte == '\f';
}

/* The offset of the next "---" that starts a line, other than the first line. */
static size_t find_separator(struct text text)
{
    size_t newline = text_find(text, TEXT("\n---"));
    return newline == TEXT_NOT_FOUND ? newline : newline + 1;
}

static struct text after_separator(struct text text, size_t separator)
{
    size_t start = separator + strlen("---");
    while (start < text.length && is_blank(text.data[start]))
        start++;
    return text_from(text, start);
}

/* Helm's rule knows nothing of YAML. A separator is any "---" at the start of a line, with the white space around it;
 * the second of two in a row has lost its line break to the first, and so stays in the document. The last document
 * keeps the white space at its end. */
static struct text take_document(struct text *rest)
{
    struct text text = *rest;
    size_t end = find_separator(text);
    if (end == TEXT_NOT_FOUND) {
        *rest = TEXT("");
        return text;
    }
    *rest = after_separator(text, end);
    while (end > 0 && is_blank(text.data[end - 1]))
        end--;
    return text_slice(text, 0, end);
}

const char *manifest_source_path(struct arena *arena, struct text document)
{
    const struct text marker = TEXT("# Source: ");
    struct text line;
    if (!text_has_prefix(document, marker) || !text_split(&line, &document, '\n'))
        return "";
    return arena_string(arena, text_trim(text_from(line, marker.length)));
}

void manifest_split(struct manifest_documents *out, struct arena *arena, struct text manifest)
{
    struct text rest = text_trim_start(manifest);
    if (text_has_prefix(rest, TEXT("---")))
        rest = after_separator(rest, 0);
    while (rest.length) {
        struct text document = text_trim_start(take_document(&rest));
        if (document.length)
            vector_push(arena, out, (struct manifest_document){ manifest_source_path(arena, document), document });
    }
}

size_t manifest_count(struct text manifest)
{
    size_t count = 0;
    for (; manifest.length; count++)
        take_document(&manifest);
    return count;
}

#define DOCUMENT_START "---\n# Source: "

size_t manifest_size(const char *path, struct text contents)
{
    return strlen(DOCUMENT_START) + strlen(path) + strlen("\n") + contents.length + strlen("\n");
}

void manifest_add(struct buffer *manifest, const char *path, struct text contents)
{
    buffer_printf(manifest, DOCUMENT_START "%s\n", path);
    buffer_add(manifest, contents);
    buffer_add_byte(manifest, '\n');
}

static const struct shape_field head_metadata_fields[] = {
    { "name", "Name", SHAPE_STRING },
    { "annotations", "Annotations", SHAPE_STRING_MAP },
    { 0 },
};
static const struct shape head_metadata_shape = {
    "", "struct { Name string \"json:\\\"name\\\"\"; Annotations map[string]string \"json:\\\"annotations\\\"\" }",
    head_metadata_fields
};

static const struct shape_field head_fields[] = {
    { "apiVersion", "Version", SHAPE_STRING },
    { "kind", "Kind", SHAPE_STRING },
    { "metadata", "Metadata", SHAPE_STRUCT, &head_metadata_shape },
    { 0 },
};
static const struct shape head_shape = { "SimpleHead", "util.SimpleHead", head_fields };

int manifest_read_head(struct manifest_head *out, struct arena *arena, struct text document, struct error **error)
{
    static const struct yaml_selection in_metadata[] = { { "name" }, { "annotations" }, { 0 } };
    static const struct yaml_selection nothing[] = { { 0 } };
    static const struct yaml_selection selection[] = {
        { "apiVersion" }, { "kind" }, { "metadata", in_metadata }, { "items", nothing }, { 0 }
    };
    static const struct yaml_options options = { .keep_integers = true, .keep_floats = true, .select = selection };

    cleanup_arena struct arena *scratch = arena_new();
    struct value parsed;
    struct map *fields;
    if ((!yaml_read_if_json(&parsed, scratch, document) &&
         yaml_read(&parsed, scratch, document, &options, error) < 0) ||
        shape_read(&fields, arena, &head_shape, parsed, error) < 0)
        return -1;
    struct value annotations = value_at(value_map(fields), "metadata.annotations");
    *out = (struct manifest_head){
        .api_version = shape_string(fields, "apiVersion"),
        .kind = shape_string(fields, "kind"),
        .name = value_text(value_at(value_map(fields), "metadata.name")).data,
        .annotations = annotations.kind == VALUE_MAP ? annotations.map : NULL,
    };
    /* The kind of a custom resource may end in "List" too, but that has a name. */
    bool is_list =
        string_equal(out->kind, "List") || (text_has_suffix(text_of(out->kind), TEXT("List")) && !*out->name);
    out->lacks_items = is_list && value_at(parsed, "items").kind != VALUE_LIST;
    return 0;
}

/* Adds the comma-separated words of an annotation, trimmed and in lower case. */
static void add_words(struct strings *out, struct arena *arena, const struct manifest_head *head, const char *key)
{
    struct value annotation = map_get(head->annotations, key);
    if (annotation.kind == VALUE_NIL)
        return;
    for (struct text rest = value_text(annotation), part; text_split(&part, &rest, ',');) {
        char *word = arena_string(arena, text_trim(part));
        for (char *letter = word; *letter; letter++)
            *letter = ascii_lower(*letter);
        vector_push(arena, out, word);
    }
}

/* The position of `word` in a list that ends with NULL; that of the NULL if it is not there. */
static size_t position_in(const char *const *words, const char *word)
{
    size_t position = 0;
    while (words[position] && strcmp(words[position], word) != 0)
        position++;
    return position;
}

const char *const manifest_hook_events[] = {
    "pre-install", "post-install", "pre-upgrade", "post-upgrade",     "pre-rollback", "post-rollback",
    "pre-delete",  "post-delete",  "test",        HOOK_EVENT_FAILURE, NULL,
};

bool manifest_is_hook(const struct manifest_head *head)
{
    return map_get(head->annotations, HOOK_ANNOTATION).kind != VALUE_NIL;
}

void manifest_read_hook(struct manifest_hook *out, struct arena *arena, const struct manifest_head *head)
{
    *out = (struct manifest_hook){ .name = head->name, .kind = head->kind };
    add_words(&out->events, arena, head, HOOK_ANNOTATION);
    add_words(&out->delete_policies, arena, head, HOOK_DELETE_ANNOTATION);
    add_words(&out->log_policies, arena, head, HOOK_LOG_ANNOTATION);
    if (!text_to_integer(&out->weight, value_text(map_get(head->annotations, HOOK_WEIGHT_ANNOTATION))))
        out->weight = 0;
    vector_each(event, &out->events)
        if (string_equal(*event, "test-success"))
            *event = "test";
}

const char *manifest_unknown_event(const struct manifest_hook *hook)
{
    vector_each(event, &hook->events)
        if (!manifest_hook_events[position_in(manifest_hook_events, *event)])
            return *event;
    return NULL;
}

/* clang-format off */
static const char *const install_order[] = {
    "PriorityClass", "Namespace", "NetworkPolicy", "ResourceQuota", "LimitRange", "PodSecurityPolicy",
    "PodDisruptionBudget", "ServiceAccount", "Secret", "SecretList", "ConfigMap", "StorageClass", "PersistentVolume",
    "PersistentVolumeClaim", "CustomResourceDefinition", "ClusterRole", "ClusterRoleList", "ClusterRoleBinding",
    "ClusterRoleBindingList", "Role", "RoleList", "RoleBinding", "RoleBindingList", "Service", "DaemonSet", "Pod",
    "ReplicationController", "ReplicaSet", "Deployment", "HorizontalPodAutoscaler", "StatefulSet", "Job", "CronJob",
    "IngressClass", "Ingress", "APIService", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", NULL,
};
/* clang-format on */

/* Kinds that are not listed come last in both orders, by name. */
#define UNLISTED (ARRAY_LENGTH(install_order) - 1)

static int compare_ranks(size_t rank, size_t other_rank, const char *kind, const char *other)
{
    return rank == other_rank ? strcmp(kind, other) : rank < other_rank ? -1 : 1;
}

int manifest_compare_install(const char *kind, const char *other)
{
    if (strcmp(kind, other) == 0)
        return 0;
    return compare_ranks(position_in(install_order, kind), position_in(install_order, other), kind, other);
}

/* The reverse, except that Services go before the workloads behind them. */
static size_t uninstall_rank(const char *kind)
{
    if (strcmp(kind, "Service") == 0)
        return uninstall_rank("IngressClass") + 1;
    size_t position = position_in(install_order, kind);
    return position == UNLISTED ? SIZE_MAX : 2 * (UNLISTED - position);
}

int manifest_compare_uninstall(const char *kind, const char *other)
{
    return compare_ranks(uninstall_rank(kind), uninstall_rank(other), kind, other);
}
