#include "cli/targets.h"

#include "base/file.h"
#include "base/utf8.h"
#include "kube/fetch.h"
#include "ready/verdict.h"
#include "release/objects/ownership.h"
#include "release/store/store.h"

#define LARGEST_FILE (100 * MIB)

/* Objects and arrays of them, one after another as jq prints them, made into one array. NULL unless all is JSON. */
static json_object *parse_json(struct text text)
{
    cleanup_object json_object *all = json_object_new_array();
    for (struct text rest = text_trim_start(text); rest.length;) {
        cleanup_object json_object *value = NULL;
        if ((*rest.data != '{' && *rest.data != '[') || object_parse_next(&value, &rest, NULL) < 0)
            return NULL;
        if (object_is_map(value))
            json_object_array_add(all, json_object_get(value));
        array_each(item, value)
            json_object_array_add(all, json_object_get(item));
    }
    return steal_pointer(&all);
}

static int read_file(struct resources *out, struct arena *arena, const char *path, struct error **error)
{
    struct text contents;
    if (file_read(&contents, arena, path, LARGEST_FILE, error) < 0)
        return -1;
    const char *name = string_equal(path, "-") ? "standard input" : path;
    contents = utf8_from_file(arena, contents);

    /* Not all JSON is YAML 1.1, which has no surrogate pairs. */
    cleanup_object json_object *objects = parse_json(contents);
    if (!objects)
        return resources_read(out, arena, contents, name, error);
    array_each(object, objects)
        if (resources_add(out, arena, object, name, error) < 0)
            return error_wrap(error, "%s", name);
    return 0;
}

static int read_folder(struct resources *out, struct arena *arena, const char *path, struct error **error)
{
    struct strings names = { 0 };
    if (folder_list(&names, arena, path, error) < 0)
        return -1;
    size_t files = 0;
    vector_each(name, &names) {
        struct text extension = path_extension(text_of(*name));
        if (!text_is(extension, ".yaml") && !text_is(extension, ".yml") && !text_is(extension, ".json"))
            continue;
        if (read_file(out, arena, path_join(arena, path, *name), error) < 0)
            return -1;
        files++;
    }
    return files ? 0 : error_set(error, "%s holds no .yaml, .yml or .json file", path);
}

static int read_release(struct targets *targets, struct resources *out, struct session *session, struct error **error)
{
    struct revision *revision;
    if (store_get(&revision, session->arena, &session->cluster, targets->release, 0, error) < 0)
        return -1;
    targets->revision = revision->number;
    return resources_read(out, session->arena, revision->manifest, "the release's manifest", error);
}

static void set_unknown(struct target *target, struct arena *arena, const struct error *error)
{
    target->error = arena_strdup(arena, error->message);
    target->verdict = verdict_unreadable(error);
}

/* Any version that is served will do, since it is the object in the cluster that is judged. */
static void find_address(struct target *target, struct session *session)
{
    struct resources one = { &target->resource, 1, 1 };
    json_object *object = target->resource->object;
    cleanup_error struct error *error = NULL;
    if (resources_map(&one, session->arena, &session->cluster, NULL, MAP_STORED, &error) == 0 &&
        !target->resource->ref.type)
        error_record(&error, ERROR_NOT_FOUND, "the cluster does not serve %s in %s", object_kind(object),
                     object_get_string(object, "apiVersion", ""));
    else if (!error && !*object_name(object))
        error_record(&error, ERROR_FAILED, "it has no metadata.name to look it up by");
    if (error)
        set_unknown(target, session->arena, error);
    target->unserved = error_is(error, ERROR_NOT_FOUND);
}

static void fetch(struct targets *targets, struct session *session)
{
    struct kube_fetch *fetches = arena_calloc(session->arena, targets->count, sizeof(*fetches));
    VECTOR(struct target *) fetched = { 0 };
    vector_each(target, targets) {
        find_address(target, session);
        if (target->error)
            continue;
        fetches[fetched.count] = (struct kube_fetch){ target->resource->ref, .expected = true };
        vector_push(session->arena, &fetched, target);
    }
    kube_fetch_all(session->cluster.client, fetches, fetched.count, targets->release ? OWNERSHIP_SELECTOR : NULL);

    for (size_t i = 0; i < fetched.count; i++) {
        cleanup_object json_object *object = fetches[i].object;
        cleanup_error struct error *error = fetches[i].error;
        resource_set_live(fetched.items[i]->resource, object);
        mask_add_secret(targets->mask, object);
        if (error)
            set_unknown(fetched.items[i], session->arena, error);
    }
}

/* A cluster that is out of reach is one error, and not one for each object. */
static int reach_cluster(struct session *session, struct error **error)
{
    struct kube_server_version version;
    return kube_discovery_version(&version, cluster_discovery(&session->cluster), error);
}

