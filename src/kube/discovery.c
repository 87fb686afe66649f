#include "kube/discovery.h"

#include "kube/exchange.h"
#include "kube/path.h"

#define ACCEPT_AGGREGATED(version) "application/json;g=apidiscovery.k8s.io;v=" version ";as=APIGroupDiscoveryList,"
#define ACCEPT_DISCOVERY ACCEPT_AGGREGATED("v2") ACCEPT_AGGREGATED("v2beta1") "application/json"

/* One version of one group. */
struct api {
    const char *name; /* "apps/v1" */
    struct text group;
    VECTOR(const struct kube_type *) types;
    struct strings kinds; /* those of subresources too */
    const char *failure;  /* why it did not answer */
};

struct question {
    struct kube_discovery *discovery;
    struct kube_exchange exchange;
    void (*read)(struct question *question, json_object *document);
    struct api *api; /* when it is about one */
};

struct kube_discovery {
    struct arena *arena;
    struct kube_client *client;
    VECTOR(struct question *) questions;
    size_t unanswered;
    const char *failure; /* of a question that is not about one group */
    enum error_code failure_code;

    struct kube_server_version version;
    VECTOR(struct api *) apis; /* within a group, the preferred version first */
    struct table apis_by_name;
    struct table types; /* every one so far, by "group/version/plural/Kind" */
};

static void note_failure(struct question *question, enum error_code code, const char *message)
{
    struct kube_discovery *discovery = question->discovery;
    if (question->api) {
        question->api->failure = arena_strdup(discovery->arena, message);
    } else if (!discovery->failure) {
        discovery->failure = arena_strdup(discovery->arena, message);
        discovery->failure_code = code == ERROR_NOT_FOUND ? ERROR_FAILED : code;
    }
}

static void on_answer(struct kube_answer *answer, void *context)
{
    struct question *question = context;
    struct kube_discovery *discovery = question->discovery;
    discovery->unanswered--;

    cleanup_object json_object *document = NULL;
    if (answer->error && answer->status != 404)
        note_failure(question, answer->error->code, answer->error->message);
    else if (answer->error || object_parse(&document, answer->body, NULL) < 0)
        note_failure(question, ERROR_FAILED,
                     arena_printf(discovery->arena, "%s%s does not answer as a Kubernetes API server; check %s",
                                  discovery->client->config->server, question->exchange.path,
                                  discovery->client->config->origin));
    else
        question->read(question, document);
}

static void ask(struct kube_discovery *discovery, const char *path, const char *accept, struct api *api,
                void (*read)(struct question *question, json_object *document))
{
    struct question *question = arena_make(discovery->arena, struct question);
    *question = (struct question){
        .discovery = discovery,
        .exchange = { .path = path, .accept = accept, .dispensable = api, .done = on_answer, .context = question },
        .read = read,
        .api = api,
    };
    vector_push(discovery->arena, &discovery->questions, question);
    discovery->unanswered++;
    kube_exchange_start(&question->exchange, discovery->client);
}

static void read_version(struct question *question, json_object *document)
{
    struct arena *arena = question->discovery->arena;
    question->discovery->version = (struct kube_server_version){
        .git_version = arena_strdup(arena, object_get_string(document, "gitVersion", "")),
        .major = arena_strdup(arena, object_get_string(document, "major", "")),
        .minor = arena_strdup(arena, object_get_string(document, "minor", "")),
    };
}

static struct api *add_api(struct kube_discovery *discovery, const char *group, const char *version)
{
    struct api *api = arena_make(discovery->arena, struct api);
    api->name = arena_printf(discovery->arena, "%s%s%s", group, *group ? "/" : "", version);
    api->group = (struct text){ api->name, strlen(group) };
    vector_push(discovery->arena, &discovery->apis, api);
    table_set(discovery->arena, &discovery->apis_by_name, text_of(api->name), api);
    return api;
}

static void add_kind(struct kube_discovery *discovery, struct api *api, const char *kind)
{
    if (*kind && !strings_contain(&api->kinds, kind))
        vector_push(discovery->arena, &api->kinds, arena_strdup(discovery->arena, kind));
}

static void add_type(struct kube_discovery *discovery, struct api *api, const char *kind, const char *plural,
                     bool namespaced)
{
    struct arena *arena = discovery->arena;
    struct text key = text_of(arena_printf(arena, "%s/%s/%s", api->name, plural, kind));
    struct kube_type *type = table_get(&discovery->types, key);
    if (!type) {
        type = arena_make(arena, struct kube_type);
        *type = (struct kube_type){ api->name, arena_strdup(arena, kind), arena_strdup(arena, plural) };
        table_set(arena, &discovery->types, key, type);
    }
    type->namespaced = namespaced;
    vector_push(arena, &api->types, type);
    add_kind(discovery, api, kind);
}

static void read_aggregated_version(struct kube_discovery *discovery, const char *group, json_object *version)
{
    struct api *api = add_api(discovery, group, object_get_string(version, "version", ""));
    if (string_equal(object_get_string(version, "freshness", ""), "Stale")) {
        api->failure = "its API server is not answering; see `kubectl get apiservices`";
        return;
    }
    array_each(resource, object_get(version, "resources")) {
        add_type(discovery, api, object_get_string(resource, "responseKind.kind", ""),
                 object_get_string(resource, "resource", ""),
                 string_equal(object_get_string(resource, "scope", ""), "Namespaced"));
        array_each(subresource, object_get(resource, "subresources"))
            add_kind(discovery, api, object_get_string(subresource, "responseKind.kind", ""));
    }
}

