#include "kube/client_private.h"

#include "kube/grace.h"
#include "value/number.h"

#define DEFAULT_BURST 100
#define DEFAULT_PATIENCE SECONDS(30)

const struct kube_type kube_secrets = { "v1", "Secret", "secrets", true };
const struct kube_type kube_config_maps = { "v1", "ConfigMap", "configmaps", true };
const struct kube_type kube_namespaces = { "v1", "Namespace", "namespaces", false };
const struct kube_type kube_pods = { "v1", "Pod", "pods", true };
const struct kube_type kube_events = { "v1", "Event", "events", true };
const struct kube_type kube_leases = { "coordination.k8s.io/v1", "Lease", "leases", true };
const struct kube_type kube_definitions = { "apiextensions.k8s.io/v1", "CustomResourceDefinition",
                                            "customresourcedefinitions", false };

static struct kube_client *client_new(struct arena *arena, struct loop *loop, const struct kube_config *config,
                                      struct kube_credentials *credentials)
{
    struct kube_client *client = arena_make(arena, struct kube_client);
    *client = (struct kube_client){
        .arena = arena,
        .loop = loop,
        .config = config,
        .credentials = credentials,
        .slots = DEFAULT_BURST,
        .window = DEFAULT_BURST,
        .patience = DEFAULT_PATIENCE,
        .timeout = NEVER,
    };
    TAILQ_INIT(&client->queue);
    kube_credentials_join(credentials, loop);
    return client;
}

int kube_client_open(struct kube_client **out, struct loop *loop, const struct kube_options *options,
                     const struct warnings *warnings, struct error **error)
{
    double rate = 0;
    if (options->qps && *options->qps && number_parse_float(&rate, text_of(options->qps)) != NUMBER_OK)
        return error_set_code(error, ERROR_USAGE, "--qps must be a number, not \"%s\"", options->qps);

    cleanup_arena struct arena *arena = arena_new();
    struct kube_config *config = arena_make(arena, struct kube_config);
    struct kube_credentials *credentials;
    if (kube_config_load(config, arena, options, error) < 0 || kube_credentials_new(&credentials, config, error) < 0)
        return -1;

    struct kube_client *client = client_new(steal_pointer(&arena), loop, config, credentials);
    client->grace = kube_grace_new(client);
    if (warnings)
        client->warnings = *warnings;
    if (options->burst_limit > 0)
        client->slots = client->window = (size_t)options->burst_limit;
    if (rate > 0)
        client->spacing = MIN(SECONDS(1) / rate, SECONDS(3600));
    *out = client;
    return 0;
}

struct kube_client *kube_client_share(struct kube_client *client, struct loop *loop)
{
    struct kube_client *copy = client_new(arena_new(), loop, client->config, client->credentials);
    copy->is_shared = true;
    copy->has_answered = copy->has_accepted = true;
    copy->latency = client->latency;
    return copy;
}

void kube_client_free(struct kube_client *client)
{
    if (!client)
        return;
    /* No queued request is to take the place of one that is dropped, and the batches may be gone already. */
    client->slots = 0;
    for (struct kube_task *task; (task = LIST_FIRST(&client->tasks));) {
        task->batch = NULL;
        task->release(task->context);
    }
    kube_credentials_leave(client->credentials, client->loop);
    if (!client->is_shared)
        kube_credentials_free(client->credentials);
    arena_free(client->arena);
}

const struct kube_config *kube_client_config(const struct kube_client *client)
{
    return client->config;
}

struct loop *kube_client_loop(const struct kube_client *client)
{
    return client->loop;
}

void kube_client_set_patience(struct kube_client *client, int64_t patience)
{
    client->patience = client->timeout = patience;
}

int64_t kube_client_latency(const struct kube_client *client)
{
    return client->latency;
}

void kube_client_set_gate(struct kube_client *client, enum kube_gate (*gate)(void *context), void *context)
{
    client->gate = gate;
    client->gate_context = context;
}

void kube_task_begin(struct kube_client *client, struct kube_task *task)
{
    LIST_INSERT_HEAD(&client->tasks, task, link);
    if (task->batch)
        task->batch->pending++;
}

void kube_task_end(struct kube_task *task)
{
    LIST_REMOVE(task, link);
    if (task->batch)
        task->batch->pending--;
}

void kube_batch_wait(struct kube_client *client, struct kube_batch *batch)
{
    while (batch->pending)
        loop_turn(client->loop, NEVER);
}

/* A task's release may end others, so each search starts anew. */
void kube_batch_drop(struct kube_client *client, struct kube_batch *batch)
{
    /* While the client is being freed, `pending` counts tasks that are gone. */
    for (struct kube_task *task = LIST_FIRST(&client->tasks); task && batch->pending;) {
        if (task->batch == batch) {
            task->release(task->context);
            task = LIST_FIRST(&client->tasks);
        } else {
            task = LIST_NEXT(task, link);
        }
    }
}

void kube_warn(struct kube_client *client, const char *message)
{
    if (table_get(&client->warned, text_of(message)))
        return;
    table_set(client->arena, &client->warned, arena_text(client->arena, text_of(message)), client);
    warnings_add(&client->warnings, "%s", message);
}
