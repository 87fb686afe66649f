/* The verbs of client.h: each is one exchange, or a few in a row. */
#include "kube/client.h"

#include "http/retry.h"
#include "kube/exchange.h"
#include "kube/path.h"
#include "value/compare.h"

#define FIELD_MANAGER "helm"
#define PAGE_SIZE 1000
#define MAX_CONFLICTS 10

#define ACCEPT_AS(kind) "application/json;as=" kind ";g=meta.k8s.io;v=v1,application/json"

static const struct {
    const char *method, *content_type, *action;
} verbs[] = {
    [KUBE_GET] = { NULL, NULL, "getting" },
    [KUBE_LIST] = { NULL, NULL, "listing" },
    [KUBE_CREATE] = { "POST", "application/json", "creating" },
    [KUBE_UPDATE] = { "PUT", "application/json", "updating" },
    [KUBE_APPLY] = { "PATCH", "application/apply-patch+yaml", "applying" },
    [KUBE_MERGE_PATCH] = { "PATCH", "application/merge-patch+json", "patching" },
    [KUBE_STRATEGIC_PATCH] = { "PATCH", "application/strategic-merge-patch+json", "patching" },
    [KUBE_JSON_PATCH] = { "PATCH", "application/json-patch+json", "patching" },
    [KUBE_DELETE] = { "DELETE", "application/json", "deleting" },
};

struct call {
    struct arena *arena;
    struct kube_client *client;
    struct kube_task task;
    struct kube_exchange exchange;
    struct kube_request request; /* its ref is ours; its other pointers are good only in kube_send() */
    const char *path;            /* LIST: without the page */
    struct text body;

    bool conditional, repeated;
    unsigned conflicts;
    struct error *conflict; /* the 409 that is being looked into */

    /* LIST */
    struct json_items arriving;
    struct shared_strings *strings;
    json_object *items; /* those that are kept */
    struct tally {
        size_t seen, kept;
    } so_far, before_page;
    bool unpaged, has_pages, has_bad_item;
};

static void call_free(void *context)
{
    struct call *call = context;
    kube_exchange_cancel(&call->exchange);
    kube_task_end(&call->task);
    error_clear(&call->conflict);
    json_items_reset(&call->arriving);
    json_object_put(call->items);
    if (call->strings)
        shared_strings_free(call->strings);
    arena_free(call->arena);
}

/* Takes *failure. */
static void reply(struct call *call, int status, json_object *object, struct error **failure)
{
    struct kube_reply result = { .status = status, .object = object, .error = steal_pointer(failure) };
    if (result.error)
        kube_ref_wrap(&result.error, verbs[call->request.verb].action, &call->request.ref);
    if (call->request.done)
        call->request.done(&result, call->request.context);
    error_clear(&result.error);
    call_free(call);
}

/* NULL if the answer is a failure, or becomes one here. */
static json_object *parse_answer(struct kube_answer *answer)
{
    json_object *object = answer->error ? NULL : object_read(answer->body, NULL);
    if (!object && !answer->error)
        error_record(&answer->error, ERROR_FAILED, "the reply is not a Kubernetes object; check the server's address");
    return object;
}

static void ask_for_page(struct call *call, const char *token)
{
    size_t wanted = call->request.limit ? call->request.limit - call->before_page.seen : 0;
    if (!call->unpaged)
        wanted = wanted ? MIN(wanted, PAGE_SIZE) : PAGE_SIZE;

    struct buffer path = { 0 };
    buffer_add_string(&path, call->path);
    kube_path_add_query(&path, "limit", wanted ? arena_printf(call->arena, "%zu", wanted) : NULL);
    kube_path_add_query(&path, "continue", token);
    call->exchange.path = buffer_finish(&path, call->arena).data;
    kube_exchange_start(&call->exchange, call->client);
}

static void start_page(void *context)
{
    struct call *call = context;
    json_items_reset(&call->arriving);
    if (call->so_far.kept > call->before_page.kept)
        json_object_array_del_idx(call->items, call->before_page.kept, call->so_far.kept - call->before_page.kept);
    call->so_far = call->before_page;
    call->has_bad_item = false;
}

static void on_item(struct text json, void *context)
{
    struct call *call = context;
    cleanup_object json_object *item = object_read(json, call->strings);
    call->has_bad_item |= !item;
    if (!item)
        return;
    kube_type_stamp(item, call->request.ref.type);
    call->so_far.seen++;
    if (call->request.each) {
        call->request.each(item, call->request.context);
    } else {
        json_object_array_add(call->items, steal_pointer(&item));
        call->so_far.kept++;
    }
}