static void read_resources(struct question *question, json_object *document)
{
    array_each(resource, object_get(document, "resources")) {
        const char *name = object_get_string(resource, "name", ""), *kind = object_get_string(resource, "kind", "");
        if (strchr(name, '/'))
            add_kind(question->discovery, question->api, kind);
        else
            add_type(question->discovery, question->api, kind, name, object_get_bool(resource, "namespaced", false));
    }
}

static void ask_for_resources(struct kube_discovery *discovery, const char *group, const char *version)
{
    struct api *api = add_api(discovery, group, version);
    struct buffer path = { 0 };
    kube_path_of_group(&path, api->name);
    ask(discovery, buffer_finish(&path, discovery->arena).data, NULL, api, read_resources);
}

/* A server older than 1.27 gives only names: `versions` for the core group, and `groups` for the others. */
static void read_groups(struct question *question, json_object *document)
{
    struct kube_discovery *discovery = question->discovery;
    array_each(group, object_get(document, "items")) {
        array_each(version, object_get(group, "versions"))
            read_aggregated_version(discovery, object_name(group), version);
    }
    array_each(version, object_get(document, "versions"))
        ask_for_resources(discovery, "", object_get_string(version, "", ""));
    array_each(group, object_get(document, "groups")) {
        array_each(version, object_get(group, "versions"))
            ask_for_resources(discovery, object_get_string(group, "name", ""),
                              object_get_string(version, "version", ""));
    }
}

static void forget_questions(struct kube_discovery *discovery)
{
    vector_each(question, &discovery->questions)
        kube_exchange_cancel(&(*question)->exchange);
    discovery->questions.count = discovery->unanswered = 0;
}

void kube_discovery_refresh(struct kube_discovery *discovery)
{
    forget_questions(discovery);
    discovery->failure = NULL;
    discovery->apis.count = 0;
    discovery->apis_by_name = (struct table){ 0 };
    if (!discovery->version.git_version)
        ask(discovery, "/version", NULL, NULL, read_version);
    ask(discovery, "/api", ACCEPT_DISCOVERY, NULL, read_groups);
    ask(discovery, "/apis", ACCEPT_DISCOVERY, NULL, read_groups);
}

struct kube_discovery *kube_discovery_new(struct kube_client *client)
{
    struct arena *arena = arena_new();
    struct kube_discovery *discovery = arena_make(arena, struct kube_discovery);
    *discovery = (struct kube_discovery){ .arena = arena, .client = client };
    kube_discovery_refresh(discovery);
    return discovery;
}

void kube_discovery_free(struct kube_discovery *discovery)
{
    if (!discovery)
        return;
    forget_questions(discovery);
    arena_free(discovery->arena);
}

static int await_answers(struct kube_discovery *discovery, struct error **error)
{
    while (discovery->unanswered && !discovery->failure)
        loop_turn(discovery->client->loop, NEVER);
    return discovery->failure ? error_set_code(error, discovery->failure_code, "%s", discovery->failure) : 0;
}

int kube_discovery_version(struct kube_server_version *out, struct kube_discovery *discovery, struct error **error)
{
    if (await_answers(discovery, error) < 0)
        return -1;
    *out = discovery->version;
    return 0;
}

int kube_discovery_api_versions(struct strings *out, struct kube_discovery *discovery, struct error **error)
{
    struct arena *arena = discovery->arena;
    if (await_answers(discovery, error) < 0)
        return -1;
    *out = (struct strings){ 0 };
    vector_each(api, &discovery->apis) {
        if (!(*api)->failure)
            vector_push(arena, out, (*api)->name);
        vector_each(kind, &(*api)->kinds)
            vector_push(arena, out, arena_printf(arena, "%s/%s", (*api)->name, *kind));
    }
    strings_sort(out);
    return 0;
}

static const struct kube_type *find_in(const struct api *api, const char *kind)
{
    vector_each(type, &api->types) {
        if (string_equal((*type)->kind, kind))
            return *type;
    }
    return NULL;
}

static int report_failed_api(const struct api *api, const char *kind, struct error **error)
{
    return error_set(error, "cannot tell whether the cluster serves %s in %s: %s", kind, api->name, api->failure);
}

int kube_discovery_find_preferred(const struct kube_type **out, struct kube_discovery *discovery, struct text group,
                                  const char *kind, struct error **error)
{
    if (await_answers(discovery, error) < 0)
        return -1;
    const struct api *failed = NULL;
    vector_each(api, &discovery->apis) {
        if (!text_equal((*api)->group, group))
            continue;
        *out = find_in(*api, kind);
        if (*out)
            return 0;
        if ((*api)->failure)
            failed = *api;
    }
    if (failed)
        return report_failed_api(failed, kind, error);
    return error_set_code(error, ERROR_NOT_FOUND, "no matches for kind \"%s\" in group \"%.*s\"", kind,
                          TEXT_ARG(group));
}

int kube_discovery_find(const struct kube_type **out, struct kube_discovery *discovery, const char *api_version,
                        const char *kind, struct error **error)
{
    if (await_answers(discovery, error) < 0)
        return -1;
    const struct api *api = table_get(&discovery->apis_by_name, text_of(api_version));
    if (api && api->failure)
        return report_failed_api(api, kind, error);
    *out = api ? find_in(api, kind) : NULL;
    if (*out)
        return 0;
    return error_set_code(error, ERROR_NOT_FOUND, "no matches for kind \"%s\" in version \"%s\"", kind, api_version);
}