int targets_load(struct targets *out, struct session *session, const struct strings *files,
                 const struct wait_options *judging, bool live, struct error **error)
{
    struct arena *arena = session->arena;
    const struct strings *operands = &session->invocation->operands;
    if (!files->count == !operands->count)
        return error_set_code(error, ERROR_USAGE, "name a release or give -f FILE%s", files->count ? ", not both" : "");

    struct targets targets = { .release = operands->count ? operands->items[0] : NULL, .mask = mask_new(arena) };
    targets.judging.mask = targets.mask;
    if (wait_options_load(&targets.judging, arena, judging, error) < 0)
        return -1;
    struct resources resources = { 0 };
    vector_each(path, files)
        if ((folder_exists(*path) ? read_folder : read_file)(&resources, arena, *path, error) < 0)
            return -1;
    live = live && (targets.release || resources.count);
    if (live && (session_connect(session, error) < 0 || reach_cluster(session, error) < 0))
        return -1;
    if (targets.release && read_release(&targets, &resources, session, error) < 0)
        return -1;

    vector_each(resource, &resources) {
        if (ready_check_annotations((*resource)->object, error) < 0)
            return error_wrap(error, "%s", (*resource)->path);
        mask_add_secret(targets.mask, (*resource)->object);
        vector_push(arena, &targets, (struct target){ *resource });
    }
    if (live)
        fetch(&targets, session);
    *out = targets;
    return 0;
}

void targets_await(struct targets *targets, struct waiter *waiter, enum await_goal goal, int64_t timeout)
{
    vector_each(target, targets) {
        json_object *live = target->resource->live;
        struct await await = {
            .ref = target->resource->ref, .goal = goal, .object = live, .absent = !live, .timeout = timeout
        };
        if (!target->error)
            target->awaited = waiter_add(waiter, &await);
    }
}

void targets_take_verdicts(struct targets *targets)
{
    vector_each(target, targets)
        if (target->awaited)
            target->verdict = steal_pointer(&target->awaited)->verdict;
}

static const char *namespace_of(const struct resource *resource)
{
    if (!resource->key)
        return object_namespace(resource->object);
    return resource->ref.namespace ? resource->ref.namespace : "";
}

static struct value target_to_value(struct arena *arena, const struct target *target)
{
    json_object *object = target->resource->object;
    const char *const fields[][2] = {
        { "apiVersion", object_get_string(object, "apiVersion", "") },
        { "kind", object_kind(object) },
        { "namespace", namespace_of(target->resource) },
        { "name", object_name(object) },
        { "status", ready_status_name(target->verdict.status) },
        { "reason", target->verdict.reason },
        { "message", target->verdict.message },
        { "error", target->error },
        { "rule", target->verdict.rule },
        { "field", target->verdict.field },
    };
    struct map *map = map_new_ordered(arena);
    for (size_t i = 0; i < ARRAY_LENGTH(fields); i++)
        if (fields[i][1])
            map_set(map, text_of(fields[i][0]), value_cstring(fields[i][1]));
    map_set(map, TEXT("certain"), value_bool(!target->verdict.is_guess));
    return value_map(map);
}

/* The message, and then what decided: "phase is Pending [generic: status.phase, a guess]". */
static const char *explanation(struct arena *arena, const struct ready_verdict *verdict)
{
    if (!*verdict->field)
        return verdict->message;
    return arena_printf(arena, "%s [%s: %s%s]", verdict->message, verdict->rule, verdict->field,
                        verdict->is_guess ? ", a guess" : "");
}

static void print_as_table(const struct targets *targets, struct arena *arena)
{
    static const char *const headings[] = { "NAMESPACE", "OBJECT", "STATUS", "REASON", "MESSAGE" };
    struct strings cells = { 0 };
    strings_add(arena, &cells, headings, ARRAY_LENGTH(headings));
    vector_each(target, targets) {
        vector_push(arena, &cells, namespace_of(target->resource));
        vector_push(arena, &cells, arena_strdup(arena, resource_label(target->resource).text));
        vector_push(arena, &cells, ready_status_name(target->verdict.status));
        vector_push(arena, &cells, target->verdict.reason);
        vector_push(arena, &cells, explanation(arena, &target->verdict));
    }
    print_ragged_table(&cells, ARRAY_LENGTH(headings));
}

int targets_print(const struct targets *targets, struct arena *arena, enum output_format format, struct error **error)
{
    if (format == OUTPUT_TABLE) {
        print_as_table(targets, arena);
        return 0;
    }
    struct list *list = list_new(arena, targets->count);
    vector_each(target, targets)
        list_push(arena, list, target_to_value(arena, target));
    return print_value(value_list(list), format, error);
}