static void on_page(struct kube_answer *answer, void *context)
{
    struct call *call = context;
    /* The snapshot that the pages came from has expired. One page cannot. */
    if (answer->status == 410 && call->has_pages && !call->unpaged) {
        call->before_page = (struct tally){ 0 };
        call->unpaged = true;
        ask_for_page(call, NULL);
        return;
    }
    if (call->has_bad_item)
        answer->body = TEXT("");
    cleanup_object json_object *page = parse_answer(answer);
    call->before_page = call->so_far;
    call->has_pages = true;

    const char *token = object_get_string(page, "metadata.continue", "");
    if (*token && (!call->request.limit || call->so_far.seen < call->request.limit)) {
        ask_for_page(call, token);
        return;
    }
    if (page)
        object_set(page, "items", steal_pointer(&call->items));
    reply(call, answer->status, page, &answer->error);
}

/* Defaulting and admission may change the rest of a new object. */
static bool is_our_write(const struct call *call, json_object *live)
{
    static const char *const marks[] = { "metadata.labels", "metadata.annotations", "data", "spec.holderIdentity" };

    cleanup_object json_object *sent = NULL;
    if (object_parse(&sent, call->body, NULL) < 0)
        return false;
    if (call->request.verb == KUBE_UPDATE) {
        object_remove(sent, "metadata.resourceVersion");
        object_remove(sent, "metadata.generation");
        object_remove(sent, "metadata.managedFields");
        return compare_holds(live, sent);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(marks); i++) {
        json_object *mark = object_get(sent, marks[i]);
        if (mark && !compare_holds(object_get(live, marks[i]), mark))
            return false;
    }
    return true;
}

static void on_inspection(struct kube_answer *answer, void *context)
{
    struct call *call = context;
    cleanup_object json_object *live = parse_answer(answer);
    if (live && is_our_write(call, live))
        reply(call, call->request.verb == KUBE_CREATE ? 201 : 200, live, &answer->error);
    else if (!live && answer->status != 404) /* nothing shows that the conflict is with another's write */
        reply(call, answer->status, NULL, &answer->error);
    else
        reply(call, 409, NULL, &call->conflict);
}

static void inspect_conflict(struct call *call, struct kube_answer *answer)
{
    cleanup_buffer struct buffer path = { 0 };
    if (kube_path(&path, &call->request.ref, NULL) < 0) {
        reply(call, 409, NULL, &answer->error);
        return;
    }
    call->conflict = steal_pointer(&answer->error);
    call->exchange = (struct kube_exchange){
        .path = buffer_finish(&path, call->arena).data,
        .done = on_inspection,
        .context = call,
    };
    kube_exchange_start(&call->exchange, call->client);
}

/* One that the server ran into by itself: over a quota's counter, or an object made while it was applying. */
static bool is_passing_conflict(const struct call *call, json_object *refusal)
{
    const char *reason = object_get_string(refusal, "reason", "");
    if (string_equal(reason, "AlreadyExists"))
        return call->request.verb == KUBE_APPLY;
    if (!string_equal(reason, "Conflict"))
        return false;
    if (call->request.verb == KUBE_DELETE)
        return !strstr(object_get_string(refusal, "message", ""), "precondition");
    return !call->conditional && !object_get(refusal, "details.causes");
}

static void on_answer(struct kube_answer *answer, void *context)
{
    struct call *call = context;
    enum kube_verb verb = call->request.verb;
    call->repeated |= answer->repeated && !call->request.dry_run;

    if (answer->status == 409 && is_passing_conflict(call, answer->refusal) && ++call->conflicts < MAX_CONFLICTS) {
        kube_exchange_start_after(&call->exchange, call->client, http_backoff(call->conflicts));
    } else if (answer->status == 409 && call->repeated && (verb == KUBE_CREATE || verb == KUBE_UPDATE)) {
        inspect_conflict(call, answer);
    } else if (answer->status == 404 && call->repeated && verb == KUBE_DELETE) {
        error_clear(&answer->error);
        reply(call, 200, NULL, &answer->error);
    } else {
        cleanup_object json_object *object = call->request.discard_reply ? NULL : parse_answer(answer);
        if (call->request.metadata_only)
            kube_type_stamp(object, call->request.ref.type);
        reply(call, answer->status, object, &answer->error);
    }
}

static json_object *delete_options(const struct kube_request *request)
{
    json_object *options = json_object_new_object();
    object_set_string(options, "propagationPolicy", request->propagation ? request->propagation : "Background");
    if (request->uid && *request->uid)
        object_set_string(options, "preconditions.uid", request->uid);
    if (request->resource_version && *request->resource_version)
        object_set_string(options, "preconditions.resourceVersion", request->resource_version);
    if (request->dry_run) {
        object_set(options, "dryRun", json_object_new_array());
        json_object_array_add(object_get(options, "dryRun"), json_object_new_string("All"));
    }
    return options;
}

