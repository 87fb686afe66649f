#include "kube/openapi.h"

#include "kube/exchange.h"
#include "kube/path.h"

/* Lives in the client's arena. */
struct document {
    struct kube_client *client;
    struct kube_task task;
    struct kube_exchange exchange;
    TAILQ_HEAD(, kube_schema_request) requests;
    bool arrived;
    struct table kinds;
    struct error *failure;
};

static void release(void *context)
{
    struct document *document = context;
    kube_exchange_cancel(&document->exchange);
    kube_task_end(&document->task);
    error_clear(&document->failure);
}

/* Helm has the schemas of these kinds built in, so it needs nothing of the cluster for them. */
static void answer_request(struct document *document, struct kube_schema_request *request)
{
    const struct kube_type *type = request->type;
    const struct kube_schema *schema = table_get(&document->kinds, text_of(type->kind));
    if (!schema && group_is_built_in(group_of(type->api_version))) {
        struct arena *arena = document->client->arena;
        schema = kube_schema_built_in(arena, type->kind);
        table_set(arena, &document->kinds, arena_text(arena, text_of(type->kind)), (void *)schema);
    }
    cleanup_error struct error *failure = NULL;
    if (!schema)
        error_record(&failure, ERROR_FAILED, "reading the cluster's OpenAPI schema of %s: %s", type->api_version,
                     document->failure ? document->failure->message : "it lacks this kind");
    request->done(schema, failure, request->context);
}

static void on_document(struct kube_answer *answer, void *context)
{
    struct document *document = context;
    document->arrived = true;
    document->failure = steal_pointer(&answer->error);
    if (!document->failure)
        kube_schema_read(&document->kinds, document->client->arena, answer->body, &document->failure);
    for (struct kube_schema_request *request; (request = TAILQ_FIRST(&document->requests));) {
        kube_schema_cancel(request);
        answer_request(document, request);
    }
}

static struct document *fetch_document(struct kube_client *client, const char *api_version)
{
    struct buffer path = { 0 };
    buffer_add_string(&path, "/openapi/v3");
    kube_path_of_group(&path, api_version);

    struct document *document = arena_make(client->arena, struct document);
    *document = (struct document){
        .client = client,
        .task = { .release = release, .context = document },
        .exchange = { .path = buffer_finish(&path, client->arena).data,
                      .dispensable = true,
                      .done = on_document,
                      .context = document },
    };
    TAILQ_INIT(&document->requests);
    table_set(client->arena, &client->schemas, arena_text(client->arena, text_of(api_version)), document);
    kube_task_begin(client, &document->task);
    kube_exchange_start(&document->exchange, client);
    return document;
}

void kube_schema_get(struct kube_schema_request *request, struct kube_client *client)
{
    struct document *document = table_get(&client->schemas, text_of(request->type->api_version));
    if (!document)
        document = fetch_document(client, request->type->api_version);
    if (document->arrived) {
        answer_request(document, request);
        return;
    }
    request->awaited = document;
    TAILQ_INSERT_TAIL(&document->requests, request, link);
}

void kube_schema_cancel(struct kube_schema_request *request)
{
    if (request->awaited)
        TAILQ_REMOVE(&request->awaited->requests, request, link);
    request->awaited = NULL;
}

static void keep_schema(const struct kube_schema *schema, UNUSED const struct error *error, void *kept)
{
    *(const struct kube_schema **)kept = schema;
}

const struct kube_schema *kube_schema_await(struct kube_client *client, const struct kube_type *type)
{
    const struct kube_schema *schema = NULL;
    struct kube_schema_request request = { type, keep_schema, (void *)&schema };
    kube_schema_get(&request, client);
    while (request.awaited)
        loop_turn(client->loop, NEVER);
    return schema;
}