static void set_body(struct call *call)
{
    const struct kube_request *request = &call->request;
    cleanup_object json_object *body =
        request->verb == KUBE_DELETE ? delete_options(request) : json_object_get(request->body);
    if (!body)
        return;
    call->body = arena_text(call->arena, object_to_json(body));
    call->conditional = request->verb == KUBE_JSON_PATCH || object_get(body, "metadata.resourceVersion");
    if (request->verb == KUBE_CREATE)
        call->request.ref.name = arena_strdup(call->arena, object_name(body));
}

static int set_path(struct call *call, struct error **error)
{
    const struct kube_request *request = &call->request;
    struct kube_ref target = request->ref;
    if (request->verb == KUBE_CREATE)
        target = (struct kube_ref){ target.type, target.namespace ? target.namespace : "" };
    else if (request->verb != KUBE_LIST && !target.name)
        target.name = "";

    cleanup_buffer struct buffer path = { 0 };
    if (kube_path(&path, &target, error) < 0)
        return -1;
    if (request->verb == KUBE_LIST || request->verb == KUBE_GET) {
        kube_path_add_query(&path, "labelSelector", request->labels);
        kube_path_add_query(&path, "fieldSelector", request->fields);
        kube_path_add_query(&path, "includeObject", request->as_table ? "None" : NULL);
    } else if (request->verb != KUBE_DELETE) {
        kube_path_add_query(&path, "fieldManager", FIELD_MANAGER);
        kube_path_add_query(&path, "fieldValidation", request->strict ? "Strict" : NULL);
        kube_path_add_query(&path, "force", request->force && request->verb == KUBE_APPLY ? "true" : NULL);
        kube_path_add_query(&path, "dryRun", request->dry_run ? "All" : NULL);
    }
    call->path = buffer_finish(&path, call->arena).data;
    return 0;
}

static const char *choose_accept(const struct kube_request *request)
{
    if (request->as_table)
        return ACCEPT_AS("Table");
    if (request->verb == KUBE_LIST)
        return request->metadata_only ? ACCEPT_AS("PartialObjectMetadataList") : NULL;
    bool needs_little = request->metadata_only || (request->discard_reply && request->verb != KUBE_DELETE);
    return needs_little ? ACCEPT_AS("PartialObjectMetadata") : NULL;
}

void kube_send(struct kube_client *client, const struct kube_request *request)
{
    struct arena *arena = arena_new();
    struct call *call = arena_make(arena, struct call);
    *call = (struct call){
        .arena = arena,
        .client = client,
        .task = { .release = call_free, .context = call, .batch = request->batch },
        .request = *request,
        .arriving = { on_item, call },
        .strings = request->verb == KUBE_LIST ? arena_make(arena, struct shared_strings) : NULL,
        .items = request->verb == KUBE_LIST ? json_object_new_array() : NULL,
        .unpaged = request->as_table,
    };
    call->request.ref = kube_ref_copy(arena, &request->ref);
    kube_task_begin(client, &call->task);

    struct error *failure = NULL;
    set_body(call);
    set_path(call, &failure);
    call->exchange = (struct kube_exchange){
        .method = verbs[request->verb].method,
        .path = call->path,
        .accept = choose_accept(request),
        .content_type = verbs[request->verb].content_type,
        .body = call->body,
        .gated = verbs[request->verb].method && !request->dry_run,
        .secret = string_equal(request->ref.type->kind, "Secret"),
        .is_extra = request->is_extra,
        .is_list = request->verb == KUBE_LIST,
        .silence = request->silence,
        .batch = request->batch,
        .items = request->verb == KUBE_LIST ? &call->arriving : NULL,
        .start_over = start_page,
        .done = request->verb == KUBE_LIST ? on_page : on_answer,
        .context = call,
    };
    if (failure)
        kube_exchange_refuse(&call->exchange, client, failure);
    else if (request->verb == KUBE_LIST)
        ask_for_page(call, NULL);
    else
        kube_exchange_start(&call->exchange, client);
}

struct kept_reply {
    json_object *object;
    struct error *error;
    bool arrived;
};

static void keep_reply(struct kube_reply *result, void *context)
{
    struct kept_reply *kept = context;
    kept->object = json_object_get(result->object);
    kept->error = steal_pointer(&result->error);
    kept->arrived = true;
}

int kube_call(json_object **out, struct kube_client *client, const struct kube_request *request, struct error **error)
{
    struct kept_reply kept = { 0 };
    struct kube_request sent = *request;
    sent.done = keep_reply;
    sent.context = &kept;
    sent.discard_reply |= !out && request->verb != KUBE_LIST;
    kube_send(client, &sent);
    while (!kept.arrived)
        loop_turn(client->loop, NEVER);

    cleanup_object json_object *object = kept.object;
    if (kept.error)
        return error_take(error, &kept.error);
    if (out)
        *out = steal_pointer(&object);
    return 0;
}
